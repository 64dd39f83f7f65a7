package window

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// feeder passes spans of a paged table to the groups of an accumulator, in batches.
type feeder struct {
	sortedRun *sortedRun
	state     function.Accumulator
	// The first args columns of the source are the arguments. Any other says which rows count.
	source *reader
	args   int

	// These rows of one page have yet to be added.
	page         int32
	groups, rows []int32
	passes       []bool
	picker       vector.BatchPicker

	emitted    *vector.Builder
	sinceCheck int
	err        error // the first since begin, kept for emit
}

func (a *aggregation) newFeeder(f *function.Aggregate, source *pagedTable, args int) *feeder {
	return &feeder{
		sortedRun: a.sortedRun, state: f.New(a.task.Env, source.columns[:args], a.account), source: a.newReader(source), args: args,
		emitted: vector.NewBuilder(a.call.Output.Type, a.account),
	}
}

// begin starts so many new groups.
func (f *feeder) begin(groups int) {
	f.state.Resize(0)
	f.state.Resize(groups)
	f.err = nil
}

// readFrom changes to another paged table of the same columns.
func (f *feeder) readFrom(source *reader) {
	f.flush()
	f.source = source
}

func (f *feeder) feed(group int, rows span) {
	for row := rows.from; row < rows.to && f.err == nil; row++ {
		if row/pageRows != f.page || len(f.rows) == vector.BatchSize {
			f.flush()
			f.page = row / pageRows
		}
		f.groups, f.rows = append(f.groups, int32(group)), append(f.rows, row%pageRows)
	}
}

func (f *feeder) flush() {
	if f.err == nil && len(f.rows) > 0 {
		f.err = f.add(f.groups, f.rows)
	}
	f.sinceCheck += len(f.rows)
	if f.err == nil && f.sinceCheck >= vector.BatchSize {
		f.sinceCheck, f.err = 0, cmp.Or(f.sortedRun.task.Yield(), f.sortedRun.account.Require(0))
	}
	f.groups, f.rows = f.groups[:0], f.rows[:0]
}

func (f *feeder) add(groups, rows []int32) error {
	page, err := f.source.pageOf(f.page * pageRows)
	if err != nil {
		return err
	}
	if len(page.Columns) > f.args {
		f.passes = vector.Sized(f.passes, len(rows))
		vector.Gather(f.passes, vector.Values[bool](page.Columns[f.args]), rows)
		groups, rows = vector.Keep(groups, f.passes, true), vector.Keep(rows, f.passes, true)
		if len(rows) == 0 {
			return nil
		}
	}
	return f.state.Add(groups, f.picker.Pick(page.Columns[:f.args], rows).Columns)
}

// results returns those so far of the first groups, until it is called again.
func (f *feeder) results(groups int) (*vector.Vector, error) {
	f.flush()
	if f.err != nil {
		return nil, f.err
	}
	f.emitted.Reset()
	err := f.state.Emit(0, groups, f.emitted)
	return f.emitted.Vector(), err
}

// emit appends the results to out.
func (f *feeder) emit(groups int, out *vector.Builder) error {
	results, err := f.results(groups)
	if err == nil {
		out.AppendVector(results)
	}
	return err
}

// reduce lends use a result for each full run of width rows of the source, a batch at a time.
func (f *feeder) reduce(width int32, use func(*vector.Vector) error) error {
	for rows := (span{0, f.source.pagedTable.len()}); rows.len() >= width; {
		groups := min(int(rows.len()/width), vector.BatchSize)
		f.begin(groups)
		f.feedRuns(span{rows.from, rows.from + int32(groups)*width}, width)
		rows.from += int32(groups) * width
		results, err := f.results(groups)
		if err == nil {
			err = use(results)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// feedRuns gives width rows to each group in turn. The rows start a page, which holds whole runs.
func (f *feeder) feedRuns(rows span, width int32) {
	group := int32(0)
	for from := rows.from; from < rows.to && f.err == nil; from += pageRows {
		n := min(rows.to-from, pageRows)
		f.page, f.rows, f.groups = from/pageRows, append(f.rows, vector.AllRows(int(n))...), vector.Sized(f.groups, int(n))
		for row := int32(0); row < n; group++ {
			for end := row + width; row < end; row++ {
				f.groups[row] = group
			}
		}
		f.flush()
	}
}
