// Package pipeline is how operators pass rows to each other and share a node's cores:
// push-based, vectorized execution with morsel-driven parallelism.
//
// An operator is a function that runs its Inputs into Sinks of its own and pushes
// what it makes to the Sink that it was given. A source starts workers; each opens
// a LocalSink, which opens the next operator's, down to one that keeps the rows. That
// chain is a pipeline, and a batch travels it by plain calls on one goroutine.
//
// Operators and local sinks always run holding a slot of the node's Pool. Whatever
// waits, for a peer, a client or another worker, must do so inside Pool.Block, and
// a long loop that pushes nothing calls Task.Yield.
package pipeline

import "github.com/shoaldb/shoal/sql/value/vector"

// Input runs a subplan to its end, pushing its rows to out. It is called at most once.
// It may open any number of local sinks, at once or in turn, or none.
type Input func(out Sink) error

// Sink opens a local sink for one worker. It is called concurrently.
type Sink func(w *Worker) LocalSink

// LocalSink takes one worker's batches.
type LocalSink interface {
	// Push takes from 1 to vector.BatchSize rows, which are borrowed until it returns.
	Push(b *vector.Batch) error
	// Close follows the last batch, unless the pipeline has failed.
	Close() error
}

// Push is a LocalSink with nothing to do at its end.
type Push func(b *vector.Batch) error

// Push calls f.
func (f Push) Push(b *vector.Batch) error { return f(b) }

// Close does nothing.
func (f Push) Close() error { return nil }

// Through returns the sink of a streaming operator: each local sink runs the function
// that open makes for it, and closes the next local sink when it is closed.
func Through(out Sink, open func(next LocalSink) Push) Sink {
	return func(w *Worker) LocalSink {
		next := out(w)
		return through{push: open(next), LocalSink: next}
	}
}

type through struct {
	push Push
	LocalSink
}

func (t through) Push(b *vector.Batch) error { return t.push(b) }

// Slicer pushes batches of any length, a vector.BatchSize at a time. The zero value is ready.
type Slicer struct{ picker vector.BatchPicker }

// Push sends every row of b to next.
func (s *Slicer) Push(next LocalSink, b *vector.Batch) error {
	for from := 0; from < b.Len; from += vector.BatchSize {
		if err := next.Push(s.picker.Slice(b.Columns, from, min(from+vector.BatchSize, b.Len))); err != nil {
			return err
		}
	}
	return nil
}
