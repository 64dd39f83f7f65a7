package session

import (
	"context"
	"strings"

	"github.com/shoaldb/shoal/server/syscat"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// checkStorable refuses the schemas whose relations are not in the store.
func checkStorable(schema string) error {
	switch schema {
	case catalog.TempSchema:
		return sqlerr.Unsupported("a temporary table or view")
	case syscat.Name:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", schema)
	}
	return nil
}

func (s *Session) createTable(p *portal, stmt *bind.CreateTable) (tag string, err error) {
	table, err := s.defineTable(p.env.Context, stmt)
	if err != nil || stmt.Rows == nil {
		return "CREATE TABLE", err
	}
	rows, _, err := s.insert(p, stmt.Into(table))
	return counted("SELECT", rows), err
}

func (s *Session) defineTable(ctx context.Context, stmt *bind.CreateTable) (*catalog.Table, error) {
	if err := checkStorable(stmt.Table.Name.Schema); err != nil {
		return nil, err
	}
	return s.tx.store.CreateTable(ctx, stmt.Table)
}

// changeCatalog runs the DDL that has no query in it.
func (s *Session) changeCatalog(ctx context.Context, bound bind.Statement) error {
	store := s.tx.store
	switch stmt := bound.(type) {
	case *bind.CreateSchema:
		return store.CreateSchema(ctx, stmt.Name)
	case *bind.CreateView:
		if err := checkStorable(stmt.View.Name.Schema); err != nil {
			return err
		}
		return store.CreateView(ctx, stmt.View, stmt.Replace)
	case *bind.DropSchemas:
		for _, name := range stmt.Names {
			if err := checkStorable(name); err != nil {
				return err
			}
		}
		return s.announceCascade(store.DropSchemas(stmt.Names, stmt.Cascade))
	case *bind.DropRelations:
		ids := make([]catalog.ID, len(stmt.Relations))
		for i, relation := range stmt.Relations {
			if err := checkStorable(relation.Describe().Name.Schema); err != nil {
				return err
			}
			ids[i] = relation.Describe().ID
		}
		return s.announceCascade(store.Drop(ids, stmt.Cascade))
	case *bind.Truncate:
		for _, table := range stmt.Tables {
			if err := store.Truncate(table.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// announceCascade tells the client what else a successful DROP took with it.
func (s *Session) announceCascade(dropped []catalog.Relation, err error) error {
	if err != nil || len(dropped) == 0 {
		return err
	}
	lines := make([]string, len(dropped))
	for i, relation := range dropped {
		kind := "table"
		if _, isView := relation.(*catalog.View); isView {
			kind = "view"
		}
		lines[i] = "drop cascades to " + kind + " " + strings.TrimPrefix(relation.Describe().Name.String(), "public.")
	}
	notice := sqlerr.New(sqlerr.SuccessfulCompletion, "%s", lines[0])
	if len(lines) > 1 {
		notice = sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %d other objects", len(lines)).WithDetail("%s", strings.Join(lines, "\n"))
	}
	s.notify(bind.Notice, notice)
	return nil
}
