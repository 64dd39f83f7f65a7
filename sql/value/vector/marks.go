package vector

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/shoaldb/shoal/sql/value/kernel"
)

// FalseRows returns, in scratch, the rows at which marks is false.
func FalseRows(marks []bool, scratch []int32) []int32 {
	return kernel.Rows(marks, false, Sized(scratch, len(marks)))
}

// Truth returns which rows of a boolean are true and not null, using scratch if it has nulls.
func Truth(v *Vector, scratch *[]bool) []bool {
	values := Values[bool](v)
	if v.Nulls == nil {
		return values
	}
	*scratch = append((*scratch)[:0], values[:v.Len]...)
	kernel.AndNot(*scratch, v.Nulls)
	return *scratch
}

// AndMarks clears the marks of dst that are not set in src.
func AndMarks(dst, src []bool) { kernel.And(dst, src) }

// OrMarks sets the marks of dst that are set in src.
func OrMarks(dst, src []bool) { kernel.Or(dst, src) }

// ClearMarks clears the marks of dst that are set in src.
func ClearMarks(dst, src []bool) { kernel.AndNot(dst, src) }

// CountMarks returns how many marks are set.
func CountMarks(marks []bool) int { return bytes.Count(bytesOf(marks), []byte{1}) }

func bytesOf(marks []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(marks))), len(marks))
}

// SetMarks sets every mark.
func SetMarks(marks []bool) {
	if len(marks) > 0 {
		marks[0] = true
	}
	for n := 1; n < len(marks); n *= 2 {
		copy(marks[n:], marks[:n])
	}
}

// Clamp is min(x, limit) without a branch. The compiler keeps min's branch when the result is an index.
func Clamp(x, limit uint64) uint64 {
	excess, below := bits.Sub64(x, limit, 0)
	return limit + excess&-below
}
