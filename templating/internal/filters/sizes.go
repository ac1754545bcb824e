package filters

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// unitLetters are in order of size: each is 1024 times the last.
const unitLetters = "BKMGTPEZY"

func fileSizeFormat(_ Context, input Value, args Args) (Value, error) {
	binary := false
	if err := args.Bind("binary?", &binary); err != nil {
		return nil, err
	}
	size, err := py.ToFloat(input)
	base, letters, suffix := 1000.0, "kMGTPEZY", "B"
	if binary {
		base, letters, suffix = 1024, unitLetters[1:], "iB"
	}
	switch {
	case err != nil:
		return nil, err
	case size == 1:
		return "1 Byte", nil
	case size < base:
		return fmt.Sprintf("%d Bytes", int(size)), nil
	}
	i, limit := 0, base*base
	for ; i < len(letters)-1 && size >= limit; i++ {
		limit *= base
	}
	return fmt.Sprintf("%.1f %c%s", base*size/limit, letters[i], suffix), nil
}

func humanReadable(_ Context, input Value, args Args) (Value, error) {
	bits, unit := false, ""
	if err := args.Bind("isbits?", &bits, "unit?", &unit); err != nil {
		return nil, err
	}
	size, ok := py.AsFloat(input)
	if !ok {
		return nil, py.TypeErrorf("human_readable() failed on bad input: %s is not a number", value.Repr(input))
	}
	rank := 0
	if unit != "" {
		rank = max(0, strings.IndexByte(unitLetters, strings.ToUpper(unit)[0]))
	}
	for unit == "" && rank < len(unitLetters)-1 && size >= math.Ldexp(1, 10*(rank+1)) {
		rank++
	}
	name := "Bytes"
	if bits {
		name = "bits"
	}
	if rank > 0 {
		name = unitLetters[rank:rank+1] + name[:1]
	}
	return fmt.Sprintf("%.2f %s", math.Ldexp(size, -10*rank), name), nil
}

var sizePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\s*)(\d*\.?\d*)\s*([A-Za-z]*)\s*`) })

func humanToBytes(c Context, input Value, args Args) (Value, error) {
	bits, defaultUnit := false, ""
	text, err := bindAsText(input, args, "default_unit?", &defaultUnit, "isbits?", &bits)
	if err != nil {
		return nil, err
	}
	parts := sizePattern().FindStringSubmatch(text)
	number, err := strconv.ParseFloat(parts[2], 64)
	strict := c.Settings().Dialect.StrictSizeUnits
	rank, known := unitRank(cmp.Or(parts[3], defaultUnit, "B"), bits, strict)
	if err != nil || !known || strict && (parts[1] != "" || parts[0] != text) {
		return nil, fmt.Errorf("human_to_bytes() can't interpret following string: %s", text)
	}
	return py.ToInt(math.RoundToEven(math.Ldexp(number, 10*rank)))
}

func unitRank(unit string, bits, strict bool) (rank int, known bool) {
	rank = strings.IndexByte(unitLetters, strings.ToUpper(unit)[0])
	if rank < 0 || len(unit) == 1 {
		return rank, rank >= 0
	}
	word, letter := "byte", byte('B')
	if bits {
		word, letter = "bit", 'b'
	}
	if !strict {
		return rank, strings.Contains(strings.ToLower(unit), word) || unit[1] == letter
	}
	prefix := []string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"}[rank]
	return rank, strings.EqualFold(unit, prefix+word) || rank > 0 && unit == unitLetters[rank:rank+1]+string(letter)
}
