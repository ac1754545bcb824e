//go:build conform

package compare

import "goplay/internal/testkit/modgen"

// excuse returns the reason why a difference is deliberate, or "".
func excuse(call modgen.Call, want, got step, d difference) string {
	switch {
	case d.aspect == "status" && status(want.Result) == "crashed" && status(got.Result) == "failed":
		return "a message in place of a traceback"
	case d.aspect == "result.exception":
		return "a message in place of a traceback"
	}
	return ""
}
