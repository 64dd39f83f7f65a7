package kernel

// Prefetch asks the processor to load table[hash>>shift] for each hash.
func Prefetch(table []uint64, hashes []uint64, shift uint) { fastest.prefetch(table, hashes, shift) }

// prefetchGo has only real loads, but they do not depend on each other, so their misses overlap.
func prefetchGo(table, hashes []uint64, shift uint) {
	var loaded uint64
	for _, hash := range hashes {
		loaded |= table[hash>>shift]
	}
	use(loaded)
}

//go:noinline
func use(uint64) {}
