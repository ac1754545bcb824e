package journal

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/vault"
)

// A value is stored so that it comes back with its type, and its text with the trust that it had:
//
//	null, true, false, 7   themselves
//	"text"                 text from a host, which is never evaluated
//	["TAG", …]             anything else, by the tags below
//
// Text inside a tagged form is a string, or ["base64", …] if it isn't UTF-8.
const (
	tagBase64   = "base64"
	tagUnsafe   = "unsafe"   // text
	tagPlain    = "plain"    // text
	tagLiteral  = "literal"  // text, flags, file, line, column, the vault that it was opened from
	tagVault    = "vault"    // envelope
	tagBytes    = "bytes"    // text
	tagBigInt   = "int"      // digits
	tagFloat    = "float"    // digits
	tagDate     = "date"     // RFC 3339
	tagDateTime = "datetime" // RFC 3339 as on the clock, the zone's name, its offset in seconds, flags
	tagList     = "list"     // items
	tagTuple    = "tuple"    // items
	tagDict     = "dict"     // keys and values in turn
	tagHostDict = "hostdict" // the same, with keys that came from a host
	tagOmit     = "omit"
	// tagWithheld stands where a value has not been kept.
	tagWithheld = "withheld"
)

// withheld is what a value is replaced with before it is stored, to leave it out.
var withheld = &value.Unknown{}

// flagsText has the letter of each flag that is set.
func flagsText(letters string, flags ...bool) string {
	var text []byte
	for i, set := range flags {
		if set {
			text = append(text, letters[i])
		}
	}
	return string(text)
}

func encodeText(text string) any {
	if utf8.ValidString(text) {
		return text
	}
	return []any{tagBase64, base64.StdEncoding.EncodeToString([]byte(text))}
}

// encode withholds what isn't data, such as a view of every host's variables.
func encode(v value.Value) any {
	if value.IsOmit(v) { // its text is another in each run
		return []any{tagOmit}
	}
	switch v := v.(type) {
	case nil, bool, int:
		return v
	case value.Unsafe:
		if utf8.ValidString(string(v)) {
			return string(v)
		}
		return []any{tagUnsafe, encodeText(string(v))}
	case string:
		return []any{tagPlain, encodeText(v)}
	case *value.Literal:
		flags, envelope := flagsText("ctuw", v.Computed, v.Textual, v.Tainted, v.Wrapped), ""
		if v.Secret != nil {
			envelope = v.Secret.Envelope
		}
		return []any{tagLiteral, encodeText(v.Text), flags, encodeText(v.Pos.File), v.Pos.Line, v.Pos.Column, envelope}
	case *value.Vaulted:
		return []any{tagVault, v.Envelope}
	case value.Bytes:
		return []any{tagBytes, encodeText(string(v))}
	case *big.Int:
		return []any{tagBigInt, v.String()}
	case float64:
		return []any{tagFloat, strconv.FormatFloat(v, 'g', -1, 64)}
	case value.Date:
		return []any{tagDate, v.Format(time.DateOnly)}
	case value.DateTime:
		zone, offset := v.Zone()
		return []any{tagDateTime, v.Format(clockLayout), zone, offset, flagsText("zf", v.Zoned, v.Fold)}
	case *value.List:
		return encodeItems(tagList, v.Items)
	case value.Tuple:
		return encodeItems(tagTuple, v)
	case *value.Dict:
		return encodeDict(v)
	}
	return []any{tagWithheld}
}

const clockLayout = "2006-01-02T15:04:05.999999999"

func encodeItems(tag string, items []value.Value) []any {
	encoded := append(make([]any, 0, len(items)+1), tag)
	for _, item := range items {
		encoded = append(encoded, encode(item))
	}
	return encoded
}

func encodeDict(d *value.Dict) any {
	if d == nil {
		return nil
	}
	encoded := append(make([]any, 0, 2*d.Len()+1), tagDict)
	if d.HasForeignKeys() {
		encoded[0] = tagHostDict
	}
	for key, item := range d.All() {
		if text, isPlain := key.(string); isPlain { // the dict's tag says how far its keys are trusted
			key = value.Unsafe(text)
		}
		encoded = append(encoded, encode(key), encode(item))
	}
	return encoded
}

// decoder reads values, and keeps its first error.
type decoder struct {
	keys *vault.Keyring
	// missing takes the place of each value that was withheld.
	missing *value.Unknown
	err     error
}

func (d *decoder) fail(stored any) value.Value {
	if d.err == nil {
		d.err = fmt.Errorf("a value is malformed (%T)", stored)
	}
	return nil
}

func (d *decoder) value(stored any) value.Value {
	switch stored := stored.(type) {
	case nil, bool:
		return stored
	case json.Number:
		return d.number(stored)
	case string:
		return value.Unsafe(stored)
	case []any:
		if len(stored) > 0 {
			return d.tagged(d.text(stored[0]), stored[1:])
		}
	}
	return d.fail(stored)
}

// dict takes none for nil.
func (d *decoder) dict(stored any) *value.Dict {
	v := d.value(stored)
	dict, isDict := v.(*value.Dict)
	if v != nil && !isDict {
		d.fail(stored)
	}
	return dict
}

func (d *decoder) number(stored any) int {
	digits, _ := stored.(json.Number)
	n, err := strconv.Atoi(string(digits))
	if err != nil {
		d.fail(stored)
	}
	return n
}

func (d *decoder) text(stored any) string {
	if text, isText := stored.(string); isText {
		return text
	}
	if parts, _ := stored.([]any); len(parts) == 2 && parts[0] == tagBase64 {
		encoded, _ := parts[1].(string)
		if raw, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return string(raw)
		}
	}
	d.fail(stored)
	return ""
}

func (d *decoder) tagged(tag string, parts []any) value.Value {
	switch {
	case tag == tagList:
		return value.NewList(d.items(parts)...)
	case tag == tagTuple:
		return value.Tuple(d.items(parts))
	case (tag == tagDict || tag == tagHostDict) && len(parts)%2 == 0:
		return d.entries(parts, tag == tagHostDict)
	case tag == tagOmit:
		return value.Omit
	case tag == tagWithheld:
		return d.missing
	case tag == tagLiteral && len(parts) == 6:
		return d.literal(parts)
	case tag == tagDateTime && len(parts) == 4:
		return d.dateTime(parts)
	case len(parts) == 1:
		return d.scalar(tag, d.text(parts[0]))
	}
	return d.fail(parts)
}

func (d *decoder) scalar(tag, text string) value.Value {
	switch tag {
	case tagUnsafe:
		return value.Unsafe(text)
	case tagPlain:
		return text
	case tagBytes:
		return value.Bytes(text)
	case tagVault:
		keys := d.keys
		return &value.Vaulted{Envelope: text, Open: func() (string, error) { return keys.Decrypt(text) }}
	case tagBigInt:
		if n, ok := new(big.Int).SetString(text, 10); ok {
			return n
		}
	case tagFloat:
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return f
		}
	case tagDate:
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			return value.Date{Time: day}
		}
	}
	return d.fail(text)
}

func (d *decoder) literal(parts []any) value.Value {
	flags := d.text(parts[1])
	literal := &value.Literal{
		Text:     d.text(parts[0]),
		Pos:      diag.Pos{File: d.text(parts[2]), Line: int32(d.number(parts[3])), Column: int32(d.number(parts[4]))},
		Computed: strings.Contains(flags, "c"), Textual: strings.Contains(flags, "t"),
		Tainted: strings.Contains(flags, "u"), Wrapped: strings.Contains(flags, "w"),
	}
	if envelope := d.text(parts[5]); envelope != "" {
		literal.Secret = value.KnownSecret(envelope, literal.Text)
	}
	return literal
}

func (d *decoder) dateTime(parts []any) value.Value {
	flags, zone := d.text(parts[3]), time.UTC
	if name, offset := d.text(parts[1]), d.number(parts[2]); name != "UTC" || offset != 0 {
		zone = time.FixedZone(name, offset)
	}
	moment, err := time.ParseInLocation(clockLayout, d.text(parts[0]), zone)
	if err != nil {
		return d.fail(parts)
	}
	return value.DateTime{Time: moment, Zoned: strings.Contains(flags, "z"), Fold: strings.Contains(flags, "f")}
}

func (d *decoder) items(parts []any) []value.Value {
	items := make([]value.Value, len(parts))
	for i, part := range parts {
		items[i] = d.value(part)
	}
	return items
}

func (d *decoder) entries(parts []any, fromHost bool) *value.Dict {
	dict := value.NewDict(len(parts) / 2)
	for pair := range slices.Chunk(parts, 2) {
		key := d.value(pair[0])
		if text, isText := key.(value.Unsafe); isText && !fromHost {
			key = string(text)
		}
		dict.Put(key, d.value(pair[1]))
	}
	return dict
}
