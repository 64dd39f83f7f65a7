package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Checked returns out as an edge that enforces the contract of LocalSink on both its ends. An invariants
// build puts one after every operator. The consumer is lent a copy of each batch, which is compared
// with the original afterwards and then poisoned: whatever it has kept of it is garbage at once.
func Checked(producer string, columns []types.Type, out Sink) Sink {
	return func(w *Worker) LocalSink { return &checker{producer: producer, columns: columns, next: out(w)} }
}

type checker struct {
	producer string
	columns  []types.Type
	next     LocalSink
	// taken is set during a call, and for good by Close.
	taken atomic.Bool
}

func (c *checker) take() error {
	if c.taken.Swap(true) {
		return sqlerr.Internal("%s uses a local sink that is closed, or that another worker is using", c.producer)
	}
	return nil
}

func (c *checker) Close() error {
	if err := c.take(); err != nil {
		return err
	}
	return c.next.Close()
}

func (c *checker) Push(b *vector.Batch) error {
	if err := c.take(); err != nil {
		return err
	}
	defer c.taken.Store(false)
	if err := checkBatch(b, c.columns); err != nil {
		return sqlerr.Internal("%s pushes a batch that %v", c.producer, err)
	}
	vectors := make([]vector.Vector, len(b.Columns))
	lent := &vector.Batch{Len: b.Len}
	for i, column := range b.Columns {
		vectors[i] = copyOf(column)
		lent.Columns = append(lent.Columns, new(vectors[i]))
	}
	err := c.next.Push(lent)
	if lent.Len != b.Len || !slices.EqualFunc(lent.Columns, b.Columns, identical) {
		return sqlerr.Internal("a batch of %s was modified by its borrower", c.producer)
	}
	for i := range vectors {
		poison(&vectors[i])
		*lent.Columns[i] = vector.Vector{Len: -1}
	}
	clear(lent.Columns)
	return err
}

func checkBatch(b *vector.Batch, columns []types.Type) error {
	if b.Len < 1 || b.Len > vector.BatchSize {
		return fmt.Errorf("has %d rows", b.Len)
	}
	if len(b.Columns) != len(columns) {
		return fmt.Errorf("has %d columns, not %d", len(b.Columns), len(columns))
	}
	for i, v := range b.Columns {
		if err := checkVector(v, columns[i], b.Len); err != nil {
			return fmt.Errorf("in column %d %w", i+1, err)
		}
	}
	return nil
}

func checkVector(v *vector.Vector, t types.Type, rows int) error {
	isText := func(t types.Type) bool { return t.Element().Category() == types.CategoryString }
	switch {
	case v.Type.Array != t.Array || v.Type.Kind != t.Kind && (!isText(v.Type) || !isText(t)):
		return fmt.Errorf("has %v, not %v", v.Type, t)
	case v.Layout != t.Layout() && !v.IsScaled():
		return errors.New("has the wrong layout")
	case v.Len != rows:
		return fmt.Errorf("has %d of its %d rows", v.Len, rows)
	case v.Nulls != nil && len(v.Nulls) < rows, v.Shown != nil && len(v.Shown) < rows, len(v.Data) < rows*v.Layout.Width(),
		v.Layout == types.LayoutBytes && v.Codes == nil && len(v.Offsets) <= rows, v.Codes != nil && len(v.Codes) < rows:
		return errors.New("has a buffer that is too short")
	case v.Codes != nil && slices.ContainsFunc(v.Codes[:rows], func(code int32) bool { return code < 0 || int(code) >= len(v.Offsets)-1 }):
		return errors.New("has a code without an entry")
	}
	for row := 1; v.Constant && row < rows; row++ {
		if v.IsNull(row) != v.IsNull(0) || !v.IsNull(0) && t.Ordered() && vector.CompareRows(v, row, v, 0) != 0 {
			return errors.New("is not the constant that it claims to be")
		}
	}
	return nil
}

// largestCopy leaves a large dictionary shared, since every batch of a join may refer to the same one.
const largestCopy = 1 << 17

func copyOf(v *vector.Vector) vector.Vector {
	c := *v
	c.Nulls, c.Shown, c.Codes = copyBuffer(v.Nulls), copyBuffer(v.Shown), copyBuffer(v.Codes)
	c.Data, c.Offsets = copyBuffer(v.Data), copyBuffer(v.Offsets)
	return c
}

// copyBuffer keeps some of the spare capacity, which kernels may read.
func copyBuffer[T any](s []T) []T {
	const spare = 64
	if s == nil || len(s) > largestCopy {
		return s
	}
	c := memory.Make[T](nil, min(cap(s), len(s)+spare))[:len(s)]
	copy(c, s)
	return c
}

func poison(v *vector.Vector) {
	poisonBuffer(v.Nulls)
	poisonBuffer(v.Shown)
	poisonBuffer(v.Codes)
	poisonBuffer(v.Data)
	poisonBuffer(v.Offsets)
}

func poisonBuffer[T any](s []T) {
	if len(s) <= largestCopy {
		memory.Poison(s)
	}
}

func identical(a, b *vector.Vector) bool {
	return a != nil && a.Type == b.Type && a.Layout == b.Layout && a.Len == b.Len && a.Constant == b.Constant &&
		a.Dictionary == b.Dictionary && a.Scale == b.Scale && slices.Equal(a.Nulls, b.Nulls) && bytes.Equal(a.Shown, b.Shown) &&
		slices.Equal(a.Codes, b.Codes) && bytes.Equal(a.Data, b.Data) && sameOffsets(a.Offsets, b.Offsets)
}

func sameOffsets(a, b []int64) bool {
	return len(a) == len(b) && (len(a) > largestCopy || slices.Equal(a, b))
}
