package window

import (
	"slices"

	"github.com/shoaldb/shoal/exec/aggregate"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// topSink is a worker's local sink if only the leading rows of each partition are wanted. It keeps those that it has
// seen, and drops a row that comes after the last of them. If that is too many to keep, it passes all on from then.
type topSink struct {
	*window
	next    pipeline.Push
	account *memory.Account // nil once it has given up
	groups  *aggregate.Groups
	// kept has the input's columns, and then each row's group.
	kept *vector.Table
	// cutoffs has for each group the last of its kept rows that is wanted, or -1 while it has too few.
	cutoffs []int32
	trimAt  int

	keys []*vector.Vector
	rows []int32
}

// What a topSink keeps after trimming, at most. It holds twice that before.
const (
	mostKeptRows  = 16 * vector.BatchSize
	mostKeptBytes = 2 << 20
)

func (w *window) newTopSink(next pipeline.Push) *topSink {
	s := &topSink{window: w, next: next, account: w.task.Account.Child("the leading rows of partitions", 0), trimAt: vector.BatchSize}
	s.groups, s.kept = aggregate.NewGroups(plan.Types(w.node.Partition), s.account), s.newTable()
	return s
}

func (s *topSink) newTable() *vector.Table {
	return vector.NewTable(append(plan.Types(s.input), types.Int4), s.account)
}

func (s *topSink) Push(b *vector.Batch) error {
	if s.account == nil {
		return s.next(b)
	}
	s.keys, s.rows = s.keys[:0], s.rows[:0]
	for _, key := range s.partition {
		s.keys = append(s.keys, b.Columns[key.Position])
	}
	groups, kept := s.groups.Find(s.keys, b.Len), s.kept.Batch()
	for len(s.cutoffs) < s.groups.Len() {
		s.cutoffs = append(s.cutoffs, -1)
	}
	for row, group := range groups {
		if cutoff := s.cutoffs[group]; cutoff < 0 || sort.Compare(s.order, b, row, kept, int(cutoff)) < vector.Bit(s.node.Ties) {
			s.rows = append(s.rows, int32(row))
		}
	}
	s.kept.AppendRows(append(slices.Clip(b.Columns), vector.Of(types.Int4, groups)), s.rows)
	if s.kept.Len < s.trimAt && s.kept.Size() < 2*mostKeptBytes {
		return nil
	}
	if err := s.trim(); err != nil {
		return err
	}
	if s.kept.Len > mostKeptRows || s.kept.Size() > mostKeptBytes {
		return s.Close()
	}
	return nil
}

// trim leaves just the leading rows of each group, and notes the cutoffs.
func (s *topSink) trim() error {
	all := s.kept.Batch()
	order, err := sort.Order(s.task.Env.Context, append([]sort.Key{{Position: len(s.input)}}, s.order...), all, s.account)
	if err != nil {
		return err
	}
	defer memory.Free(s.account, order)
	groups, leading := vector.Values[int32](all.Columns[len(s.input)]), order[:0]
	group, taken := int32(-1), int64(0)
	for _, row := range order {
		if groups[row] != group {
			group, taken = groups[row], 0
		}
		if taken < s.node.Top || s.node.Ties && sort.Compare(s.order, all, int(row), all, int(leading[len(leading)-1])) == 0 {
			leading, taken = append(leading, row), taken+1
		}
		if taken >= s.node.Top {
			s.cutoffs[group] = int32(len(leading) - 1)
		}
	}
	trimmed := s.newTable()
	trimmed.AppendRows(all.Columns, leading)
	s.kept.Free()
	s.kept, s.trimAt = trimmed, max(2*trimmed.Len, vector.BatchSize)
	return nil
}

// Close passes on what is kept.
func (s *topSink) Close() error {
	if s.account == nil {
		return nil
	}
	var slicer pipeline.Slicer
	err := slicer.Push(s.next, &vector.Batch{Len: s.kept.Len, Columns: s.kept.Batch().Columns[:len(s.input)]})
	s.account.Close()
	s.account = nil
	return err
}
