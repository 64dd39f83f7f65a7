package pipeline

import "github.com/shoaldb/shoal/sql/value/vector"

// maxBatchBytes bounds what an operator copies or computes on before it next asks the budget, or looks for a cancel.
const maxBatchBytes = 4 << 20

// Bounded returns out behind a sink that cuts a batch of wide rows into several. One row may be of any size.
func Bounded(out Sink) Sink {
	return func(w *Worker) LocalSink { return &bounded{LocalSink: out(w)} }
}

type bounded struct {
	LocalSink
	picker vector.BatchPicker
}

func (s *bounded) Push(b *vector.Batch) error {
	size := b.Size()
	if size <= maxBatchBytes {
		return s.LocalSink.Push(b)
	}
	rows := max(b.Len*maxBatchBytes/size, 1)
	for from := 0; from < b.Len; from += rows {
		if err := s.LocalSink.Push(s.picker.Slice(b.Columns, from, min(from+rows, b.Len))); err != nil {
			return err
		}
	}
	return nil
}
