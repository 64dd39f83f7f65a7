package session

import (
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// optimize commits by itself, table by table, so no rollback could undo it.
func (s *Session) optimize(p *portal, stmt *bind.Optimize) error {
	if s.tx.inBlock() {
		return sqlerr.New(sqlerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", stmt.Tag)
	}
	if s.values().SnapshotAt != "" {
		return s.checkWritable(stmt.Tag)
	}
	tables := stmt.Tables
	if tables == nil {
		for _, relation := range s.tx.store.Relations() {
			if table, isTable := relation.(*catalog.Table); isTable && table.Parent == nil {
				tables = append(tables, table)
			}
		}
	}
	tables, err := s.maintainable(p.actor, stmt, tables)
	if err != nil {
		return err
	}
	leave, err := s.engine.Gate.Enter(p.env.Context, p.entry.Enqueue)
	if p.entry.Dequeue(); err != nil {
		return err
	}
	defer leave()
	// A temporary table is not in the store, and is left as it is.
	for _, table := range tables {
		if err := s.engine.Upkeep.Optimize(p.env, table, s.login.User); err != nil {
			return err
		}
	}
	return nil
}

// maintainable leaves out the tables that the user may not compact. VACUUM warns of each, and OPTIMIZE fails.
func (s *Session) maintainable(user access.Actor, stmt *bind.Optimize, tables []*catalog.Table) (allowed []*catalog.Table, _ error) {
	for _, table := range tables {
		switch o := access.OfRelation(user.Catalog, table); {
		case user.Can(access.Maintain, o) || user.Inherits(access.DatabaseOwner):
			allowed = append(allowed, table)
		case stmt.Tag == "VACUUM":
			s.warn(sqlerr.Warning, `permission denied to vacuum "`+o.Name+`", skipping it`)
		default:
			return nil, user.Require(access.Maintain, o)
		}
	}
	return allowed, nil
}

func (s *Session) restore(p *portal, stmt *bind.Restore) error {
	return s.tx.store.RestoreTable(p.env, s.engine.Node.Blocks, stmt.Names, stmt.Moment)
}

// rebindIfStale is for a write that was bound before another statement took a new snapshot, as
// the extended protocol allows. The ids of the rows that it would read may mean others by now.
func (s *Session) rebindIfStale(p *portal) error {
	if s.tx.store == nil || s.tx.store.Generation() == p.env.Generation {
		return nil
	}
	return s.bind(p)
}
