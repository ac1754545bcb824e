// Package pyrandom is Python's random module. With a seed it gives Python's very numbers.
package pyrandom

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"

	"goplay/internal/base/value"
)

// Random is a source of numbers.
type Random struct{ next func() uint32 }

// New is random.Random(seed). Without a seed (nil) it is the system's generator, which is fit for secrets.
func New(seed value.Value) (*Random, error) {
	if text, ok := value.AsString(seed); ok {
		seed = value.Bytes(text)
	}
	key := new(big.Int)
	switch seed := seed.(type) {
	case nil:
		return System(), nil
	case value.Bytes:
		digest := sha512.Sum512([]byte(seed))
		key.SetBytes(append([]byte(seed), digest[:]...))
	case bool:
		if seed {
			key.SetInt64(1)
		}
	case int:
		key.Abs(big.NewInt(int64(seed)))
	case *big.Int:
		key.Abs(seed)
	case float64:
		key.SetUint64(uint64(floatHash(seed))) // Python reads the hash as unsigned
	default:
		return nil, fmt.Errorf("The only supported seed types are: None,\nint, float, str, bytes, and bytearray.")
	}
	return &Random{newTwister(key).next}, nil
}

// floatHash is Python's hash of a finite float: its value modulo 2^61-1.
func floatHash(f float64) int64 {
	modulus := big.NewInt(1<<61 - 1)
	ratio := new(big.Rat).SetFloat64(math.Abs(f))
	if ratio == nil {
		return 0
	}
	hash := new(big.Int).ModInverse(ratio.Denom(), modulus)
	hash.Mod(hash.Mul(hash, ratio.Num()), modulus)
	if f == -1 {
		return -2
	} else if f < 0 {
		return -hash.Int64()
	}
	return hash.Int64()
}

// BigBelow returns a number from 0 up to, but not including, a positive limit.
func (r *Random) BigBelow(limit *big.Int) *big.Int {
	for {
		n := new(big.Int)
		for done := 0; done < limit.BitLen(); done += 32 {
			word := big.NewInt(int64(r.next() >> max(0, 32-(limit.BitLen()-done))))
			n.Or(n, word.Lsh(word, uint(done)))
		}
		if n.Cmp(limit) < 0 {
			return n
		}
	}
}

// Below is BigBelow for an int.
func (r *Random) Below(limit int) int { return int(r.BigBelow(big.NewInt(int64(limit))).Int64()) }

// Shuffle reorders items in place.
func (r *Random) Shuffle(items []value.Value) {
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// Text picks length characters from alphabet.
func (r *Random) Text(alphabet string, length int) string {
	choices, picked := []rune(alphabet), make([]rune, length)
	for i := range picked {
		picked[i] = choices[r.Below(len(choices))]
	}
	return string(picked)
}

// System is random.SystemRandom().
func System() *Random {
	return &Random{func() uint32 {
		var word [4]byte
		_, _ = rand.Read(word[:]) // documented never to fail
		return binary.LittleEndian.Uint32(word[:])
	}}
}
