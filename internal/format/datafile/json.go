package datafile

import (
	"bytes"
	"slices"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/yaml"
)

// ParseJSON reads trusted JSON, with positions and with Ansible's wrappers for unsafe and encrypted text.
func (l *Loader) ParseJSON(text []byte, file string) (value.Value, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	lines := lineIndex{text: text, file: file}
	return value.ParseJSONWith(text, value.JSONHooks{
		Text:   func(s string, at int) value.Value { return &value.Literal{Text: s, Pos: lines.pos(at), Style: '"'} },
		Member: func(d *value.Dict, key string, v value.Value, at int) { d.PutAt(key, v, lines.pos(at)) },
		Array: func(list *value.List, at int) value.Value {
			list.Pos = lines.pos(at)
			return list
		},
		Object: func(d *value.Dict, at int) value.Value {
			d.Pos = lines.pos(at)
			if envelope, ok := value.AsString(d.Value(value.VaultKey)); ok {
				return yaml.Vaulted(envelope, d.Pos, l.keys.Decrypt)
			}
			if inner, ok := d.Get("__ansible_unsafe"); ok {
				return value.MarkUnsafe(inner)
			}
			return d
		},
	})
}

// lineIndex turns offsets into positions. It scans only as far as it is asked, because most text given to it is YAML.
type lineIndex struct {
	text    []byte
	file    string
	starts  []int // of the second and later lines
	scanned int
}

func (x *lineIndex) pos(offset int) diag.Pos {
	for ; x.scanned < offset; x.scanned++ {
		if x.text[x.scanned] == '\n' {
			x.starts = append(x.starts, x.scanned+1)
		}
	}
	line, _ := slices.BinarySearch(x.starts, offset+1)
	if line > 0 {
		offset -= x.starts[line-1]
	}
	return diag.Pos{File: x.file, Line: int32(line + 1), Column: int32(offset + 1)}
}
