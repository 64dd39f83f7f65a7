package memory

import (
	"runtime/debug"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// alwaysGranted is a size that no process is too small for.
const alwaysGranted = 16 << 20

// RequireHeap fails with 53200 if so many bytes are more than the process allows its whole Go heap.
func RequireHeap(bytes int) error {
	if bytes <= alwaysGranted {
		return nil
	}
	return requireWithin(debug.SetMemoryLimit(-1), bytes) // which only reads the limit
}

func requireWithin(limit int64, bytes int) error {
	if int64(bytes) <= limit {
		return nil
	}
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory").
		WithDetail("%d bytes are needed at once, and this node has %d for such things.", bytes, limit).
		WithHint("Work on smaller values, or raise --memory-limit.")
}

// refuseHopeless ends the statement, through sqlerr.Recover, if one slice is larger than all the memory that it
// would come from. A batch of huge values can be, and the alternative is that the kernel ends the process.
//
// This is the one panic that is no bug. An error in its place would have to be tested after every append to a vector, in every inner loop.
func (a *Account) refuseHopeless(bytes int) {
	if bytes <= alwaysGranted {
		return
	}
	err := RequireHeap(bytes)
	if a != nil {
		err = requireWithin(a.budget.limit.Load(), bytes)
	}
	if err != nil {
		panic(err)
	}
}
