package window

import (
	"cmp"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// sortedRun is some whole partitions in sorted order. It belongs to one worker.
type sortedRun struct {
	*window
	account *memory.Account
	rows    *pagedTable
	// A group is a run of peers. These list the first row of each group, and the
	// first row and group of each partition. Both end with the totals.
	groupStarts, partitionStarts *pagedTable
	// observers see the rows as they are appended, and evaluators when all are there.
	observers  []func(b *vector.Batch) error
	evaluators []evaluator

	pagedTables []*pagedTable
	readers     []*reader

	lastRow                  *vector.Table
	samePartition, samePeers []bool
	starts                   [3][]int32
}

// evaluator computes one call for each page in turn. A result lasts until the next.
type evaluator func(p *page) (*vector.Vector, error)

// page is consecutive rows of a sorted run, and where they stand.
type page struct {
	*vector.Batch
	first  int32
	places []place
}

type place struct {
	partition, peers span // rows
	groups           span // of the partition
	group            int32
}

// span is the rows, or groups, in [from, to).
type span struct{ from, to int32 }

func (s span) len() int32 { return max(s.to-s.from, 0) }

func (w *window) newSortedRun() *sortedRun {
	s := &sortedRun{window: w, account: w.task.Account.Child("a window partition", 0)}
	s.rows, s.lastRow = s.newPagedTable(plan.Types(w.input)...), vector.NewTable(plan.Types(w.input), s.account)
	s.groupStarts, s.partitionStarts = s.newPagedTable(types.Int4), s.newPagedTable(types.Int4, types.Int4)
	return s
}

func (s *sortedRun) newEvaluator(c *call) (evaluator, error) {
	switch c.Func {
	case plan.RowNumber, plan.Rank, plan.DenseRank, plan.PercentRank, plan.CumeDist:
		return s.newRank(c), nil
	case plan.Ntile:
		return s.newNtile(c), nil
	case plan.FirstOfKeys:
		return s.newFirstOfKeys(c), nil
	case plan.Lag, plan.Lead:
		return s.newShift(c), nil
	}
	frames, err := s.newFramer(c)
	if c.Func == "" {
		return s.newAggregation(c, frames).evaluate, err
	}
	return s.newNthValue(c, frames), err
}

func (s *sortedRun) newPagedTable(columns ...types.Type) *pagedTable {
	t := &pagedTable{spiller: s.spiller, columns: columns, tail: s.spiller.NewTable(columns)}
	s.pagedTables = append(s.pagedTables, t)
	return t
}

func (s *sortedRun) newReader(t *pagedTable) *reader {
	r := &reader{pagedTable: t}
	s.readers = append(s.readers, r)
	return r
}

func (s *sortedRun) close() {
	for _, r := range s.readers {
		for _, page := range r.open {
			page.close()
		}
	}
	for _, t := range s.pagedTables {
		t.free()
	}
	s.account.Close()
}

func (s *sortedRun) compile(exprs ...*expr.Expr) *expr.Program {
	return expr.Compile(s.task.Env, exprs, s.input)
}

// record returns a paged table that will have the value of e for every row.
func (s *sortedRun) record(e *expr.Expr) *pagedTable {
	t, program := s.newPagedTable(e.Type), s.compile(e)
	s.observers = append(s.observers, func(b *vector.Batch) error {
		values, err := program.Eval(b)
		if err != nil {
			return err
		}
		return t.append(b.Len, values...)
	})
	return t
}

// append adds the next rows in sorted order.
func (s *sortedRun) append(b *vector.Batch) error {
	for _, observe := range s.observers {
		if err := observe(b); err != nil {
			return err
		}
	}
	s.samePartition, s.samePeers = s.likePrevious(s.partition, b, s.samePartition), s.likePrevious(s.order, b, s.samePeers)
	vector.AndMarks(s.samePeers, s.samePartition)
	groups, partitionRows, partitionGroups := vector.FalseRows(s.samePeers, s.starts[0]), s.starts[1][:0], s.starts[2][:0]
	firstRow, firstGroup := s.rows.len(), s.groupStarts.len()
	for i, row := range groups {
		groups[i] += firstRow
		if !s.samePartition[row] {
			partitionRows, partitionGroups = append(partitionRows, groups[i]), append(partitionGroups, firstGroup+int32(i))
		}
	}
	s.starts = [...][]int32{groups, partitionRows, partitionGroups}
	if err := s.noteStarts(groups, partitionRows, partitionGroups); err != nil {
		return err
	}
	s.lastRow.Reset()
	s.lastRow.AppendRows(b.Columns, []int32{int32(b.Len - 1)})
	if err := s.rows.append(b.Len, b.Columns...); err != nil {
		return err
	}
	return s.task.Yield()
}

func (s *sortedRun) noteStarts(groups, partitionRows, partitionGroups []int32) error {
	if err := s.groupStarts.append(len(groups), vector.Of(types.Int4, groups)); err != nil {
		return err
	}
	return s.partitionStarts.append(len(partitionRows), vector.Of(types.Int4, partitionRows), vector.Of(types.Int4, partitionGroups))
}

// likePrevious marks, in scratch, the rows that equal the one before them in the keys.
func (s *sortedRun) likePrevious(keys []sort.Key, b *vector.Batch, scratch []bool) []bool {
	same, rows := vector.Sized(scratch, b.Len), vector.AllRows(b.Len)
	vector.SetMarks(same)
	same[0] = s.lastRow.Len > 0 && sort.Compare(keys, s.lastRow.Batch(), 0, b, 0) == 0
	for _, key := range keys {
		v := b.Columns[key.Position]
		vector.Match(v, rows[1:], v, rows, same[1:])
	}
	return same
}

// emit pushes every row, extended with the calls.
func (s *sortedRun) emit(next pipeline.LocalSink) (err error) {
	total := []int32{s.rows.len()}
	if err := s.noteStarts(total, total, []int32{s.groupStarts.len()}); err != nil {
		return err
	}
	rows, at := s.newReader(s.rows), boundaryCursor{groupStarts: s.newReader(s.groupStarts), partitionStarts: s.newReader(s.partitionStarts)}
	var out vector.Batch
	for p := (&page{}); p.first < total[0] && err == nil; p.first += pageRows {
		if p.Batch, err = rows.pageOf(p.first); err != nil {
			return err
		}
		err = at.locate(p)
		out = vector.Batch{Len: p.Len, Columns: append(out.Columns[:0], p.Columns...)}
		for i := 0; i < len(s.evaluators) && err == nil; i++ {
			var result *vector.Vector
			result, err = s.evaluators[i](p)
			out.Columns = append(out.Columns, result)
		}
		if err == nil {
			err = cmp.Or(next.Push(&out), s.task.Err())
		}
	}
	return err
}

// boundaryCursor follows the lists of starts, to give the rows of each page in turn their places.
type boundaryCursor struct {
	groupStarts, partitionStarts *reader
	partitions, groups           int32 // entered so far
	at                           place
}

func (s *boundaryCursor) locate(p *page) (err error) {
	p.places = vector.Sized(p.places, p.Len)
	at := &s.at
	for i := 0; i < p.Len && err == nil; i++ {
		row := p.first + int32(i)
		if row == at.partition.to {
			s.partitions++
			at.partition.from, at.groups.from = row, s.groups
			at.partition.to, err = s.partitionStarts.number(s.partitions, 0)
			if err == nil {
				at.groups.to, err = s.partitionStarts.number(s.partitions, 1)
			}
		}
		if row == at.peers.to && err == nil {
			at.group, at.peers.from = s.groups, row
			s.groups++
			at.peers.to, err = s.groupStarts.number(s.groups, 0)
		}
		p.places[i] = *at
	}
	return err
}
