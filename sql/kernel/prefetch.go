package kernel

// Prefetch asks the processor to load table[hash>>shift] for each hash.
func Prefetch(table []uint64, hashes []uint64, shift uint) {
	var touched uint64
	for _, hash := range hashes {
		touched |= table[hash>>shift]
	}
	keep(touched)
}

//go:noinline
func keep(uint64) {}
