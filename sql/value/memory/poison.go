package memory

import (
	"bytes"
	"fmt"
	"unsafe"
)

// What follows runs only in an invariants build. Neither the race detector nor the collector can see
// a slice that is used after it was freed, so there its bytes are overwritten and wrong answers show at once.

// poison makes a huge negative integer or float, and text that is not UTF-8.
const poison = 0xDB

// Poison overwrites memory that nobody may read any more.
func Poison[T any](s []T) {
	data := bytesOf(s)
	if len(data) == 0 {
		return
	}
	data[0] = poison
	for done := 1; done < len(data); done *= 2 {
		copy(data[done:], data[:done])
	}
}

func bytesOf[T any](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

// checkUntouched is for an idle slab that is about to be used again.
func checkUntouched(slab []byte) {
	if bytes.Count(slab, []byte{poison}) != len(slab) {
		panic(fmt.Sprintf("memory: a slab of %d bytes was written after it was freed", len(slab)))
	}
}

// trackSmall remembers a slice in the Go heap, so that it can be poisoned as a slab is.
func (a *Account) trackSmall(data []byte) {
	if a == nil || len(data) == 0 {
		return
	}
	Poison(data)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.small == nil {
		a.small = map[unsafe.Pointer][]byte{}
	}
	a.small[unsafe.Pointer(&data[0])] = data
}

func (a *Account) freeSmall(base unsafe.Pointer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	data, held := a.small[base]
	if !held {
		panic("memory: " + a.name + " frees a slice that it does not hold")
	}
	delete(a.small, base)
	Poison(data)
}

func (a *Account) freeAllSmall() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, data := range a.small {
		Poison(data)
	}
	a.small = nil
}
