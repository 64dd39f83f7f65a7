package stream

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Limit is the operator. Once it has enough rows it stops its input, with an error that only it knows.
func Limit(task *pipeline.Task, node *plan.Limit, input pipeline.Input, out pipeline.Sink) error {
	offset, err := bound(task, node.Offset, 0, "OFFSET", sqlerr.InvalidRowCountInOffset)
	if err != nil {
		return err
	}
	count, err := bound(task, node.Count, math.MaxInt64, "LIMIT", sqlerr.InvalidRowCountInLimit)
	if err != nil || count == 0 {
		return err
	}
	l := &limiting{
		start: offset, end: offset + min(count, math.MaxInt64-offset), enough: errors.New("the limit is reached"),
		ties: sort.Keys(node.Ties, node.Columns()), last: vector.NewTable(plan.Types(node.Columns()), nil),
	}
	var mu sync.Mutex
	var localSinks []pipeline.LocalSink
	err = input(func(w *pipeline.Worker) pipeline.LocalSink {
		next := out(w)
		mu.Lock()
		defer mu.Unlock()
		localSinks = append(localSinks, next)
		var slicer vector.BatchPicker
		return pipeline.Push(func(b *vector.Batch) error { return l.push(b, &slicer, next) })
	})
	if l.failure.Load() != nil {
		return *l.failure.Load()
	}
	if err != nil && !errors.Is(err, l.enough) {
		return err
	}
	// A stopped input closes no local sinks, so that is left to the end.
	for _, next := range localSinks {
		if err := next.Close(); err != nil {
			return err
		}
	}
	return nil
}

func bound(task *pipeline.Task, e *expr.Expr, absent int64, clause string, negative sqlerr.Code) (int64, error) {
	if e == nil {
		return absent, nil
	}
	value, err := expr.EvalConstant(task.Env, e)
	if err != nil || value.Null {
		return absent, err
	}
	if value.Int < 0 {
		return 0, sqlerr.New(negative, "%s must not be negative", clause)
	}
	return value.Int, nil
}

type limiting struct {
	start, end int64
	seen       atomic.Int64
	enough     error
	// failure is an error from above, which must not be lost behind another worker's enough.
	failure atomic.Pointer[error]
	// With ties the input is sorted, so there is one local sink.
	ties []sort.Key
	last *vector.Table
}

func (l *limiting) push(b *vector.Batch, slicer *vector.BatchPicker, next pipeline.LocalSink) error {
	n := int64(b.Len)
	first := l.seen.Add(n) - n
	from, to := int(min(max(l.start-first, 0), n)), int(min(max(l.end-first, 0), n))
	done := first+n >= l.end
	if done && len(l.ties) > 0 {
		to = l.extendOverTies(b, to)
		done = to < b.Len
	}
	if from < to {
		if err := next.Push(slicer.Slice(b.Columns, from, to)); err != nil {
			l.failure.CompareAndSwap(nil, &err)
			return err
		}
	}
	if done {
		return l.enough
	}
	return nil
}

func (l *limiting) extendOverTies(b *vector.Batch, to int) int {
	if l.last.Len == 0 {
		l.last.AppendRows(b.Columns, []int32{int32(to - 1)})
	}
	for last := l.last.Batch(); to < b.Len && sort.Compare(l.ties, last, 0, b, to) == 0; {
		to++
	}
	return to
}
