package session

import (
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/vector"
)

// writeReturning computes a write's rows, stores them, and leaves the portal with those to be returned.
// So the client sees no row of a statement that then fails.
func (s *Session) writeReturning(p *portal, stmt *bind.Returning, w *write) (tag string, err error) {
	if p.freeHeld != nil { // by an attempt that lost to another transaction
		p.freeHeld()
	}
	account := s.engine.Node.Budget.Child("RETURNING", p.env.Settings.QueryMemoryLimit)
	rows := vector.NewTable(plan.Types(stmt.Rows.Root.Columns()), account)
	p.freeHeld = func() {
		rows.Free()
		account.Close()
	}
	err = s.query(p, stmt.Rows, func(batch *vector.Batch) error {
		rows.Append(batch)
		return account.Require(0)
	})
	if err != nil {
		return "", err
	}
	returned := stmt.Supply(rows.Batch())
	p.rows = &stream{source: func(emit sink) (err error) {
		for from := 0; from < returned.Len && err == nil; from += vector.BatchSize {
			err = emit(slice(returned, from, min(from+vector.BatchSize, returned.Len)))
		}
		return err
	}}
	return w.run()
}
