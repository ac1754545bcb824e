package yaml

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"goplay/internal/base/value"
)

// The forms of https://yaml.org/type, narrowed to what PyYAML takes: a float needs its dot, and an exponent its sign.
var (
	intForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$`)
	})
	floatForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(([-+]?\d[\d_]*\.|\.\d)[\d_]*([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	})
	timeForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+]\d\d?)(?::(\d\d))?))?)?$`)
	})
)

func keyword(text string) (v value.Value, found bool) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil, true
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, true
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, true
	}
	return nil, false
}

func startsLikeNumber(text string) bool { return strings.IndexByte("0123456789+-.", text[0]) >= 0 }

func mayBeTyped(text string) bool {
	_, isKeyword := keyword(text)
	return isKeyword || startsLikeNumber(text)
}

// IsTyped reports whether text, written without quotes, would be read as something other than text.
func IsTyped(text string) bool {
	_, typed, err := resolve(text)
	return typed || err != nil
}

// resolve reads an unquoted scalar. It is text unless typed is true.
func resolve(text string) (v value.Value, typed bool, err error) {
	if v, found := keyword(text); found {
		return v, true, nil
	}
	if text == "=" || text == "<<" {
		return nil, false, fmt.Errorf("an unquoted %s has a special meaning in YAML 1.1", text)
	}
	if !startsLikeNumber(text) {
		return nil, false, nil
	}
	if text == "0" || text[0] > '0' && strings.Trim(text, "0123456789") == "" {
		v, _ := parseInt(text)
		return v, true, nil
	}
	switch dots := strings.Count(text, "."); {
	case dots == 0 && intForm().MatchString(text):
		v, typed = parseInt(text)
	case dots == 1 && floatForm().MatchString(text):
		v, typed = parseFloat(text)
	case len(text) >= len("2006-01-02") && text[4] == '-' && timeForm().MatchString(text):
		v, typed = parseTime(text)
	default:
		return nil, false, nil
	}
	if !typed {
		return nil, false, fmt.Errorf("%s has the form of a date or a number, but is not a valid one", text)
	}
	return v, true, nil
}

// convert reads a scalar whose tag names its type.
func convert(tag, text string) (value.Value, bool) {
	switch tag {
	case "!!bool":
		v, _ := keyword(strings.ToLower(text))
		return v, v != nil
	case "!!int":
		return parseInt(text)
	case "!!float":
		return parseFloat(text)
	case "!!timestamp":
		return parseTime(text)
	}
	return nil, true
}

func parseInt(text string) (value.Value, bool) {
	text = strings.ReplaceAll(text, "_", "")
	if n, err := strconv.ParseInt(text, 0, 0); err == nil {
		return int(n), true
	}
	first, rest, _ := strings.Cut(text, ":")
	n, ok := new(big.Int).SetString(first, 0)
	for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == ':' }) {
		sixtieths, err := strconv.ParseInt(part, 10, 64)
		if !ok || err != nil {
			return nil, false
		}
		if text[0] == '-' {
			sixtieths = -sixtieths
		}
		n.Add(n.Mul(n, big.NewInt(60)), big.NewInt(sixtieths))
	}
	if ok && n.IsInt64() {
		return int(n.Int64()), true
	}
	return n, ok
}

func parseFloat(text string) (value.Value, bool) {
	text, negative := strings.CutPrefix(strings.ToLower(strings.ReplaceAll(text, "_", "")), "-")
	text = strings.NewReplacer(".inf", "inf", ".nan", "nan").Replace(text)
	total := 0.0
	for part := range strings.SplitSeq(text, ":") {
		f, err := strconv.ParseFloat(part, 64)
		if err != nil && !math.IsInf(f, 0) {
			return nil, false
		}
		total = total*60 + f
	}
	if negative {
		total = -total
	}
	return total, true
}

func parseTime(text string) (value.Value, bool) {
	parts := timeForm().FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	parts[7] = (parts[7] + "000000")[:6]
	var n [11]int
	for i, part := range parts {
		n[i], _ = strconv.Atoi(part) // a part that is absent counts as 0
	}
	zone := time.UTC
	if parts[9] != "" {
		if parts[9][0] == '-' {
			n[10] = -n[10]
		}
		zone = time.FixedZone("", n[9]*3600+n[10]*60)
	}
	t := time.Date(n[1], time.Month(n[2]), n[3], n[4], n[5], n[6], n[7]*1000, zone)
	valid := n[1] > 0 && int(t.Month()) == n[2] && t.Day() == n[3] && t.Hour() == n[4] && t.Minute() == n[5]
	if parts[4] == "" {
		return value.Date{Time: t}, valid
	}
	return value.DateTime{Time: t, Zoned: parts[8] != ""}, valid
}
