package plugin

import (
	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
	"goplay/templating/internal/py"
)

// CompileRegex compiles a pattern with the two flags that Ansible's filters and tests offer.
func CompileRegex(pattern value.Value, ignoreCase, multiline bool) (*pyregex.Regexp, error) {
	text, ok := value.AsString(pattern)
	if !ok {
		return nil, py.TypeErrorf("first argument must be string or compiled pattern")
	}
	var flags pyregex.Flags
	if ignoreCase {
		flags |= pyregex.IgnoreCase
	}
	if multiline {
		flags |= pyregex.Multiline
	}
	return pyregex.Compile(text, flags)
}
