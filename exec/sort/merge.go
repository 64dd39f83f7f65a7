package sort

import (
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Stream gives sorted rows in batches that are not empty, and nil at its end. A batch lasts until the next call.
type Stream func() (*vector.Batch, error)

// Merge pushes the rows of sorted streams to next, in order. Ties go to the earlier stream.
func Merge(keys []Key, columns []types.Type, streams []Stream, next pipeline.LocalSink) error {
	m := merger{keys: keys, staged: vector.NewTable(columns, nil), next: next}
	for rank, stream := range streams {
		batch, err := stream()
		if err != nil {
			return err
		}
		if batch != nil {
			m.heap = append(m.heap, &cursor{stream: stream, rank: rank, batch: batch})
		}
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.siftDown(i)
	}
	for len(m.heap) > 1 {
		if err := m.takeLeast(); err != nil {
			return err
		}
	}
	if len(m.heap) == 0 {
		return nil
	}
	return m.heap[0].drain(next)
}

// cursor is a stream's place. The rows from flushed to row have been taken and not yet pushed.
type cursor struct {
	stream  Stream
	rank    int
	batch   *vector.Batch
	row     int
	flushed int
	staged  int32 // where the next of those rows is in the merger's table
}

func (c *cursor) drain(next pipeline.LocalSink) (err error) {
	var rest vector.BatchPicker
	var slicer pipeline.Slicer
	for batch := rest.Slice(c.batch.Columns, c.row, c.batch.Len); batch != nil && err == nil; {
		err = slicer.Push(next, batch)
		if err == nil {
			batch, err = c.stream()
		}
	}
	return err
}

type merger struct {
	keys   []Key
	heap   []*cursor
	taken  []*cursor // whose row each row of the next batch is
	staged *vector.Table
	rows   []int32
	picker vector.BatchPicker
	next   pipeline.LocalSink
}

func (m *merger) takeLeast() (err error) {
	least := m.heap[0]
	least.row++
	m.taken = append(m.taken, least)
	if len(m.taken) == vector.BatchSize || least.row == least.batch.Len {
		if err := m.flush(); err != nil {
			return err
		}
	}
	if least.row == least.batch.Len {
		least.row, least.flushed = 0, 0
		if least.batch, err = least.stream(); err != nil {
			return err
		}
		if last := len(m.heap) - 1; least.batch == nil {
			m.heap[0], m.heap = m.heap[last], m.heap[:last]
		}
	}
	m.siftDown(0)
	return nil
}

// flush copies each cursor's taken rows in one piece, and then interleaves them.
func (m *merger) flush() error {
	m.staged.Reset()
	for _, c := range m.heap {
		c.staged = int32(m.staged.Len)
		if c.row > c.flushed {
			m.staged.Append(m.picker.Slice(c.batch.Columns, c.flushed, c.row))
		}
		c.flushed = c.row
	}
	m.rows = m.rows[:0]
	for _, c := range m.taken {
		m.rows = append(m.rows, c.staged)
		c.staged++
	}
	m.taken = m.taken[:0]
	return m.next.Push(m.picker.Pick(m.staged.Batch().Columns, m.rows))
}

func (m *merger) siftDown(i int) {
	for child := 2*i + 1; child < len(m.heap); i, child = child, 2*child+1 {
		if child+1 < len(m.heap) && m.before(m.heap[child+1], m.heap[child]) {
			child++
		}
		if !m.before(m.heap[child], m.heap[i]) {
			return
		}
		m.heap[i], m.heap[child] = m.heap[child], m.heap[i]
	}
}

func (m *merger) before(a, b *cursor) bool {
	order := Compare(m.keys, a.batch, a.row, b.batch, b.row)
	return order < 0 || order == 0 && a.rank < b.rank
}
