package value

import (
	"math"
	"sync/atomic"
)

// Size counts the values in v as if it were written out, so one that v holds twice counts twice, and long text counts
// as several. Containers remember it, so call it only on a value that no longer changes.
func Size(v Value) int {
	const bytesPerValue = 32
	switch v := v.(type) {
	case Tuple:
		return sizeOfItems(v)
	case *List:
		return rememberedSize(&v.size, func() int { return sizeOfItems(v.Items) })
	case *Dict:
		if v != nil {
			return rememberedSize(&v.size, v.sizeOfEntries)
		}
	}
	text, _ := AsString(v)
	return 1 + len(text)/bytesPerValue
}

func rememberedSize(cache *atomic.Int32, count func() int) int {
	if cache.Load() == 0 {
		cache.Store(int32(min(count(), math.MaxInt32)))
	}
	return int(cache.Load())
}

func sizeOfItems(items []Value) int {
	size := 1
	for _, item := range items {
		size += Size(item)
	}
	return size
}

func (d *Dict) sizeOfEntries() int {
	size := 1
	for _, e := range d.entries {
		size += Size(e.value)
	}
	return size
}
