package join

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/stream"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// runFailed finishes a join whose right side has failed. That matters only if there is a left row.
func (j *joining) runFailed(node *plan.Join, failure *sqlerr.Error, left pipeline.Input) error {
	if node.Failure.ID == 0 {
		return left(func(*pipeline.Worker) pipeline.LocalSink {
			return pipeline.Push(func(*vector.Batch) error { return failure })
		})
	}
	var values []*expr.Expr
	for _, column := range node.Columns() {
		switch {
		case column.ID == node.Failure.ID:
			values = append(values, expr.Const(column.Type, types.Value{Bytes: failure.Pack()}))
		case plan.Position(j.probe.input, column.ID) >= 0:
			values = append(values, column.Ref())
		default:
			values = append(values, expr.Null(column.Type))
		}
	}
	return stream.Project(j.task, [][]*expr.Expr{values}, j.probe.input, left, j.out)
}

// siftPairs is for a join that asks only whether a row has a match, after test has failed on some pairs.
// It returns those on which test does not, and notes the failure against the row of each other one, to be
// raised if the row finds no match. So the outcome does not depend on the order in which the pairs are tried.
func (p *prober) siftPairs(left, right []int32, test func(*vector.Batch) error) (_, _ []int32, _ error) {
	kept := 0
	for i := range left {
		err := test(p.pairs(&p.comparing, left[i:i+1], right[i:i+1]))
		failure := sqlerr.AsDataError(err)
		switch {
		case err == nil:
			left[kept], right[kept] = left[i], right[i]
			kept++
		case failure == nil:
			return nil, nil, err
		case p.judgesProbe():
			p.known.failed[left[i]], p.failure = true, failure
		default:
			p.table.markFailed(right[i], failure)
		}
	}
	return left[:kept], right[:kept], nil
}

// defers reports whether an error of the condition or test waits to see if its row has a match.
func (p *prober) defers(err error) bool {
	return (p.judgesProbe() || p.judgesBuild()) && sqlerr.AsDataError(err) != nil
}

// probeFailure returns an error if a probe row has met one, and no match.
func (p *prober) probeFailure(v verdicts) error {
	if p.failure == nil {
		return nil
	}
	for row, failed := range v.failed {
		if failed && !v.matched[row] {
			return p.failure
		}
	}
	return nil
}

func (t *table) markFailed(row int32, failure *sqlerr.Error) {
	t.failure.Store(failure)
	setBit(t.failed, row)
}

// buildFailure is probeFailure for the build rows in [from, to).
func (t *table) buildFailure(from, to int) error {
	failure := t.failure.Load()
	if failure == nil {
		return nil
	}
	for row := from; row < to; row++ {
		if (t.failed[row/32]&^t.matched[row/32])>>(row%32)&1 != 0 {
			return failure
		}
	}
	return nil
}
