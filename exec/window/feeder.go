package window

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/memory"
	"github.com/shoaldb/shoal/sql/vector"
)

// feeder passes spans of rows to the groups of an accumulator, in full batches.
type feeder struct {
	sheet        *sheet
	state        function.Accumulator
	args         []*vector.Vector
	groups, rows []int32
	picker       vector.BatchPicker
	emitted      *vector.Builder
	sinceCheck   int
	err          error // the first since begin, kept for emit
}

func (a *aggregation) newFeeder(f *function.Aggregate, args []*vector.Vector, account *memory.Account) *feeder {
	argTypes := typesOf(a.call.Args)
	if f != a.call.Aggregate {
		argTypes = append(argTypes[:0], a.call.Output.Type)
	}
	return &feeder{sheet: a.sheet, state: f.New(a.task.Env, argTypes, account), args: args, emitted: vector.NewBuilder(a.call.Output.Type, account)}
}

// begin starts so many new groups.
func (f *feeder) begin(groups int) {
	f.state.Resize(0)
	f.state.Resize(groups)
	f.err = nil
}

func (f *feeder) feed(group int, rows span) {
	for row := rows.from; row < rows.to && f.err == nil; row++ {
		f.groups, f.rows = append(f.groups, int32(group)), append(f.rows, row)
		if len(f.rows) == vector.BatchSize {
			f.flush()
		}
	}
}

func (f *feeder) flush() {
	if f.err == nil && len(f.rows) > 0 {
		f.err = f.state.Add(f.groups, f.picker.Pick(f.args, f.rows).Columns)
	}
	if f.sinceCheck += len(f.rows); f.err == nil && f.sinceCheck >= vector.BatchSize {
		f.sinceCheck, f.err = 0, f.sheet.check()
	}
	f.groups, f.rows = f.groups[:0], f.rows[:0]
}

// emit appends the results so far of the first groups to out.
func (f *feeder) emit(groups int, out *vector.Builder) error {
	if f.flush(); f.err != nil {
		return f.err
	}
	f.emitted.Reset()
	if err := f.state.Emit(0, groups, f.emitted); err != nil {
		return err
	}
	out.AppendVector(f.emitted.Vector())
	return nil
}
