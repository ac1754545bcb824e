package module

import (
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// errorKindKey carries the kind of a failed result's error from the host to the controller.
const errorKindKey = "_goplay_error_kind"

func putErrorKind(result *value.Dict, err error) {
	if kind := diag.KindOf(err); kind != "" {
		result.Put(errorKindKey, string(kind))
	}
}

// TakeError removes the kind from a module's result, and returns the error that it stands for, or nil.
func TakeError(result *value.Dict) error {
	if !result.Has(errorKindKey) {
		return nil
	}
	kind, _ := result.Delete(errorKindKey)
	return &diag.Error{Kind: diag.Kind(value.Str(kind)), Message: result.Text("msg")}
}
