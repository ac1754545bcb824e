package upload

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyregex"
)

// Assemble joins the fragments that an assemble task's arguments select, on the controller or on the host.
// Read gives ok false for a name that isn't a file.
func Assemble(names []string, args *value.Dict, read func(name string) (content []byte, ok bool, err error)) ([]byte, error) {
	re, err := pyregex.Compile(args.Text("regexp"), 0)
	if err != nil {
		return nil, fmt.Errorf("Invalid Regexp (%w) in \"%s\"", err, args.Text("regexp"))
	}
	delimiter := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "\r").Replace(args.Text("delimiter"))
	if delimiter != "" {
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
