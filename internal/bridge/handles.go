package bridge

import (
	"sync"

	"goplay/internal/base/value"
)

// handles numbers the objects that stay in goplay while Python uses them. A fork also uses those that it inherits.
type handles struct {
	mutex   sync.Mutex
	last    int
	objects map[int]value.Value
	owned   map[*worker]map[int]bool
}

func (h *handles) add(owner *worker, object value.Value) int {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.objects == nil {
		h.objects, h.owned = map[int]value.Value{}, map[*worker]map[int]bool{}
	}
	if h.owned[owner] == nil {
		h.owned[owner] = map[int]bool{}
	}
	h.last++
	h.objects[h.last], h.owned[owner][h.last] = object, true
	return h.last
}

// get gives nil for one that has been released.
func (h *handles) get(number int) value.Value {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.objects[number]
}

func (h *handles) release(owner *worker, numbers []value.Value) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, number := range numbers {
		delete(h.objects, number.(int))
		delete(h.owned[owner], number.(int))
	}
}

func (h *handles) releaseAll(owner *worker) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for number := range h.owned[owner] {
		delete(h.objects, number)
	}
	delete(h.owned, owner)
}
