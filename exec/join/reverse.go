package join

import (
	"sync/atomic"

	"github.com/shoaldb/shoal/exec/dynfilter"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// reversal lets the sides of a join change places (role reversal), once the right has far more rows than either was expected to.
//
// The worker that finds this starts the left side, while the others wait. If that ends within half as many rows it
// becomes the table, and the right side streams past it. Otherwise it waits in turn, until the build is done as planned.
type reversal struct {
	*joining
	node     *plan.Join
	registry *dynfilter.Registry
	inputs   Inputs
	// limit is the rows of the right side at which the left is tried, and allowance the most that that may have.
	limit, allowance int64

	tried   atomic.Bool
	decided chan struct{}
	// These are set by then. mirror and table are nil unless the sides have changed places.
	left   *pipeline.Peeked
	mirror *joining
	table  *table
	err    error
}

// mayReverse is for a node on its own: the rows that a join gives there do not depend on which side is built.
func mayReverse(task *pipeline.Task, node *plan.Join) bool {
	return node.Reversible && node.Copies == nil && task.Env.Settings.EnableAdaptiveExecution
}

// mirrored returns the same join with its sides exchanged. Each holds its rows as before.
func (j *joining) mirrored(node *plan.Join) *joining {
	mirror := node.Clone().(*plan.Join)
	mirror.Pruned, mirror.Output = true, node.Columns()
	mirror.Mirror()
	return &joining{task: j.task, shape: newShape(mirror), spiller: j.spiller, out: j.out}
}

func (j *joining) newReversal(node *plan.Join, registry *dynfilter.Registry, inputs Inputs) *reversal {
	// A smaller table than leastRows stays in the processor's cache, and its dynamic filters are worth more.
	const leastRows, forcedAllowance = 1 << 16, 64
	limit := min(max(leastRows, 2*node.Right.Info().Rows, 4*node.Left.Info().Rows/float64(max(j.task.Places, 1))), 1<<62)
	r := &reversal{joining: j, node: node, registry: registry, inputs: inputs, limit: int64(limit), allowance: int64(limit / 2), decided: make(chan struct{})}
	if j.task.Env.Settings.AdaptiveExecutionMode == settings.ForceSwitch {
		r.limit, r.allowance = 1, forcedAllowance
	}
	return r
}

// open is the sink of the right side.
func (r *reversal) open(w *pipeline.Worker) pipeline.LocalSink {
	return pipeline.Switch(r.openBuild(w), func(b *vector.Batch) (pipeline.LocalSink, error) {
		if r.rows.Load()+int64(b.Len) <= r.limit || r.inputs.LeftIsReady != nil && !r.inputs.LeftIsReady() {
			return nil, nil
		}
		if r.tried.CompareAndSwap(false, true) {
			r.decide()
		}
		if err := r.task.Await(r.decided); err != nil {
			return nil, err
		} else if r.table == nil {
			return nil, r.err
		}
		return r.mirror.probing(r.table)(w), nil
	})
}

func (r *reversal) decide() {
	defer close(r.decided)
	// The left side's scans must neither wait for this build's filters, nor use those of an earlier round of a recursive query.
	r.err = r.publish(r.node, nil, r.registry)
	if r.err != nil {
		return
	}
	r.left = pipeline.Peek(r.task, r.inputs.Left, plan.Types(r.probe.input), pipeline.Room{Rows: r.allowance, Bytes: r.spiller.Room()})
	if !r.left.Whole() {
		return
	}
	r.mirror = r.mirrored(r.node)
	rows := r.spiller.NewTable(r.mirror.build.types())
	r.err = r.left.Resume(func(*pipeline.Worker) pipeline.LocalSink {
		return r.shaped(&r.mirror.build, func(b *vector.Batch) error { rows.Append(b); return nil })
	})
	if r.err == nil {
		r.task.Stats.Max("reversed_after_rows", r.limit)
		r.table, r.err = newTable(r.task.Env.Context, r.mirror.shape, rows, r.task.Account)
	}
}

// run is Run for a join that may reverse.
func (r *reversal) run() error {
	err := r.inputs.Right(r.open)
	left := r.inputs.Left
	if r.left != nil {
		defer r.left.Close()
		left = r.left.Resume
	}
	if r.mirror == nil {
		return r.afterBuild(r.node, r.registry, left, err)
	} else if err != nil {
		return err
	}
	// What is left to probe with is the rows that were gathered before.
	err = r.task.Morsels(r.task.Workers(), len(r.locals), r.out, func(next pipeline.LocalSink) func(int) error {
		p := newProber(r.task, r.mirror.shape, next)
		return func(i int) error {
			return r.locals[i].drain(func(b *vector.Batch) error { return p.probeWhole(r.table, b) })
		}
	})
	if err != nil {
		return err
	}
	return r.mirror.pushTracked(r.table)
}

// drain gives up the rows that a worker has gathered, wherever they are.
func (l *localRows) drain(push pipeline.Push) error {
	defer l.rows.Free()
	err := new(pipeline.Slicer).Push(push, l.rows.Batch())
	for i := 0; i < spill.Fanout && err == nil; i++ {
		err = l.partitions.Partition(i).Drain(push)
	}
	return err
}
