package inventory

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/BurntSushi/toml"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// readTOML reads groups that are tables. They are YAML's groups, but children is a list of names.
func (r *reader) readTOML(from source) error {
	if !from.hasExtension(".toml") {
		return errNotMine
	}
	content, _, err := r.inv.options.Loader.Read(from.name)
	if err != nil {
		return err
	}
	if err := checkTOMLDepth(content, from.name); err != nil {
		return err
	}
	var tables map[string]any
	meta, err := toml.Decode(string(content), &tables)
	if err != nil {
		return err
	}
	order := keyOrder{}
	for i, key := range slices.Backward(meta.Keys()) {
		for ; len(key) > 0; key = key[:len(key)-1] {
			order[strings.Join(key, "\x00")+"\x00"] = i
		}
	}
	groups := trusted(order.convert(tables, ""), diag.Pos{File: from.name}).(*value.Dict)
	if groups.Len() == 0 {
		return errors.New("Parsed empty TOML file")
	} else if groups.True("plugin") {
		return errors.New("Plugin configuration TOML file, not TOML inventory")
	}
	for _, definition := range groups.All() {
		if sections, _ := definition.(*value.Dict); sections.Has("children") {
			children := value.NewDict(0)
			for _, name := range value.Strings(sections.Value("children")) {
				children.Put(name, nil)
			}
			sections.Put("children", children)
		}
	}
	return r.addTrees(groups, nil)
}

const maxTOMLDepth = 500

// tomlStructure matches strings and comments, in which nothing counts, and the characters that open and close a level.
var tomlStructure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"""(?s:\\.|.)*?"{3,5}|'''(?s:.)*?'{3,5}|"(?:\\.|[^"\n])*"|'[^'\n]*'|#.*|[\[\]{}.,\n]`)
})

// checkTOMLDepth counts brackets and the dots of keys, which the library follows until it runs out of memory.
func checkTOMLDepth(content []byte, file string) error {
	var outer []int // the depth at each open bracket
	depth, offset := 0, 0
	for depth <= maxTOMLDepth {
		match := tomlStructure().FindIndex(content[offset:])
		if match == nil {
			return nil
		}
		symbol := content[offset+match[0]]
		offset += match[1]
		switch {
		case symbol == '.':
			depth++
		case symbol == '[' || symbol == '{':
			depth++
			outer = append(outer, depth)
		case len(outer) == 0 && symbol == '\n':
			depth = 0
		case len(outer) > 0 && symbol == ',':
			depth = outer[len(outer)-1]
		case len(outer) > 0 && (symbol == ']' || symbol == '}'):
			outer = outer[:len(outer)-1]
		}
	}
	line := 1 + bytes.Count(content[:offset], []byte("\n"))
	column := offset - 1 - bytes.LastIndexByte(content[:offset], '\n')
	return diag.Errorf(diag.Pos{File: file, Line: int32(line), Column: int32(column)}, "values are nested more than %d deep", maxTOMLDepth)
}

// keyOrder says where each key first appears, since the library gives Go maps and the order of hosts matters.
type keyOrder map[string]int

func (o keyOrder) convert(v any, path string) value.Value {
	switch v := v.(type) {
	case map[string]any:
		d := value.NewDict(len(v))
		byPlace := func(a, b string) int { return cmp.Or(o[path+a+"\x00"]-o[path+b+"\x00"], strings.Compare(a, b)) }
		for _, key := range slices.SortedFunc(maps.Keys(v), byPlace) {
			d.Put(key, o.convert(v[key], path+key+"\x00"))
		}
		return d
	case []map[string]any:
		return convertItems(o, v, path)
	case []any:
		return convertItems(o, v, path)
	case time.Time:
		return tomlTime(v)
	}
	return value.From(v)
}

func convertItems[T any](o keyOrder, items []T, path string) *value.List {
	list := value.NewList()
	for _, item := range items {
		list.Items = append(list.Items, o.convert(item, path))
	}
	return list
}

// tomlTime tells TOML's four kinds apart by the name that the library gives the zone.
func tomlTime(t time.Time) value.Value {
	naive := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
	switch t.Location().String() {
	case "date-local":
		return value.Date{Time: naive}
	case "datetime-local":
		return value.DateTime{Time: naive}
	case "time-local":
		return t.Format("15:04:05.999999")
	}
	return value.DateTime{Time: t, Zoned: true}
}
