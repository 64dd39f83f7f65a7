package stream

import (
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Values is the operator.
func Values(task *pipeline.Task, node *plan.Values, out pipeline.Sink) error {
	return task.Single(out, func(next pipeline.LocalSink) error {
		rows := vector.NewTable(plan.Types(node.Output), task.Account)
		for tuples := range slices.Chunk(node.Tuples, vector.BatchSize) {
			rows.Reset()
			for _, tuple := range tuples {
				for i, e := range tuple {
					value, err := expr.EvalConstant(task.Env, e)
					if err != nil {
						return err
					}
					rows.Columns[i].AppendValue(value)
				}
			}
			rows.Len = len(tuples)
			if err := next.Push(rows.Batch()); err != nil {
				return err
			}
		}
		return nil
	})
}
