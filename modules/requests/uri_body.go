package requests

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"path"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/upload"
	"goplay/modules/internal/web"
)

func setBody(call *module.Call, options *web.Options) (err error) {
	body := call.Args.Raw("body")
	text, isText := body.(string)
	kind := ""
	switch call.Args.String("body_format") {
	case "json":
		if kind = "application/json"; !isText {
			text, err = value.JSON(body, value.JSONOptions{ASCII: true})
		}
	case "form-urlencoded":
		if kind = "application/x-www-form-urlencoded"; !isText {
			text, err = formBody(body)
		}
	case "form-multipart":
		text, kind, err = multipartBody(call.Host, body)
		options.Header.Del("Content-Type")
	}
	if kind != "" && options.Header.Get("Content-Type") == "" {
		options.Header.Set("Content-Type", kind)
	}
	if src := call.Args.String("src"); src != "" {
		return setFileBody(call, src, options)
	}
	if text != "" || body != nil {
		options.BodySize = int64(len(text))
		options.Body = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	}
	return err
}

func setFileBody(call *module.Call, src string, options *web.Options) (err error) {
	if call.Payload != nil {
		if src, err = upload.Spool(call, "source"); err != nil {
			return err
		}
	}
	info, err := call.Host.Stat(src)
	if err != nil || !call.Host.Access(src, hostfs.Readable) {
		return module.Failf(value.DictOf("elapsed", 0), "Unable to open source file %s", src)
	}
	options.BodySize = info.Size
	options.Body = func() (io.ReadCloser, error) { return call.Host.Open(src) }
	return nil
}

// formBody takes a dict or a list of pairs. A list as a value repeats its key.
func formBody(body value.Value) (string, error) {
	var fields []string
	add := func(key, content value.Value) {
		for _, item := range value.Listed(content) {
			if item != nil {
				fields = append(fields, url.QueryEscape(value.Str(key))+"="+url.QueryEscape(value.Str(item)))
			}
		}
	}
	if dict, ok := body.(*value.Dict); ok {
		for key, content := range dict.All() {
			add(key, content)
		}
		return strings.Join(fields, "&"), nil
	}
	for _, item := range value.Listed(body) {
		pair, _ := value.AsItems(item)
		if len(pair) != 2 {
			return "", module.Failf(value.DictOf("elapsed", 0), "failed to parse body as form_urlencoded: %s is not a pair", value.Repr(item))
		}
		add(pair[0], pair[1])
	}
	return strings.Join(fields, "&"), nil
}

func multipartBody(h host.Host, body value.Value) (text, kind string, err error) {
	fields, ok := body.(*value.Dict)
	if !ok {
		return "", "", fmt.Errorf("failed to parse body as form-multipart: Mapping is required, cannot be type %s", value.TypeName(body))
	}
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	for _, name := range slices.Sorted(slices.Values(fields.Names())) {
		header, content, err := formPart(h, name, fields.Value(name))
		if err != nil {
			return "", "", fmt.Errorf("failed to parse body as form-multipart: %w", err)
		}
		part, _ := writer.CreatePart(header) // a buffer takes every write
		_, _ = io.WriteString(part, content)
	}
	err = writer.Close()
	return buffer.String(), writer.FormDataContentType(), err
}

func formPart(h host.Host, name string, field value.Value) (textproto.MIMEHeader, string, error) {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", "%0D", "\n", "%0A").Replace
	disposition := `form-data; name="` + quote(name) + `"`
	header := textproto.MIMEHeader{"Content-Type": {"text/plain"}, "Content-Disposition": {disposition}}
	if text, ok := field.(string); ok {
		return header, text, nil
	}
	part, ok := field.(*value.Dict)
	if !ok {
		return nil, "", fmt.Errorf("value must be a string, or mapping, cannot be type %s", value.TypeName(field))
	}
	filename := part.Text("filename")
	if filename == "" && !part.True("content") {
		return nil, "", errors.New("at least one of filename or content must be provided")
	}
	guessed, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(filename)), ";")
	header.Set("Content-Type", cmp.Or(part.Text("mime_type"), guessed, "application/octet-stream"))
	if filename != "" {
		header.Set("Content-Disposition", disposition+`; filename="`+quote(pypath.Base(filename))+`"`)
	}
	if part.True("content") {
		return header, value.Str(part.Value("content")), nil
	}
	content, err := base64.StdEncoding.DecodeString(part.Text(upload.Param))
	if !part.Has(upload.Param) {
		content, err = h.ReadFile(filename)
	}
	if part.Text("multipart_encoding") == "7or8bit" {
		header.Set("Content-Transfer-Encoding", "8bit")
		return header, string(content), err
	}
	header.Set("Content-Transfer-Encoding", "base64")
	var lines strings.Builder
	for line := range slices.Chunk(content, 57) { // 76 characters
		lines.WriteString(base64.StdEncoding.EncodeToString(line) + "\r\n")
	}
	return header, lines.String(), err
}
