package filters

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyrandom"
	"goplay/templating/internal/py"
)

func random(c Context, input Value, args Args) (Value, error) {
	var start, step, seed Value
	if err := args.Bind("start?", &start, "step?", &step, "seed?", &seed); err != nil {
		return nil, err
	}
	source, err := randomSource(c, seed)
	if err != nil {
		return nil, err
	}
	if end, ok := py.AsBig(input); ok {
		return randomInRange(source, start, end, step)
	}
	if !py.IsIterable(input) {
		return nil, errors.New("random can only be used on sequences and integers")
	}
	if value.Truthy(start) || value.Truthy(step) {
		return nil, errors.New("start and step can only be used with integer values")
	}
	size, err := py.Len(input)
	if err != nil || size == 0 {
		return nil, cmp.Or(err, py.Errorf("IndexError", "Cannot choose from an empty sequence"))
	}
	return py.GetItem(input, source.Below(size))
}

func randomInRange(source *pyrandom.Random, from Value, end *big.Int, by Value) (Value, error) {
	start, step := new(big.Int), big.NewInt(1)
	for target, given := range map[*big.Int]Value{start: from, step: by} {
		if n, ok := py.AsBig(given); value.Truthy(given) && !ok {
			return nil, py.TypeErrorf("'%s' object cannot be interpreted as an integer", value.TypeName(given))
		} else if value.Truthy(given) {
			target.Set(n)
		}
	}
	count := new(big.Int).Sub(end, start)
	count.Add(count, step).Sub(count, big.NewInt(int64(step.Sign()))).Quo(count, step)
	if count.Sign() <= 0 {
		return nil, py.ValueErrorf("empty range in randrange(%d, %d)", start, end)
	}
	pick := source.BigBelow(count)
	return py.FromBig(pick.Add(start, pick.Mul(pick, step))), nil
}

func shuffle(c Context, input Value, args Args) (Value, error) {
	var seed Value
	if err := args.Bind("seed?", &seed); err != nil || !py.IsIterable(input) {
		return input, err
	}
	items, err := py.Iterate(input)
	items = slices.Clone(items)
	if !value.Truthy(seed) {
		seed = nil
	}
	// As in Ansible, a seed of an unusable type leaves the order alone.
	if source, unusable := randomSource(c, seed); unusable == nil {
		source.Shuffle(items)
	}
	return value.NewList(items...), err
}

func randomMAC(c Context, input Value, args Args) (Value, error) {
	var seed Value
	if err := args.Bind("seed?", &seed); err != nil {
		return nil, err
	}
	prefix, isText := value.AsString(input)
	if !isText {
		return nil, fmt.Errorf("Invalid value type (%s) for random_mac (%s)", pyType(input), value.Str(input))
	}
	prefix = strings.ToLower(prefix)
	octets := strings.Split(prefix, ":")
	if len(octets) > 5 {
		return nil, fmt.Errorf("Invalid value (%s) for random_mac: 5 colon(:) separated items max", prefix)
	}
	for _, octet := range octets {
		if _, err := hex.DecodeString(octet); err != nil || len(octet) != 2 {
			return nil, fmt.Errorf("Invalid value (%s) for random_mac: %s not hexa byte", prefix, octet)
		}
	}
	source, err := randomSource(c, seed)
	if err != nil {
		return nil, err
	}
	const least, limit = 1 << 36, 1 << 40 // ten hexadecimal digits
	for digits := strconv.FormatInt(int64(least+source.Below(limit-least)), 16); len(octets) < 6; digits = digits[2:] {
		octets = append(octets, digits[:2])
	}
	return strings.Join(octets, ":"), nil
}

func randomSource(c Context, seed Value) (*pyrandom.Random, error) {
	if seed == nil {
		c.NoteChance()
	}
	return pyrandom.New(seed)
}
