package aggregate

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// shape is what a table computes from what.
type shape struct {
	input []expr.Column
	keys  []expr.Column
	calls []plan.AggregateCall
}

// merging returns the shape that combines the outputs of several tables of s.
func (s shape) merging(output []expr.Column) shape {
	merged := shape{input: output, keys: s.keys}
	for _, call := range s.calls {
		merged.calls = append(merged.calls, plan.AggregateCall{Output: call.Output, Func: call.Func.Merge, Args: []*expr.Expr{call.Output.Ref()}})
	}
	return merged
}

func (s shape) keyPositions() []int {
	positions := make([]int, len(s.keys))
	for i, key := range s.keys {
		positions[i] = plan.Position(s.input, key.ID)
	}
	return positions
}

// table is groups, and the state of every call in each. It belongs to one worker.
type table struct {
	account   *memory.Account
	groups    *Groups
	positions []int
	keys      []*vector.Vector
	calls     []*call
	// args computes the arguments of all the calls that see every row, so that they share subexpressions.
	args *expr.Program

	slicer  vector.BatchPicker
	results vector.Batch
	chosen  []int32
}

type call struct {
	*plan.AggregateCall
	state  function.Accumulator
	result *vector.Builder
	// A call with a filter or an order has its own program. Others start at firstArg in the table's.
	filter   *expr.Filter
	args     *expr.Program
	firstArg int
}

func newTable(task *pipeline.Task, s shape) *table {
	account := task.Account.Child("an aggregation", 0)
	t := &table{account: account, groups: NewGroups(plan.Types(s.keys), account), positions: s.keyPositions()}
	var shared []*expr.Expr
	for i := range s.calls {
		c := &call{AggregateCall: &s.calls[i], firstArg: len(shared)}
		c.state, c.result = c.Func.New(task.Env, argTypes(c.Args), account), vector.NewBuilder(c.Output.Type, nil)
		if c.Filter != nil || c.needsWholeGroups() {
			c.filter, c.args = expr.NewFilter(task.Env, c.Filter, s.input), expr.Compile(task.Env, c.Args, s.input)
		} else {
			shared = append(shared, c.Args...)
		}
		t.calls = append(t.calls, c)
	}
	t.args = expr.Compile(task.Env, shared, s.input)
	return t
}

func argTypes(args []*expr.Expr) []types.Type {
	list := make([]types.Type, len(args))
	for i, arg := range args {
		list[i] = arg.Type
	}
	return list
}

func (c *call) needsWholeGroups() bool { return c.Distinct || len(c.Order) > 0 || c.Func.OrderedSet }

func (t *table) keysOf(b *vector.Batch) []*vector.Vector {
	t.keys = t.keys[:0]
	for _, position := range t.positions {
		t.keys = append(t.keys, b.Columns[position])
	}
	return t.keys
}

// add feeds a batch to every call that can take rows as they come.
func (t *table) add(b *vector.Batch) error {
	ids := t.groups.Find(t.keysOf(b), b.Len)
	return t.accumulate(b, ids, t.groups.Len())
}

func (t *table) accumulate(b *vector.Batch, ids []int32, groups int) error {
	args, err := t.args.Eval(b)
	for _, c := range t.calls {
		if err != nil {
			break
		}
		c.state.Resize(groups)
		if c.args == nil {
			err = c.state.Add(ids, args[c.firstArg:c.firstArg+len(c.Args)])
		} else if !c.needsWholeGroups() {
			err = t.passFiltered(c, b, ids, c.state.Add)
		} else if twoPass, is := c.state.(function.TwoPass); is && c.Func.OrderedSet {
			err = t.passFiltered(c, b, ids, twoPass.FirstPass)
		}
	}
	return err
}

func (t *table) passFiltered(c *call, b *vector.Batch, ids []int32, to func([]int32, []*vector.Vector) error) error {
	ids, args, err := t.filtered(c.filter, c.args, b, ids)
	if err != nil || len(ids) == 0 {
		return err
	}
	return to(ids, args)
}

// filtered returns the groups of the rows that pass, and the program's results for them.
func (t *table) filtered(filter *expr.Filter, program *expr.Program, b *vector.Batch, ids []int32) ([]int32, []*vector.Vector, error) {
	rows, err := filter.Rows(b)
	if err != nil || len(rows) == 0 {
		return nil, nil, err
	}
	t.chosen = vector.Sized(t.chosen, len(rows))
	vector.Gather(t.chosen, ids, rows)
	args, err := program.EvalRows(b, rows)
	if err != nil {
		return nil, nil, err
	}
	return t.chosen, args, nil
}

// seed makes groups that exist even without rows.
func (t *table) seed(keys []expr.Column, seeds [][]types.Value) {
	if len(keys) > 0 && len(seeds) == 0 {
		return
	}
	values := vector.NewTable(plan.Types(keys), nil)
	for _, seed := range seeds {
		values.AppendValues(seed...)
	}
	t.groups.Find(values.Batch().Columns, values.Len)
	for _, c := range t.calls {
		c.state.Resize(t.groups.Len())
	}
}

// receiver takes finished groups, and the hashes of their keys if those are known.
type receiver func(b *vector.Batch, hashes []uint64) error

// flush passes on every group and forgets it.
func (t *table) flush(to receiver) error {
	keys := t.groups.keys.Batch()
	for from := 0; from < keys.Len; from += vector.BatchSize {
		end := min(from+vector.BatchSize, keys.Len)
		results, err := t.emit(t.slicer.Slice(keys.Columns, from, end).Columns, from, end)
		if err == nil {
			err = to(results, t.groups.hashes[from:end])
		}
		if err != nil {
			return err
		}
	}
	t.groups.Reset()
	t.forgetStates()
	return nil
}

// passThrough makes each row a group of its own, in a table that has none.
func (t *table) passThrough(b *vector.Batch, to receiver) error {
	defer t.forgetStates()
	if err := t.accumulate(b, vector.AllRows(b.Len), b.Len); err != nil {
		return err
	}
	results, err := t.emit(t.keysOf(b), 0, b.Len)
	if err != nil {
		return err
	}
	return to(results, nil)
}

func (t *table) emit(keys []*vector.Vector, from, to int) (*vector.Batch, error) {
	t.results = vector.Batch{Len: to - from, Columns: append(t.results.Columns[:0], keys...)}
	for _, c := range t.calls {
		c.result.Reset()
		if err := c.state.Emit(from, to, c.result); err != nil {
			return nil, err
		}
		t.results.Columns = append(t.results.Columns, c.result.Vector())
	}
	return &t.results, nil
}

func (t *table) forgetStates() {
	for _, c := range t.calls {
		c.state.Resize(0)
	}
}

func (t *table) free() { t.account.Close() }
