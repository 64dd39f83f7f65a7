package session

import (
	"context"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func (s *Session) alter(p *portal, stmt *bind.Alter) error {
	store, altered := s.tx.store, stmt.Relations[0].Describe()
	if err := checkStorable(altered.Name.Schema); err != nil {
		return err
	}
	if len(stmt.Dropped) > 0 {
		if err := s.announceCascade(store.Drop(stmt.Dropped, true)); err != nil {
			return err
		}
	}
	if err := s.prepareRows(p, stmt, altered); err != nil {
		return err
	}
	if err := s.replace(p.env.Context, stmt.Relations); err != nil {
		return err
	}
	if err := s.restart(p.env.Context, stmt.Restarts); err != nil {
		return err
	}
	if stmt.Buckets > 0 {
		if err := store.SetBuckets(altered.ID, stmt.Buckets); err != nil {
			return err
		}
	}
	if stmt.Rewrite == nil {
		return nil
	}
	_, err := s.insert(p, stmt.Into(store.Relation(altered.Name).(*catalog.Table)))
	return err
}

// prepareRows leaves a table no row that its new definition would refuse.
func (s *Session) prepareRows(p *portal, stmt *bind.Alter, table *catalog.Header) error {
	switch {
	case stmt.Rewrite != nil:
		return s.tx.store.Truncate(table.ID)
	case stmt.Violation == nil:
		return nil
	}
	return s.query(p, stmt.Violation, func(names *vector.Batch) error {
		if names.Len == 0 {
			return nil
		}
		return sqlerr.New(sqlerr.CheckViolation,
			`check constraint "%s" of relation "%s" is violated by some row`, names.Columns[0].String(0), table.Name.Name)
	})
}

// replace installs new definitions, except of what has just been dropped.
func (s *Session) replace(ctx context.Context, relations []catalog.Relation) error {
	for _, relation := range relations {
		if s.tx.store.ByID(relation.Describe().ID) == nil {
			continue
		}
		if _, err := s.tx.store.Alter(ctx, s.engine.Node.Blocks, relation); err != nil {
			return err
		}
	}
	return nil
}
