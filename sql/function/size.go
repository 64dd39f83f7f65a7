package function

import (
	"unsafe"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

// MaxValueBytes is the size of PostgreSQL's largest string.
const MaxValueBytes = 1<<30 - 5

// ErrTooLarge refuses a value of more than MaxValueBytes.
var ErrTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested length too large")

// CheckSize is asked before a function makes a value that may be far larger than its arguments.
func CheckSize(bytes int) error {
	if bytes > MaxValueBytes {
		return ErrTooLarge
	}
	return memory.RequireHeap(bytes)
}

// CheckCount is asked before a function lists so many values, each of which takes far more memory than its text.
func CheckCount(values int) error {
	return memory.RequireHeap(values * int(unsafe.Sizeof(types.Value{})))
}
