package bridge

import (
	"encoding/base64"
	"time"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
)

// tag is the key of an object that stands for something that JSON has no type for. See wire.py.
const tag = "\x00"

// packer encodes the values of one call.
type packer struct {
	// worker owns the handles that Python is given.
	worker *worker
	// trust marks what the user wrote: newer releases evaluate nothing else, and older ones have a type for it.
	trust bool
	// asWritten marks the user's lists and dicts too, which have types of their own until they are evaluated.
	asWritten bool
	err       error
}

func tagged(kind string, content value.Value) *value.Dict {
	d := value.NewDict(2)
	d.Put(tag, kind)
	d.Put("v", content)
	return d
}

func (p *packer) line(items ...value.Value) (string, error) {
	p.err = nil
	text, err := value.JSON(p.list(items), value.JSONOptions{ASCII: true})
	if p.err != nil {
		return "", p.err
	}
	return text + "\n", err
}

func (p *packer) list(items []value.Value) *value.List {
	packed := make([]value.Value, len(items))
	for i, item := range items {
		packed[i] = p.pack(item)
	}
	return value.NewList(packed...)
}

func (p *packer) pack(v value.Value) value.Value {
	switch v := v.(type) {
	case string:
		if value.LooksLikeTemplate(v) { // nobody has vouched for it
			return tagged("unsafe", v)
		}
	case value.Unsafe:
		return tagged("unsafe", string(v))
	case *value.Literal:
		if v.Secret != nil {
			return tagged("secret", value.NewList(v.Text, v.Secret.Envelope))
		} else if v.Tainted {
			return tagged("unsafe", v.Text)
		} else if p.trust {
			return tagged("trusted", v.Text)
		}
	case *value.Vaulted:
		secret, err := v.Open()
		if err != nil {
			return tagged("sealed", value.NewList(v.Envelope, err.Error()))
		}
		return tagged("secret", value.NewList(secret, v.Envelope))
	case value.Bytes:
		return tagged("bytes", base64.StdEncoding.EncodeToString([]byte(v)))
	case value.Date:
		return tagged("date", v.Format(time.DateOnly))
	case value.DateTime:
		return tagged("datetime", v.ISO("T"))
	case *value.Undefined:
		return tagged("undefined", v.Message)
	case *value.Unknown:
		p.err = v
		return nil
	case *value.List:
		if p.asWritten && v.Pos.Known() {
			return tagged("sequence", p.list(v.Items))
		}
		return p.list(v.Items)
	case value.Tuple:
		return tagged("tuple", p.list(v))
	case *value.Dict:
		if p.asWritten && v != nil && v.Pos.Known() {
			return tagged("mapping", p.dict(v))
		}
		return p.dict(v)
	case action.Part:
		return tagged("part", value.NewList(p.worker.bridge.handles.add(p.worker, v), v.Key()))
	case action.Variables:
		return tagged("lazy", p.worker.bridge.handles.add(p.worker, v))
	}
	return v
}

func (p *packer) dict(d *value.Dict) value.Value {
	simple := true
	for key := range d.All() {
		text, isText := key.(string)
		simple = simple && isText && text != tag
	}
	if simple {
		return d.Copy().Map(p.pack)
	}
	pairs := value.NewList()
	for key, item := range d.All() {
		pairs.Append(p.list([]value.Value{key, item}))
	}
	return tagged("dict", pairs)
}

func (b *Bridge) unpackLine(line []byte) ([]value.Value, error) {
	v, err := value.ParseJSONWith(line, value.JSONHooks{Object: func(d *value.Dict, _ int) value.Value { return b.unpack(d) }})
	return value.Listed(v), err
}

func (b *Bridge) unpack(d *value.Dict) value.Value {
	kind, isTagged := d.Get(tag)
	if !isTagged {
		return d
	}
	// wire.py wrote the content, so it parses.
	switch text := d.Text("v"); kind {
	case "unsafe":
		return value.Unsafe(text)
	case "trusted":
		return value.Trusted(text, diag.Pos{})
	case "secret":
		parts := value.Listed(d.Value("v"))
		secret := value.KnownSecret(value.Str(parts[1]), value.Str(parts[0]))
		return &value.Literal{Text: value.Str(parts[0]), Tainted: true, Wrapped: value.Truthy(parts[2]), Secret: secret}
	case "sealed":
		open := func() (string, error) { return b.options.Loader.Keyring().Decrypt(text) }
		return &value.Vaulted{Envelope: text, Open: open}
	case "handle":
		return b.handles.get(d.Value("v").(int))
	case "undefined":
		return &value.Undefined{Message: text}
	case "bytes":
		content, _ := base64.StdEncoding.DecodeString(text)
		return value.Bytes(content)
	case "date":
		day, _ := time.Parse(time.DateOnly, text)
		return value.Date{Time: day}
	case "datetime":
		if moment, err := time.Parse(time.RFC3339, text); err == nil {
			return value.DateTime{Time: moment, Zoned: true}
		}
		moment, _ := time.Parse("2006-01-02T15:04:05", text)
		return value.DateTime{Time: moment}
	case "tuple":
		return value.Tuple(value.Listed(d.Value("v")))
	}
	entries := value.NewDict(0)
	for _, pair := range value.Listed(d.Value("v")) {
		entries.Put(value.Listed(pair)[0], value.Listed(pair)[1])
	}
	return entries
}
