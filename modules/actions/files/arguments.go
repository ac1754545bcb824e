package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/action"
)

// flag reads a boolean argument as Ansible's actions do: what isn't a spelling of true is false.
func flag(args *value.Dict, name string, byDefault bool) bool {
	if args.Value(name) == nil {
		return byDefault
	}
	truth, _ := value.AsBool(args.Value(name))
	return truth
}

// checkPlacement refuses a list or a mapping for the flags that say where `src` is, which flag would take for false.
func checkPlacement(args *value.Dict) error {
	for _, name := range []string{"remote_src", "copy"} {
		if isCollection(args.Value(name)) {
			return &action.AbortError{Cause: fmt.Errorf("%s must be a boolean", name)}
		}
	}
	return nil
}

func isCollection(v value.Value) bool {
	switch v.(type) {
	case *value.List, *value.Dict:
		return true
	}
	return false
}

// text reads an argument that may have been written as a number.
func text(args *value.Dict, name string) string {
	if args.Value(name) == nil {
		return ""
	}
	return value.Str(args.Value(name))
}

// requireText keeps a list or a number, which is a slip in the playbook, from becoming a file's name.
func requireText(args *value.Dict, name string) error {
	if _, isText := value.AsString(args.Value(name)); !isText {
		return &action.AbortError{Cause: fmt.Errorf("%s must be text, and not %s", name, value.TypeName(args.Value(name)))}
	}
	return nil
}

// checkHomePath refuses a path on the host that starts in a home folder and leaves it, as Ansible's actions do.
func checkHomePath(call *action.Call, path string) error {
	if strings.HasPrefix(path, "~") && slices.Contains(strings.Split(pypath.Dir(path), "/"), "..") {
		return &action.AbortError{Cause: fmt.Errorf("'%s' returned an invalid relative home directory path containing '..'", call.Host)}
	}
	return nil
}

// declined is the result of an action that has no check mode. Unlike a module that skips itself, it is not put to `until`.
func declined(call *action.Call, reason string) *value.Dict {
	call.Unjudged = true
	return value.DictOf("skipped", true, "msg", reason)
}

// refused is a fault in an action's arguments that `failed_when` can't overrule.
func refused(call *action.Call, reason string) error {
	call.Unjudged = true
	return errors.New(reason)
}
