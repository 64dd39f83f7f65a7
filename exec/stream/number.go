package stream

import (
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Ordinality is the operator. A row's number is its morsel's, and then a count of all the rows so far.
func Ordinality(input pipeline.Input, out pipeline.Sink) error {
	n := &numbering{}
	return input(func(w *pipeline.Worker) pipeline.LocalSink {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.open++
		return &numberingLocalSink{numbering: n, worker: w, next: out(w), numbers: vector.NewBuilder(types.Int8, nil)}
	})
}

type numbering struct {
	mu         sync.Mutex
	open, rows int64
	// Each branch of a Union numbers its morsels from 0. base puts them after the highest of the earlier branches.
	base, highest int64
}

type numberingLocalSink struct {
	*numbering
	worker  *pipeline.Worker
	next    pipeline.LocalSink
	numbers *vector.Builder
	batch   vector.Batch
}

func (l *numberingLocalSink) Push(b *vector.Batch) error {
	const countBits = 36
	l.mu.Lock()
	morsel := l.base + int64(l.worker.Morsel)
	first := morsel<<countBits + l.rows
	l.rows, l.highest = l.rows+int64(b.Len), max(l.highest, morsel)
	l.mu.Unlock()
	l.numbers.Reset()
	for i, numbers := 0, vector.Extend[int64](l.numbers, b.Len); i < b.Len; i++ {
		numbers[i] = first + int64(i)
	}
	l.batch = vector.Batch{Len: b.Len, Columns: append(append(l.batch.Columns[:0], b.Columns...), l.numbers.Vector())}
	return l.next.Push(&l.batch)
}

func (l *numberingLocalSink) Close() error {
	l.mu.Lock()
	l.open--
	if l.open == 0 {
		l.base = l.highest
	}
	l.mu.Unlock()
	return l.next.Close()
}
