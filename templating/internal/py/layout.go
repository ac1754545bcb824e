package py

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"goplay/internal/base/value"
)

// layout is what % and format have in common: how one value is to be written.
type layout struct {
	fill             string
	align, sign      byte
	alternate        bool
	width, precision int // a precision of -1 is none
	grouping         string
	verb             byte
}

// pad joins a sign or prefix to the body, and fills the width.
func (l layout) pad(prefix, body string) (string, error) {
	if err := CheckText(l.width); err != nil {
		return "", err
	}
	gap := max(0, max(0, l.width)-len(prefix)-utf8.RuneCountInString(body))
	switch l.align {
	case '<':
		return prefix + body + strings.Repeat(l.fill, gap), nil
	case '^':
		return strings.Repeat(l.fill, gap/2) + prefix + body + strings.Repeat(l.fill, gap-gap/2), nil
	case '=':
		return prefix + strings.Repeat(l.fill, gap) + body, nil
	}
	return strings.Repeat(l.fill, gap) + prefix + body, nil
}

func (l layout) text(text string) (string, error) {
	if l.precision >= 0 && l.precision < len(text) {
		each := characters(text)
		text = strings.Join(each[:min(l.precision, len(each))], "")
	}
	return l.pad("", text)
}

func (l layout) signOf(negative bool) string {
	if negative {
		return "-"
	} else if l.sign == '+' || l.sign == ' ' {
		return string(l.sign)
	}
	return ""
}

// number groups the digits of the whole part, with the zeros that fill the width among them.
func (l layout) number(prefix, whole, rest string, groupSize int) (string, error) {
	if err := CheckText(l.width); err != nil || l.grouping == "" || whole == "" {
		return l.pad(prefix, whole+rest)
	}
	if l.fill == "0" && l.align == '=' {
		room := l.width - len(prefix) - len(rest)
		whole = strings.Repeat("0", max(0, room-(room-1)/(groupSize+1)-len(whole))) + whole
	}
	var grouped strings.Builder
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%groupSize == 0 {
			grouped.WriteString(l.grouping)
		}
		grouped.WriteByte(whole[i])
	}
	return l.pad(prefix, grouped.String()+rest)
}

func (l layout) integer(n *big.Int) (string, error) {
	base, groupSize, prefix := 10, 3, l.signOf(n.Sign() < 0)
	if at := strings.IndexByte("boxX", l.verb); at >= 0 {
		base, groupSize = []int{2, 8, 16, 16}[at], 4
		if l.alternate {
			prefix += "0" + string(l.verb)
		}
	}
	digits := strings.TrimPrefix(n.Text(base), "-")
	if l.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return l.number(prefix, strings.Repeat("0", max(0, l.precision-len(digits)))+digits, "", groupSize)
}

func (l layout) float(f float64) (string, error) {
	suffix := ""
	if l.verb == '%' {
		f, suffix, l.verb = f*100, "%", 'f'
	}
	body := l.floatDigits(math.Abs(f))
	if l.verb >= 'A' && l.verb <= 'Z' {
		body = strings.ToUpper(body)
	}
	rest := strings.TrimLeft(body, "0123456789")
	return l.number(l.signOf(math.Signbit(f) && !math.IsNaN(f)), body[:len(body)-len(rest)], rest+suffix, 3)
}

func (l layout) floatDigits(f float64) string {
	if math.IsInf(f, 0) || math.IsNaN(f) || l.verb == 0 && l.precision < 0 {
		return value.FloatText(f)
	}
	precision, style := l.precision, l.verb|0x20
	if precision < 0 {
		precision = 6
	}
	general := style != 'e' && style != 'f'
	if general {
		precision = max(precision, 1) - 1
		_, power, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision, 64), "e")
		exponent, _ := strconv.Atoi(power)
		style = 'e'
		// Without a type, fixed notation must leave room for a digit after the point.
		if exponent >= -4 && (exponent < precision || exponent == precision && l.verb != 0) {
			style, precision = 'f', precision-exponent
		}
	}
	digits, power, scientific := strings.Cut(strconv.FormatFloat(f, style, precision, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += "."
	}
	if !l.alternate {
		if general {
			digits = strings.TrimRight(digits, "0")
		}
		if l.verb == 0 && !scientific && strings.HasSuffix(digits, ".") {
			digits += "0"
		}
		digits = strings.TrimSuffix(digits, ".")
	}
	if scientific {
		return digits + "e" + power
	}
	return digits
}

// cutCount reads a width or a precision from the front of text.
func cutCount(text string) (count int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	for _, digit := range text[:len(text)-len(rest)] {
		count = min(count*10+int(digit-'0'), MaxText+1)
	}
	return count, rest
}

func character(v value.Value) (string, error) {
	code, ok := AsInt(v)
	if !ok {
		return "", TypeErrorf("%%c requires int or char")
	} else if code < 0 || code > utf8.MaxRune {
		return "", Errorf("OverflowError", "%%c arg not in range(0x110000)")
	}
	return string(rune(code)), nil
}

// convert applies one of the conversions s, r and a.
func convert(v value.Value, conversion byte) (string, error) {
	if u, ok := v.(*value.Undefined); ok && conversion == 'r' && u.Cause == nil {
		return reprUndefined(u), nil
	}
	switch conversion {
	case 'r':
		return value.Repr(v), DeepDefined(v)
	case 'a':
		return escapeNonASCII(value.Repr(v)), DeepDefined(v)
	}
	return Str(v)
}

func reprUndefined(u *value.Undefined) string {
	if u.Name != "" {
		return "AnsibleUndefined(hint=None, obj=missing, name=" + value.Repr(u.Name) + ")"
	}
	return "AnsibleUndefined(hint=" + value.Repr(u.Message) + ", obj=missing, name=None)"
}
