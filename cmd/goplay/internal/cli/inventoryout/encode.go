package inventoryout

import (
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"goplay/internal/base/value"
	"goplay/internal/format/yamlout"
)

// JSON keeps vaults encrypted and unsafe text marked, so that the output can be read back as a source.
func JSON(data *value.Dict) (string, error) {
	options := value.JSONOptions{Indent: "    ", SortKeys: true, KeepVault: true, KeepUnsafe: true}
	if text, err := value.JSON(data, options); err == nil {
		return text, nil
	}
	options.SortKeys = false // keys of mixed types have no order
	return value.JSON(data, options)
}

// YAML keeps vaults encrypted.
func YAML(data *value.Dict) (string, error) {
	return yamlout.Dump(data, yamlout.Options{Layout: yamlout.Block, AllowUnicode: true, SortKeys: true})
}

// TOML fails on what TOML has no form for, such as null or an encrypted value.
func TOML(data *value.Dict) (string, error) {
	tables, err := forTOML(data, "")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	err = encoder.Encode(tables)
	return text.String(), err
}

func forTOML(v value.Value, path string) (converted any, err error) {
	if text, ok := value.AsString(v); ok {
		return text, nil
	}
	if items, ok := value.AsItems(v); ok {
		array := make([]any, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			array[i], err = forTOML(items[i], path)
		}
		return array, err
	}
	switch v := v.(type) {
	case bool, int, float64:
		return v, nil
	case value.Date:
		return bareTOML(value.Str(v)), nil
	case value.DateTime:
		return bareTOML(v.ISO("T")), nil
	case *value.Dict:
		table := make(map[string]any, v.Len())
		for name, item := range v.Named() {
			if table[name], err = forTOML(item, path+"."+name); err != nil {
				return nil, err
			}
		}
		return table, nil
	}
	return nil, fmt.Errorf("The source inventory contains a value that cannot be represented in TOML: %s", path[1:])
}

// bareTOML is written as it is.
type bareTOML string

func (b bareTOML) MarshalTOML() ([]byte, error) { return []byte(b), nil }
