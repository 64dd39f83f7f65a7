package session

import (
	"errors"
	"math"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// source pushes all the rows of a result.
type source func(emit engine.Sink) error

// stream takes a source's rows a few at a time. Between takes the source waits
// inside its call of emit, which pauses its query and holds no worker.
type stream struct {
	// source is nil once it has been started.
	source source
	// The source lends a batch through batches, and is told through returned to go on.
	batches  chan *vector.Batch
	returned chan struct{}
	err      error

	batch *vector.Batch
	taken int // of batch's rows
}

var errAbandoned = errors.New("the rest of the result is not wanted")

// take passes on up to limit rows, and returns how many. Fewer means that they have ended.
func (s *stream) take(limit int64, emit engine.Sink) (count int64, err error) {
	if all := s.source; all != nil && limit == math.MaxInt64 {
		s.source = nil
		s.err = all(func(batch *vector.Batch) error {
			count += int64(batch.Len)
			return emit(batch)
		})
		return count, s.err
	}
	for count < limit && s.fill() {
		rows := int(min(limit-count, int64(s.batch.Len-s.taken)))
		part := slice(s.batch, s.taken, s.taken+rows)
		s.taken += rows
		count += int64(rows)
		if err := emit(part); err != nil {
			return count, err
		}
	}
	return count, s.err
}

// unread returns how many rows can be taken without waiting for the source.
func (s *stream) unread() int64 {
	if s.batch == nil {
		return 0
	}
	return int64(s.batch.Len - s.taken)
}

// fill reports whether there is another row.
func (s *stream) fill() bool {
	if s.source != nil {
		s.start()
	}
	for s.batches != nil && (s.batch == nil || s.taken == s.batch.Len) {
		if s.batch != nil {
			s.returned <- struct{}{}
		}
		s.batch, s.taken = <-s.batches, 0
		if s.batch == nil {
			s.batches = nil
		}
	}
	return s.batch != nil
}

func (s *stream) start() {
	all, batches, returned := s.source, make(chan *vector.Batch), make(chan struct{})
	s.source, s.batches, s.returned = nil, batches, returned
	go func() {
		defer close(batches)
		defer sqlerr.Recover(&s.err)
		s.err = all(func(batch *vector.Batch) error {
			batches <- batch
			if _, wanted := <-returned; !wanted {
				return errAbandoned
			}
			return nil
		})
	}()
}

// close returns once the source has.
func (s *stream) close() {
	if s.batches == nil {
		return
	}
	close(s.returned)
	for range s.batches {
	}
	s.batches, s.batch = nil, nil
}

func slice(batch *vector.Batch, from, to int) *vector.Batch {
	if to-from == batch.Len {
		return batch
	}
	part := &vector.Batch{Len: to - from, Columns: make([]*vector.Vector, len(batch.Columns))}
	for i, column := range batch.Columns {
		part.Columns[i] = new(column.Slice(from, to))
	}
	return part
}
