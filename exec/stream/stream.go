// Package stream has the operators that pass rows on as they come, and so never spill.
package stream

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Filter is the operator.
func Filter(task *pipeline.Task, node *plan.Filter, input pipeline.Input, out pipeline.Sink) error {
	columns := node.Columns()
	return input(pipeline.Through(out, func(next pipeline.LocalSink) pipeline.Push {
		filter := expr.NewFilter(task.Env, node.Condition, columns)
		var picker vector.BatchPicker
		return func(b *vector.Batch) error {
			rows, err := filter.Rows(b)
			if err != nil || len(rows) == 0 {
				return err
			}
			if len(rows) < b.Len {
				b = picker.Pick(b.Columns, rows)
			}
			return next.Push(b)
		}
	}))
}

// Project gives each batch once for every projection. It is both the Project and the Expand operator.
func Project(task *pipeline.Task, projections [][]*expr.Expr, columns []expr.Column, input pipeline.Input, out pipeline.Sink) error {
	return input(pipeline.Through(out, func(next pipeline.LocalSink) pipeline.Push {
		programs := make([]*expr.Program, len(projections))
		for i, projection := range projections {
			programs[i] = expr.Compile(task.Env, projection, columns)
		}
		var projected vector.Batch
		project := func(b *vector.Batch) (err error) {
			projected.Len = b.Len
			for i := 0; i < len(programs) && err == nil; i++ {
				projected.Columns, err = programs[i].Eval(b)
				if err == nil {
					err = next.Push(&projected)
				}
			}
			return err
		}
		if expr.RowsAtOnce(projections[0]) > 1 {
			return project
		}
		var picker vector.BatchPicker
		return func(b *vector.Batch) (err error) {
			for row := 0; row < b.Len && err == nil; row++ {
				err = project(picker.Slice(b.Columns, row, row+1))
			}
			return err
		}
	}))
}

// FinishFirst is the operator.
func FinishFirst(before []pipeline.Input, last pipeline.Input, out pipeline.Sink) error {
	drop := pipeline.Push(func(*vector.Batch) error { return nil })
	if err := Union(before, func(*pipeline.Worker) pipeline.LocalSink { return drop }); err != nil {
		return err
	}
	return last(out)
}

// Union is the operator. It runs its inputs in turn.
func Union(inputs []pipeline.Input, out pipeline.Sink) error {
	for _, input := range inputs {
		if err := input(out); err != nil {
			return err
		}
	}
	return nil
}
