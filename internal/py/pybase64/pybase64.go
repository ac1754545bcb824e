// Package pybase64 reads Base64 as leniently as Python does.
package pybase64

import (
	"encoding/base64"
	"errors"
	"fmt"
)

func inAlphabet(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '+' || b == '/'
}

// Decode skips what isn't in the alphabet, and stops at the first full padding.
func Decode(text string) ([]byte, error) {
	digits, padding := make([]byte, 0, len(text)), 0
	for i := 0; i < len(text) && len(digits)%4+padding < 4; i++ {
		switch b := text[i]; {
		case b == '=' && len(digits)%4 >= 2:
			padding++
		case inAlphabet(b):
			digits, padding = append(digits, b), 0
		}
	}
	decoded, err := base64.RawStdEncoding.AppendDecode(nil, digits)
	if err != nil {
		return nil, fmt.Errorf("Invalid base64-encoded string: number of data characters (%d) cannot be 1 more than a multiple of 4", len(digits))
	}
	if (len(digits)+padding)%4 != 0 {
		return nil, errors.New("Incorrect padding")
	}
	return decoded, nil
}
