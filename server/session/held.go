package session

import (
	"math"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// holdCursors runs to their end the queries of the cursors that outlive the transaction's snapshot.
func (s *Session) holdCursors() error {
	for _, cursor := range s.portals {
		if cursor.hold && cursor.freeHeld == nil && !cursor.spent {
			err := s.watch(cursor, func() error { return s.holdRows(cursor) })
			if s.finish(cursor, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// maxHeldInMemory is small because a held cursor may wait for hours, and nothing can ask it to spill later.
const maxHeldInMemory = 4 << 20

func (s *Session) holdRows(cursor *portal) error {
	columns := make([]types.Type, len(cursor.columns))
	for i, column := range cursor.columns {
		columns[i] = column.Type
	}
	account := s.engine.Node.Budget.Child("a held cursor", cursor.env.Settings.QueryMemoryLimit)
	task := &pipeline.Task{Env: cursor.env, Pool: s.engine.Node.Pool, Disk: s.engine.Node.Disk, Account: account, Stats: &pipeline.Stats{}}
	spiller := spill.NewSpiller(task, spill.Exchange)
	cursor.freeHeld = func() {
		spiller.Close()
		account.Close()
	}
	rest := spiller.NewBuffer(columns)
	_, err := s.take(cursor, math.MaxInt64, func(batch *vector.Batch) error {
		if rest.Append(batch); account.Used() > maxHeldInMemory && cursor.env.Settings.EnableSpill {
			return rest.Spill()
		}
		return rest.Relieve()
	})
	if err == nil {
		cursor.rows = &stream{source: rest.Drain}
	}
	return err
}
