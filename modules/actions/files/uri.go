package files

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/sdk/action"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/upload"
)

// runURI brings the controller's files along: `src`, or those of a multipart body.
func runURI(ctx context.Context, call *action.Call) (*value.Dict, error) {
	if call.Check && !call.Settings.Dialect.URIModuleSkipsItself {
		return declined(call, "This action (uri) does not support check mode."), nil
	}
	args := call.Args
	if err := checkPlacement(args); err != nil {
		return nil, err
	}
	moveOldHeaders(call)
	var payload *module.Payload
	switch {
	case flag(args, "remote_src", false):
	case text(args, "src") != "":
		from, err := findSource(call, text(args, "src"))
		if err != nil {
			return nil, err
		}
		payload = from.payload()
	case text(args, "body_format") == "form-multipart":
		body, err := withFiles(call, args.Value("body"))
		if err != nil {
			return nil, err
		}
		args.Set("body", body)
	}
	return call.RunModule(ctx, "ansible.legacy.uri", args, payload)
}

// moveOldHeaders accepts `HEADER_Name: text`, which Ansible once did.
func moveOldHeaders(call *action.Call) {
	for _, key := range call.Args.Names() {
		name, old := strings.CutPrefix(key, "HEADER_")
		if !old {
			continue
		}
		headers := value.NewDict(1)
		if given := call.Args.Dict("headers"); given != nil {
			headers = given.Copy()
		} else if call.Args.Value("headers") != nil {
			return // the module then names the old parameter as unsupported
		}
		content, _ := call.Args.Delete(key)
		call.Args.Set("headers", headers.Set(name, content))
		call.Emit(&event.Warning{Text: "uri's HEADER_ parameters are gone from Ansible; use `headers`", Pos: call.Pos, Deprecated: true})
	}
}

func withFiles(call *action.Call, body value.Value) (*value.Dict, error) {
	fields, ok := body.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("body must be mapping, cannot be type %s", value.TypeName(body))
	}
	fields = fields.Copy()
	for _, name := range fields.Names() {
		part := fields.Dict(name)
		if part == nil || !part.True("filename") || part.True("content") {
			continue
		}
		from, err := findSource(call, text(part, "filename"))
		if err != nil {
			return nil, err
		}
		var content bytes.Buffer
		if err := from.copyTo(&content); err != nil {
			return nil, err
		}
		fields.Set(name, part.Copy().Set(upload.Param, base64.StdEncoding.EncodeToString(content.Bytes())))
	}
	return fields, nil
}
