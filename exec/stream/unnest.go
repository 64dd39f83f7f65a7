package stream

import (
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// Unnest is the operator.
func Unnest(task *pipeline.Task, node *plan.Unnest, input pipeline.Input, out pipeline.Sink) error {
	return input(pipeline.Through(out, func(next pipeline.Lane) pipeline.Push {
		u := &unnester{task: task, next: next}
		for _, call := range node.Calls {
			u.calls = append(u.calls, &setCall{
				generator: call.Func.New(), calledOnNull: call.Func.CalledOnNull,
				program: expr.Compile(task.Env, call.Args, node.Input.Columns()),
				results: vector.NewTable(plan.Types(call.Output), task.Account),
			})
		}
		if node.Ordinality.ID != 0 {
			u.ordinality = vector.NewBuilder(types.Int8, nil)
		}
		return u.push
	}))
}

type unnester struct {
	task       *pipeline.Task
	next       pipeline.Lane
	calls      []*setCall
	ordinality *vector.Builder
	// sources holds the input row of each row that has been generated and not yet pushed.
	sources []int32
	picker  vector.BatchPicker
	batch   vector.Batch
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
			return err
		}
	}
	for row := range b.Len {
		if err := u.expand(b, row); err != nil {
			return err
		}
	}
	return u.flush(b)
}

func (u *unnester) expand(b *vector.Batch, row int) error {
	for _, c := range u.calls {
		c.running = c.calledOnNull || !slices.ContainsFunc(c.args, func(arg *vector.Vector) bool { return arg.IsNull(row) })
		if c.running {
			if err := c.generator.Start(u.task.Env, c.args, row); err != nil {
				return err
			}
		}
	}
	for given := int64(0); ; {
		n, err := u.generate(vector.BatchSize - len(u.sources))
		if err != nil {
			return err
		}
		for range n {
			u.sources = append(u.sources, int32(row))
			if given++; u.ordinality != nil {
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
	for _, c := range u.calls {
		for _, column := range c.results.Columns {
			if short := len(u.sources) + most - column.Len(); short > 0 {
				column.AppendNulls(short)
			}
		}
	}
	return most, nil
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
	u.sources = u.sources[:0]
	if err := u.next.Push(&u.batch); err != nil {
		return err
	}
	// One row can generate without end, so this is where a morsel would have ended.
	u.task.Pool.Yield()
	return nil
}
