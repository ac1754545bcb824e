package syntax

import (
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyliteral"
)

const headerMark = "#jinja2:"

// ReadHeader applies a first line such as `#jinja2:lstrip_blocks: True`, and returns where the template begins.
// It also returns the keys that are no setting of Jinja's.
func ReadHeader(source string, options *Options) (from int, unknown []string, err error) {
	defer Catch(&err)
	if !strings.HasPrefix(source, headerMark) {
		return 0, nil, nil
	}
	line, _, found := strings.Cut(source, "\n")
	if !found {
		Fail(0, "Missing newline after '%s' override.", headerMark)
	}
	texts := map[string]*string{
		"block_start_string": &options.BlockStart, "block_end_string": &options.BlockEnd,
		"variable_start_string": &options.VariableStart, "variable_end_string": &options.VariableEnd,
		"comment_start_string": &options.CommentStart, "comment_end_string": &options.CommentEnd,
		"line_statement_prefix": &options.LineStatement, "line_comment_prefix": &options.LineComment,
		"newline_sequence": &options.Newline,
	}
	flags := map[string]*bool{
		"trim_blocks": &options.TrimBlocks, "lstrip_blocks": &options.LstripBlocks, "keep_trailing_newline": &options.KeepTrailingNewline,
	}
	for pair := range strings.SplitSeq(line[len(headerMark):], ",") {
		key, written, found := strings.Cut(pair, ":")
		if !found {
			Fail(0, "failed to parse jinja2 override '%s'. Did you use something different from colon as key-value separator?", strings.TrimSpace(pair))
		}
		key = strings.TrimSpace(key)
		v, ok := pyliteral.Parse(written)
		text, isText := v.(string)
		switch {
		case flags[key] == nil && texts[key] == nil:
			unknown = append(unknown, key)
		case flags[key] != nil && ok:
			*flags[key] = value.Truthy(v)
		case ok && (isText || v == nil):
			*texts[key] = text
		default:
			Fail(strings.Index(line, key), "the value of %s must be written as in Python, such as True or '[%%'", key)
		}
	}
	return len(line) + 1, unknown, nil
}
