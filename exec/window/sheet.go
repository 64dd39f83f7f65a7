package window

import (
	"iter"
	"math"
	"slices"

	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/memory"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// sheet is some whole partitions in sorted order. It belongs to one worker.
type sheet struct {
	*window
	account *memory.Account
	rows    *vector.Batch
	// A group is a run of peers. These list the first row of each group and the
	// first group of each partition, and end with the total.
	groupStarts, partitionStarts []int32
	groupOf                      []int32
}

// span is the rows, or groups, in [from, to).
type span struct{ from, to int32 }

func (s span) len() int32 { return max(s.to-s.from, 0) }

func (w *window) newSheet(rows *spill.Buffer, account *memory.Account) (*sheet, error) {
	// Rows are numbered in 32 bits, and lag picks among twice as many values.
	const maxRows, sortBytesPerRow = math.MaxInt32 / 2, 36
	n, size := rows.Extent()
	if n > maxRows {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "a window partition cannot have more than %d rows", maxRows)
	}
	if err := account.Require(size + int64(n)*sortBytesPerRow); err != nil {
		return nil, err
	}
	table := vector.NewTable(plan.Types(w.input), account)
	if err := rows.Drain(func(b *vector.Batch) error { table.Append(b); return nil }); err != nil {
		return nil, err
	}
	if keys := slices.Concat(w.partition, w.order); len(keys) > 0 {
		order := sort.Order(keys, table.Batch(), account)
		for i, unsorted := range table.Columns {
			table.Columns[i] = vector.NewBuilder(unsorted.Type(), account)
			table.Columns[i].AppendRows(unsorted.Vector(), order)
			unsorted.Free()
		}
		memory.Free(account, order)
	}
	s := &sheet{window: w, account: account, rows: table.Batch()}
	s.findGroups()
	return s, s.check()
}

// check fails if the query has been stopped or has run out of memory.
func (s *sheet) check() error {
	if err := s.task.Err(); err != nil {
		return err
	}
	return s.account.Require(0)
}

func (s *sheet) findGroups() {
	samePartition, samePeers := s.likePrevious(s.partition), s.likePrevious(s.order)
	defer memory.Free(s.account, samePartition)
	defer memory.Free(s.account, samePeers)
	vector.AndMarks(samePeers, samePartition)
	n := s.rows.Len
	s.groupOf = memory.Make[int32](s.account, n)
	s.groupStarts = memory.Make[int32](s.account, n+1-vector.CountMarks(samePeers))[:0]
	s.partitionStarts = memory.Make[int32](s.account, n+1-vector.CountMarks(samePartition))[:0]
	for row := range n {
		if !samePartition[row] {
			s.partitionStarts = append(s.partitionStarts, int32(len(s.groupStarts)))
		}
		if !samePeers[row] {
			s.groupStarts = append(s.groupStarts, int32(row))
		}
		s.groupOf[row] = int32(len(s.groupStarts) - 1)
	}
	s.partitionStarts = append(s.partitionStarts, int32(len(s.groupStarts)))
	s.groupStarts = append(s.groupStarts, int32(n))
}

// likePrevious marks the rows that equal the one before them in the keys.
func (s *sheet) likePrevious(keys []sort.Key) []bool {
	n := s.rows.Len
	same := memory.Make[bool](s.account, n)
	vector.SetMarks(same)
	same[0] = false
	for _, key := range keys {
		for from := 1; from < n; from += vector.BatchSize {
			to, v := min(from+vector.BatchSize, n), s.rows.Columns[key.Position]
			these, previous, rows := v.Slice(from, to), v.Slice(from-1, to-1), vector.AllRows(to-from)
			vector.Match(&these, rows, &previous, rows, same[from:to])
		}
	}
	return same
}

// partitions yields the rows and the groups of each partition.
func (s *sheet) partitions() iter.Seq2[span, span] {
	return func(yield func(rows, groups span) bool) {
		for i, end := range s.partitionStarts[1:] {
			first := s.partitionStarts[i]
			if !yield(span{s.groupStarts[first], s.groupStarts[end]}, span{first, end}) {
				return
			}
		}
	}
}

func (s *sheet) peersOf(row int32) span {
	group := s.groupOf[row]
	return span{s.groupStarts[group], s.groupStarts[group+1]}
}

func (s *sheet) eachBatch(use func(from int, b *vector.Batch) error) error {
	var slicer vector.BatchPicker
	for from := 0; from < s.rows.Len; from += vector.BatchSize {
		if err := s.task.Err(); err != nil {
			return err
		}
		if err := use(from, slicer.Slice(s.rows.Columns, from, min(from+vector.BatchSize, s.rows.Len))); err != nil {
			return err
		}
	}
	return nil
}

func typesOf(exprs []*expr.Expr) []types.Type {
	list := make([]types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}

// evaluate computes exprs for every row.
func (s *sheet) evaluate(exprs ...*expr.Expr) (*vector.Table, error) {
	table, program := vector.NewTable(typesOf(exprs), s.account), expr.Compile(s.task.Env, exprs, s.input)
	return table, s.eachBatch(func(_ int, b *vector.Batch) error {
		values, err := program.Eval(b)
		if err == nil {
			table.Append(&vector.Batch{Len: b.Len, Columns: values})
		}
		return err
	})
}
