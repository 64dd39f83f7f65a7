package memory

import (
	"fmt"
	"syscall"
)

const (
	slabsAreOnHeap = false
	hugePage       = 2 << 20
)

func mapSlab(size int) []byte {
	slab, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		panic(fmt.Errorf("mapping %d bytes: %w", size, err))
	}
	if size >= hugePage {
		// Only advice: hash tables miss the TLB less where the kernel takes it.
		_ = syscall.Madvise(slab, syscall.MADV_HUGEPAGE)
	}
	return slab
}

func unmapSlab(slab []byte) {
	if err := syscall.Munmap(slab); err != nil {
		panic(fmt.Errorf("unmapping %d bytes: %w", len(slab), err))
	}
}
