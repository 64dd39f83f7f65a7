package session

import (
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// returning is a write that may return rows. It leaves the portal with those only
// once all is stored, so the client sees no row of a statement that then fails.
func (s *Session) returning(p *portal, command string, stmt bind.Statement) *write {
	return &write{command, func() (string, error) {
		if p.freeHeld != nil { // by an attempt that lost to another transaction
			p.freeHeld()
		}
		p.freeHeld = func() {}
		rows, tag, err := s.runHeld(p, stmt)
		if err == nil && rows != nil {
			p.rows = &stream{source: func(emit sink) (err error) {
				for from := 0; from < rows.Len && err == nil; from += vector.BatchSize {
					err = emit(slice(rows, from, min(from+vector.BatchSize, rows.Len)))
				}
				return err
			}}
		}
		return tag, err
	}}
}

// runHeld runs a query or a write to its end. Its rows, which are nil if it has no columns to return, last as long as the portal.
func (s *Session) runHeld(p *portal, bound bind.Statement) (rows *vector.Batch, tag string, err error) {
	switch stmt := bound.(type) {
	case *bind.WithWrites:
		for _, part := range stmt.Parts {
			if part.Rows, _, err = s.runHeld(p, part.Statement); err != nil {
				return nil, "", err
			}
		}
		return s.runHeld(p, stmt.Main)
	case *bind.Select:
		rows, err = s.holdResult(p, stmt.Query)
		return rows, counted("SELECT", int64(rows.Len)), err
	case *bind.Returning:
		if rows, err = s.holdResult(p, stmt.Rows); err != nil {
			return nil, "", p.withoutRow(stmt.Table, err)
		}
		rows, bound = stmt.Supply(rows), stmt.Write
	}
	tag, err = s.asWrite(p, bound).run()
	return rows, tag, err
}

func (s *Session) holdResult(p *portal, query *plan.Query) (*vector.Batch, error) {
	account := s.engine.Node.Budget.Child("RETURNING", p.env.Settings.QueryMemoryLimit)
	rows, freeEarlier := vector.NewTable(plan.Types(query.Root.Columns()), account), p.freeHeld
	p.freeHeld = func() {
		rows.Free()
		account.Close()
		freeEarlier()
	}
	err := s.query(p, query, func(batch *vector.Batch) error {
		rows.Append(batch)
		return account.Require(0)
	})
	return rows.Batch(), err
}
