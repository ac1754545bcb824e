package protocol

import (
	"fmt"
	"io"
	"reflect"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// inlineLimit is the largest payload that travels with its request, and so costs no round trip.
const inlineLimit = 64 << 10

// The fields of a module.Request that stand for behaviour, and so travel as something else.
const (
	fieldPayload = "Payload" // its content, or the size of one that must be asked for
	fieldOutput  = "Output"  // true if output is wanted
)

// fieldObserver is set on the host, and never travels.
const fieldObserver = "Observer"

// EncodeRequest writes the request's fields by name, so that a new plain field needs no change here.
func EncodeRequest(request *module.Request) ([]byte, error) {
	fields := value.NewDict(8)
	for declared, field := range reflect.ValueOf(request).Elem().Fields() {
		switch {
		case field.IsZero() || declared.Name == fieldObserver:
		case declared.Name == fieldOutput:
			fields.Put(fieldOutput, true)
		case declared.Name == fieldPayload:
			payload, err := payloadValue(request.Payload)
			if err != nil {
				return nil, err
			}
			fields.Put(fieldPayload, payload)
		default:
			fields.Set(declared.Name, field.Interface())
		}
	}
	return encodeDict(fields)
}

func payloadValue(payload *module.Payload) (value.Value, error) {
	if payload.Size < 0 || payload.Size > inlineLimit {
		return int(payload.Size), nil
	}
	content, err := payload.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	text, err := io.ReadAll(content)
	return string(text), err
}

// DecodeRequest reads a request that has no stream to ask for a payload or to send output on.
func DecodeRequest(body []byte) (*module.Request, error) {
	return decodeRequest(body, func() (io.ReadCloser, error) {
		return nil, fmt.Errorf("an async task may carry at most %d KiB of content", inlineLimit>>10)
	}, nil)
}

func decodeRequest(body []byte, fetch func() (io.ReadCloser, error), output func(bool, []byte)) (*module.Request, error) {
	fields, err := decodeDict(body)
	if err != nil {
		return nil, err
	}
	request := &module.Request{Args: value.NewDict(0)}
	for name, v := range fields.Named() {
		field := reflect.ValueOf(request).Elem().FieldByName(name)
		switch {
		case name == fieldOutput:
			request.Output = output
		case name == fieldPayload:
			request.Payload = payloadOf(v, fetch)
		case field.CanSet() && field.Type() == reflect.TypeFor[[]string]():
			field.Set(reflect.ValueOf(value.Strings(v)))
		case field.CanSet() && field.Type() == reflect.TypeOf(v):
			field.Set(reflect.ValueOf(v))
		default:
			return nil, fmt.Errorf("the agent does not know a request's %s; it comes from another build of goplay", name)
		}
	}
	return request, nil
}

func payloadOf(v value.Value, fetch func() (io.ReadCloser, error)) *module.Payload {
	if size, ok := v.(int); ok {
		return &module.Payload{Size: int64(size), Open: fetch}
	}
	text := value.Str(v)
	return &module.Payload{Size: int64(len(text)), Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(text)), nil
	}}
}
