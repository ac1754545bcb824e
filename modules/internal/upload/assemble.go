package upload

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
)

// Assemble joins the fragments that an assemble task's arguments select, on the controller or on the host.
// Read gives ok false for a name that isn't a file.
func Assemble(names []string, args *value.Dict, onController bool, read func(name string) (content []byte, ok bool, err error)) ([]byte, error) {
	re, err := pyregex.Compile(args.Text("regexp"), 0)
	if err != nil {
		return nil, fmt.Errorf("Invalid Regexp (%w) in \"%s\"", err, args.Text("regexp"))
	}
	delimiter := decodeEscapes(args.Text("delimiter"))
	// On the controller Ansible adds a line break even after one.
	if delimiter != "" && (onController || !strings.HasSuffix(delimiter, "\n")) {
		delimiter += "\n"
	}
	ignoreHidden, _ := value.AsBool(args.Value("ignore_hidden"))
	var joined, separator []byte
	for _, name := range slices.Sorted(slices.Values(names)) {
		if match, err := re.Search(name); err != nil {
			return nil, err
		} else if match == nil || ignoreHidden && name[0] == '.' {
			continue
		}
		content, ok, err := read(name)
		if err != nil {
			return nil, err
		} else if !ok {
			continue
		}
		joined = append(append(joined, separator...), content...)
		if separator = []byte(delimiter); !bytes.HasSuffix(content, []byte("\n")) {
			separator = []byte("\n" + delimiter)
		}
	}
	return joined, nil
}

// decodeEscapes reads backslashes as in a Python bytes literal, where one that starts no escape stays.
func decodeEscapes(text string) string {
	escape := regexp.MustCompile(`\\([abfnrtv\\'"\n]|x[0-9a-fA-F]{2}|[0-7]{1,3})`)
	return escape.ReplaceAllStringFunc(text, func(found string) string {
		if i := strings.IndexByte(`abfnrtv\'"`, found[1]); i >= 0 {
			return "\a\b\f\n\r\t\v\\'\""[i : i+1]
		}
		digits, base := found[1:], 8
		switch found[1] {
		case '\n':
			return ""
		case 'x':
			digits, base = found[2:], 16
		}
		code, _ := strconv.ParseUint(digits, base, 16) // the pattern has checked them
		return string([]byte{byte(code)})
	})
}
