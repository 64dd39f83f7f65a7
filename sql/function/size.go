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

// CheckLength refuses a value that is longer than any may be.
func CheckLength(bytes int) error {
	if bytes > MaxValueBytes {
		return ErrTooLarge
	}
	return nil
}

// CheckSize is asked just before a function allocates a value that may be far larger than its arguments.
func CheckSize(bytes int) error {
	if err := CheckLength(bytes); err != nil {
		return err
	}
	return memory.ClaimHeap(bytes)
}

// CheckCount is asked just before a function lists so many values, each of which takes far more memory than its text.
func CheckCount(values int) error { return memory.ClaimHeap(values * ValueSize) }

// ValueSize is the memory of a types.Value, less its bytes.
const ValueSize = int(unsafe.Sizeof(types.Value{}))
