package engine

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/exec/workload"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Spool holds rows for a client, mostly on disk, until its execution is closed. One goroutine uses it at a time.
type Spool struct {
	x       *Execution
	columns []statement.Column
	// These are nil until there is a row.
	room    *workload.Held
	spiller *spill.Spiller
	rows    *spill.Buffer
	length  int64
	// ends has, for the chunks that Read has seen, how many rows there are up to the end of each.
	ends []int64
}

// NewSpool returns an empty one.
func (x *Execution) NewSpool(columns []statement.Column) *Spool {
	s := &Spool{x: x, columns: columns}
	x.spools = append(x.spools, s)
	return s
}

// Append is a Sink.
func (s *Spool) Append(batch *vector.Batch) error {
	if s.rows == nil {
		s.open()
	}
	if err := s.room.Check(); err != nil {
		return err
	}
	s.rows.Append(batch)
	s.length += int64(batch.Len)
	if s.room.MustSpill() && s.x.env.Settings.EnableSpill {
		return s.rows.Spill()
	}
	return s.rows.Relieve()
}

func (s *Spool) open() {
	node, env := s.x.engine.Node, s.x.env
	columns := make([]types.Type, len(s.columns))
	for i, column := range s.columns {
		columns[i] = column.Type
	}
	s.room = node.Workloads.Hold(s.x.workloadGroup(), &env.Settings)
	s.spiller = spill.NewSpiller(&pipeline.Task{Env: env, Pool: node.Pool, Disk: s.room.Disk, Account: s.room.Memory, Stats: &pipeline.Stats{}}, spill.Exchange)
	s.rows = s.spiller.NewBuffer(columns)
}

// Len returns how many rows have been appended.
func (s *Spool) Len() int64 { return s.length }

// Read lends the rows numbered [from, to), in their order or backward, and keeps them.
func (s *Spool) Read(from, to int64, backward bool, emit Sink) (err error) {
	if from == to {
		return nil
	}
	chunks := s.rows.Chunks()
	for i := len(s.ends); i < len(chunks); i++ {
		s.ends = append(s.ends, int64(chunks[i].Rows))
		if i > 0 {
			s.ends[i] += s.ends[i-1]
		}
	}
	var picker vector.BatchPicker
	for from < to && err == nil {
		next := from
		if backward {
			next = to - 1
		}
		at, _ := slices.BinarySearch(s.ends, next+1)
		start := s.ends[at] - int64(chunks[at].Rows)
		var wanted []int32
		for row := max(from, start); row < min(to, s.ends[at]); row++ {
			wanted = append(wanted, int32(row-start))
		}
		if backward {
			slices.Reverse(wanted)
			to = max(from, start)
		} else {
			from = s.ends[at]
		}
		err = chunks[at].Read(func(rows *vector.Batch) error {
			for some := range slices.Chunk(wanted, vector.BatchSize) {
				if err := emit(picker.Pick(rows.Columns, some)); err != nil {
					return err
				}
			}
			return context.Cause(s.x.ctx)
		})
	}
	return err
}

// Drain gives up the rows in their order.
func (s *Spool) Drain(emit Sink) error {
	if s.rows == nil {
		return nil
	}
	// A chunk stays in memory for as long as the client takes over it.
	if err := s.room.Check(); err != nil {
		return err
	}
	return s.rows.Drain(emit)
}

// Free gives up the rows before the execution is closed.
func (s *Spool) Free() {
	if s.rows != nil {
		s.spiller.Close()
		s.room.Memory.Close()
	}
	s.rows = nil
}

func (x *Execution) freeSpools() {
	for _, s := range x.spools {
		s.Free()
	}
	x.spools = nil
}
