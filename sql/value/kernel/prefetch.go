package kernel

// Prefetch brings table[hash>>shift] into the cache for each hash. The loads do not depend on each other,
// so their misses overlap. A prefetch instruction would not do: in a run so long, processors drop most of them.
func Prefetch(table, hashes []uint64, shift uint) {
	var loaded uint64
	for _, hash := range hashes {
		loaded |= table[hash>>(shift&63)]
	}
	use(loaded)
}

//go:noinline
func use(uint64) {}
