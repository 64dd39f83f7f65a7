//go:build !linux

package memory

// Other systems take slabs from the Go heap. They are pooled and counted all the same.
const slabsAreOnHeap = true

func mapSlab(size int) []byte { return make([]byte, size) }

func unmapSlab([]byte) {}
