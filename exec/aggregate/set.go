package aggregate

import (
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Set remembers rows, for a recursive UNION to tell which of each round's are new.
// It belongs to one worker.
type Set struct {
	task    *pipeline.Task
	spiller *spill.Spiller
	columns []types.Type
	// The rows are in groups until they outgrow memory, and then in stored.
	groups *Groups
	stored *spill.Partitions

	picker vector.BatchPicker
	rows   []int32
}

// NewSet returns an empty set of rows of some types.
func NewSet(task *pipeline.Task, spiller *spill.Spiller, columns []types.Type) *Set {
	return &Set{task: task, spiller: spiller, columns: columns, groups: NewGroups(columns, task.Account.Child("a recursive union", 0))}
}

// Add empties rows into the set, and returns those that were not in it, each once.
func (s *Set) Add(rows *spill.Buffer) (*spill.Buffer, error) {
	fresh, candidates := s.spiller.NewBuffer(s.columns), sync.OnceValue(s.newPartitions)
	err := rows.Drain(func(b *vector.Batch) error {
		if s.stored != nil {
			candidates().Add(b)
			return candidates().Relieve()
		}
		s.rows = s.groups.Fresh(b.Columns, b.Len, s.rows)
		if len(s.rows) > 0 {
			fresh.AppendRows(b.Columns, s.rows)
		}
		return s.relieve(fresh)
	})
	for i := 0; i < spill.Fanout && err == nil && s.stored != nil; i++ {
		err = candidates().Visit(i, func(rows *spill.Buffer) error { return s.addStored(rows, s.stored.Partition(i), fresh) })
	}
	return fresh, err
}

func (s *Set) newPartitions() *spill.Partitions {
	keys := make([]int, len(s.columns))
	for i := range keys {
		keys[i] = i
	}
	return s.spiller.NewPartitions(s.columns, keys)
}

// relieve moves the rows to disk only when memory is really short, because every later round has to read them.
func (s *Set) relieve(fresh *spill.Buffer) error {
	if wanted, err := s.spiller.Wanted(); !wanted {
		return err
	}
	if err := fresh.Spill(); err != nil || s.groups.account.Used() < s.spiller.Room() {
		return err
	}
	s.stored = s.newPartitions()
	defer s.groups.Free()
	var slicer pipeline.Slicer
	return slicer.Push(pipeline.Push(func(b *vector.Batch) error {
		s.stored.Add(b)
		return s.stored.Relieve()
	}), s.groups.keys.Batch())
}

// addStored loads some candidates, which fit, and strikes out those that their partition of the set has.
func (s *Set) addStored(candidates, partition, fresh *spill.Buffer) error {
	defer s.groups.Free()
	if err := candidates.Drain(func(b *vector.Batch) error { s.groups.Find(b.Columns, b.Len); return nil }); err != nil {
		return err
	}
	known := make([]bool, s.groups.Len())
	if err := partition.Scan(func(b *vector.Batch) error { s.groups.markKnown(b.Columns, b.Len, known); return nil }); err != nil {
		return err
	}
	keys := s.groups.keys.Batch()
	for from := 0; from < keys.Len; from += vector.BatchSize {
		to := min(from+vector.BatchSize, keys.Len)
		s.rows = vector.FalseRows(known[from:to], s.rows)
		if len(s.rows) > 0 {
			columns := s.picker.Slice(keys.Columns, from, to).Columns
			fresh.AppendRows(columns, s.rows)
			partition.AppendRows(columns, s.rows)
		}
	}
	if err := fresh.Relieve(); err != nil {
		return err
	}
	return partition.Spill()
}
