package stream

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Unnest is the operator.
func Unnest(task *pipeline.Task, node *plan.Unnest, input pipeline.Input, out pipeline.Sink) error {
	return input(pipeline.Through(out, func(next pipeline.LocalSink) pipeline.Push {
		u := &unnester{task: task, next: next}
		u.onlyArrays = !slices.ContainsFunc(node.Calls, func(call plan.SetCall) bool { return !call.Func.Unnests })
		for _, call := range node.Calls {
			u.calls = append(u.calls, &setCall{
				generator: call.Func.Guarded(), calledOnNull: call.Func.CalledOnNull,
				program: expr.Compile(task.Env, call.Args, node.Input.Columns()),
				results: vector.NewTable(plan.Types(call.Output), task.Account),
			})
		}
		if node.Ordinality.ID != 0 {
			u.ordinality = vector.NewBuilder(types.Int8, nil)
		}
		if node.Failure.ID != 0 {
			u.failures = vector.NewBuilder(node.Failure.Type, nil)
		}
		return u.push
	}))
}

type unnester struct {
	task       *pipeline.Task
	next       pipeline.LocalSink
	calls      []*setCall
	ordinality *vector.Builder
	// failures is nil if errors are raised. It is filled only as far as the last one.
	failures *vector.Builder
	// sources holds the input row of each row that has been generated and not yet pushed.
	sources []int32
	picker  vector.BatchPicker
	batch   vector.Batch
	// onlyArrays says that every call is unnest. lengths and texts are scratch for that case.
	onlyArrays bool
	lengths    []int
	texts      []string
}

type setCall struct {
	generator    function.Generator
	calledOnNull bool
	program      *expr.Program
	args         []*vector.Vector
	results      *vector.Table
	running      bool
}

func (u *unnester) push(b *vector.Batch) (err error) {
	for _, c := range u.calls {
		if c.args, err = c.program.Eval(b); err != nil {
			return u.pushFailed(b, err)
		}
	}
	if u.onlyArrays {
		return u.pushArrays(b)
	}
	for row := range b.Len {
		if err := u.expand(b, row); err != nil {
			return err
		}
	}
	return u.flush(b)
}

// pushFailed finds the rows whose arguments fail, by pushing each alone.
func (u *unnester) pushFailed(b *vector.Batch, err error) error {
	if u.failures == nil || sqlerr.AsDataError(err) == nil {
		return err
	}
	if b.Len == 1 {
		return cmp.Or(u.fail(b, 0, err), u.flush(b))
	}
	var slicer vector.BatchPicker
	for row := range b.Len {
		if err := u.push(slicer.Slice(b.Columns, row, row+1)); err != nil {
			return err
		}
	}
	return nil
}

// fail gives a row's error as a row, if errors are not to be raised. Any rows that the calls had begun get it too.
func (u *unnester) fail(b *vector.Batch, row int, err error) error {
	failure := sqlerr.AsDataError(err)
	if u.failures == nil || failure == nil {
		return err
	}
	end := len(u.sources) + 1
	for _, c := range u.calls {
		for _, column := range c.results.Columns {
			end = max(end, column.Len())
		}
	}
	u.pad(end)
	padTo(u.failures, len(u.sources))
	for len(u.sources) < end {
		u.sources = append(u.sources, int32(row))
		u.failures.AppendString(failure.Pack())
	}
	if u.ordinality != nil {
		padTo(u.ordinality, end)
	}
	if end < vector.BatchSize {
		return nil
	}
	return u.flush(b)
}

func (u *unnester) expand(b *vector.Batch, row int) error {
	for _, c := range u.calls {
		c.running = c.calledOnNull || !slices.ContainsFunc(c.args, func(arg *vector.Vector) bool { return arg.IsNull(row) })
		if c.running {
			if err := c.generator.Start(u.task.Env, c.args, row); err != nil {
				return u.fail(b, row, err)
			}
		}
	}
	for given := int64(0); ; {
		n, err := u.generate(vector.BatchSize - len(u.sources))
		if err != nil {
			return u.fail(b, row, err)
		}
		for range n {
			u.sources = append(u.sources, int32(row))
			given++
			if u.ordinality != nil {
				vector.Append(u.ordinality, given)
			}
		}
		if len(u.sources) < vector.BatchSize {
			return nil
		}
		if err := u.flush(b); err != nil {
			return err
		}
	}
}

// generate takes up to limit rows from every call, pads the shorter ones, and returns the most.
func (u *unnester) generate(limit int) (most int, _ error) {
	for _, c := range u.calls {
		if !c.running {
			continue
		}
		n, err := c.generator.Next(c.results.Columns, limit)
		if err != nil {
			return 0, err
		}
		c.running, most = n == limit, max(most, n)
	}
	u.pad(len(u.sources) + most)
	return most, nil
}

func (u *unnester) pad(rows int) {
	for _, c := range u.calls {
		for _, column := range c.results.Columns {
			padTo(column, rows)
		}
	}
}

func padTo(column *vector.Builder, rows int) {
	if short := rows - column.Len(); short > 0 {
		column.AppendNulls(short)
	}
}

func (u *unnester) flush(b *vector.Batch) error {
	if len(u.sources) == 0 {
		return nil
	}
	u.batch = vector.Batch{Len: len(u.sources), Columns: append(u.batch.Columns[:0], u.picker.Pick(b.Columns, u.sources).Columns...)}
	for _, c := range u.calls {
		u.batch.Columns = append(u.batch.Columns, c.results.Batch().Columns...)
		defer c.results.Reset()
	}
	if u.ordinality != nil {
		u.batch.Columns = append(u.batch.Columns, u.ordinality.Vector())
		defer u.ordinality.Reset()
	}
	if u.failures != nil {
		padTo(u.failures, len(u.sources))
		u.batch.Columns = append(u.batch.Columns, u.failures.Vector())
		defer u.failures.Reset()
	}
	u.sources = u.sources[:0]
	if err := u.next.Push(&u.batch); err != nil {
		return err
	}
	// One row can generate without end, so this is where a morsel would have ended.
	u.task.Pool.Yield()
	return nil
}
