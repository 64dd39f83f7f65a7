package main

import "runtime/debug"

const minMemoryLimit = 64 << 20

// ballast is never touched, so it takes no memory. It keeps the collector from running
// hundreds of times a second, as it would on the few megabytes of an idle node's heap.
var ballast []byte //nolint:unused // it only has to exist

// heapShare is what Go's heap has of a process's memory without borrowing.
func heapShare(process int64) int64 { return process / 4 }

// codeShare is set aside for the program's own code, of which twice as much may come to be resident.
func codeShare(process int64) int64 { return min(process/8, 24<<20) }

// limitMemory divides a process's memory, and returns the share of queries and caches.
// Their large buffers are outside Go's heap, which has the rest.
func limitMemory(process int64) int64 {
	heap := heapShare(process)
	debug.SetMemoryLimit(heap)
	ballast = make([]byte, min(heap/16, 64<<20))
	return process - heap - codeShare(process)
}
