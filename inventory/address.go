package inventory

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var rangeForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\[([a-z]:[a-z]|[0-9a-f]+:[0-9a-f]+)(:\d+)?\]`)
})

// SplitPort separates "host:22" or "[::1]:22". Anything that isn't an address with a port is a name, with port 0.
func SplitPort(text string) (host string, port int) {
	host, port, _ = parseAddress(text, false)
	return host, port
}

// parseAddress reads a host name or an IP address with an optional port. If text is none, it is returned whole.
func parseAddress(text string, withRanges bool) (host string, port int, ok bool) {
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 {
		return text, 0, isAddress(text, withRanges)
	}
	if number, err := strconv.ParseUint(text[colon+1:], 10, 31); err == nil {
		host = text[:colon]
		if inner, bracketed := strings.CutPrefix(host, "["); bracketed && strings.HasSuffix(inner, "]") {
			if inner = inner[:len(inner)-1]; isAddress(inner, withRanges) {
				return inner, int(number), true
			}
		}
		if isAddress(host, withRanges) && !strings.Contains(withoutRanges(host), ":") {
			return host, int(number), true
		}
	}
	return text, 0, isAddress(text, withRanges)
}

func withoutRanges(text string) string {
	if !strings.Contains(text, "[") {
		return text
	}
	return rangeForm().ReplaceAllString(text, "0")
}

func isAddress(text string, withRanges bool) bool {
	if withRanges {
		text = withoutRanges(text)
	}
	if strings.Contains(text, ":") {
		address, err := netip.ParseAddr(text)
		return err == nil && address.Zone() == ""
	}
	for label := range strings.SplitSeq(text, ".") {
		if label == "" || label[0] == '-' || strings.ContainsAny(label[len(label)-1:], "-_") ||
			strings.ContainsFunc(label, func(r rune) bool { return r != '-' && !isWordRune(r) }) {
			return false
		}
	}
	return true
}

// expandRanges gives the names of a pattern such as db[01:10:2]-[a:c].
func expandRanges(pattern string) ([]string, error) {
	names, rest := []string{""}, pattern
	for {
		before, after, found := strings.Cut(rest, "[")
		if !found {
			for i := range names {
				names[i] += rest
			}
			return names, nil
		}
		bounds, tail, closed := strings.Cut(after, "]")
		if !closed {
			return nil, errors.New("host range must end with ]")
		}
		items, err := expandRange(bounds, maxHosts/max(1, len(names)))
		if errors.Is(err, errTooMany) || len(names)*len(items)*len(pattern) > maxHosts*maxNameBytes {
			return nil, fatalError{fmt.Errorf("the host range %.200s is too large: an inventory can hold at most %d hosts", pattern, maxHosts)}
		} else if err != nil {
			return nil, err
		}
		longer := make([]string, 0, len(names)*len(items))
		for _, name := range names {
			for _, item := range items {
				longer = append(longer, name+before+item)
			}
		}
		names, rest = longer, tail
	}
}

// maxNameBytes is the average length that the names of the largest range may have.
const maxNameBytes = 128

// notARange is a fault after which a host list takes the text as a plain name.
type notARange string

func (e notARange) Error() string { return string(e) }

var errTooMany = errors.New("too many hosts")

func expandRange(text string, limit int) ([]string, error) {
	bounds := strings.Split(text, ":")
	if len(bounds) == 2 {
		bounds = append(bounds, "1")
	}
	if len(bounds) != 3 {
		return nil, notARange("host range must be begin:end or begin:end:step")
	}
	first, last, format, err := rangeEnds(bounds[0], bounds[1])
	if err != nil {
		return nil, err
	}
	step, err := strconv.Atoi(bounds[2])
	if err != nil || step < 1 {
		return nil, fmt.Errorf("host range has the step %q, which is not a positive number", bounds[2])
	}
	if first > last {
		return nil, nil
	}
	if (last-first)/step >= limit {
		return nil, errTooMany
	}
	items := make([]string, (last-first)/step+1)
	for i := range items {
		items[i] = format(first + i*step)
	}
	return items, nil
}

func rangeEnds(begin, end string) (first, last int, format func(int) string, err error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if begin == "" {
		begin = "0"
	}
	if end == "" {
		return 0, 0, nil, notARange("host range must specify end value")
	}
	if first, last = strings.Index(letters, begin), strings.Index(letters, end); first >= 0 && last >= 0 {
		if first > last {
			err = notARange("host range must have begin <= end")
		}
		return first, last, func(i int) string { return letters[i : i+1] }, err
	}
	format = strconv.Itoa
	if len(begin) > 1 && begin[0] == '0' {
		if len(begin) != len(end) {
			return 0, 0, nil, notARange("host range must specify equal-length begin and end formats")
		}
		format = func(i int) string { return fmt.Sprintf("%0*d", len(begin), i) }
	}
	var ends [2]int
	for i, text := range [2]string{begin, end} {
		n, err := strconv.ParseUint(text, 10, 62)
		if errors.Is(err, strconv.ErrRange) {
			return 0, 0, nil, errTooMany
		} else if err != nil {
			return 0, 0, nil, fmt.Errorf("host range needs two numbers or two letters, and %q is neither", text)
		}
		ends[i] = int(n)
	}
	return ends[0], ends[1], format, nil
}
