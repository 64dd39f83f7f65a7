package memory

import (
	"unsafe"

	"github.com/shoaldb/shoal/sql/invariants"
)

// Make returns n elements, charged to a, whose contents are undefined.
// T must hold no pointers.
func Make[T any](a *Account, n int) []T { return allocate[T](a, n, n) }

// allocate returns n elements, of which the caller cannot do without the first needed.
func allocate[T any](a *Account, needed, n int) []T {
	var element T
	size := int(unsafe.Sizeof(element))
	refuseOn(a.admit(needed*size, n*size))
	if a == nil || n*size < minSlab {
		a.Charge(int64(n * size))
		// Words keep byte slices aligned for whatever they are later viewed as.
		words := make([]uint64, (n*size+7)/8)
		if invariants.Enabled {
			a.trackSmall(bytesOf(words))
		}
		return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(words))), n)
	}
	slab := a.budget.pool.get(n*size, a.budget.limit.Load()-a.budget.Used())
	base := unsafe.Pointer(unsafe.SliceData(slab))
	a.Charge(int64(len(slab)))
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.slabs == nil {
		a.slabs = map[unsafe.Pointer][]byte{}
	}
	a.slabs[base] = slab
	return unsafe.Slice((*T)(base), len(slab)/size)[:n]
}

// Zeroed is Make with every element zero.
func Zeroed[T any](a *Account, n int) []T {
	s := Make[T](a, n)
	clear(s)
	return s
}

// Free gives back a slice from Make, which may have been resliced only at its end.
func Free[T any](a *Account, s []T) {
	if a == nil || cap(s) == 0 {
		return
	}
	var element T
	base := unsafe.Pointer(unsafe.SliceData(s))
	a.mu.Lock()
	slab, pooled := a.slabs[base]
	delete(a.slabs, base)
	a.mu.Unlock()
	if !pooled {
		if invariants.Enabled {
			a.freeSmall(base)
		}
		a.Charge(-int64(cap(s)) * int64(unsafe.Sizeof(element)))
		return
	}
	a.Charge(-int64(len(slab)))
	a.budget.pool.put(slab)
}

// Resize returns s with length n, moving it if need be. Added elements are undefined.
func Resize[T any](a *Account, s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return grow(a, s, n)
}

func grow[T any](a *Account, s []T, n int) []T {
	room := 2 * cap(s)
	if a == nil {
		var element T
		room = nextHeapSize(cap(s), int(unsafe.Sizeof(element)))
	}
	larger := allocate[T](a, n, max(n, room))[:n]
	copy(larger, s)
	Free(a, s)
	return larger
}

// ResizeZeroed is Resize with added elements zero.
func ResizeZeroed[T any](a *Account, s []T, n int) []T {
	before := min(len(s), n)
	s = Resize(a, s, n)
	clear(s[before:])
	return s
}
