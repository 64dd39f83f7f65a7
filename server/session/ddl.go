package session

import (
	"context"
	"strings"

	"github.com/shoaldb/shoal/server/syscat"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// checkStorable refuses the schemas whose relations are not in the store.
func checkStorable(schema string) error {
	if schema == syscat.Name || pgcatalog.IsBuiltin(schema) {
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", schema)
	}
	return nil
}

func (s *Session) createTable(p *portal, stmt *bind.CreateTable) (rows int64, err error) {
	if err := checkStorable(stmt.Table.Name.Schema); err != nil {
		return 0, err
	}
	table, err := s.tx.store.CreateTable(p.env.Context, stmt.Table)
	if err == nil && stmt.OnCommit != bind.KeepRows {
		s.onCommit[table.ID] = stmt.OnCommit
	}
	if err != nil || stmt.Rows == nil {
		return 0, err
	}
	return s.insert(p, stmt.Into(table))
}

func (s *Session) createView(ctx context.Context, stmt *bind.CreateView) error {
	if err := checkStorable(stmt.View.Name.Schema); err != nil {
		return err
	}
	if err := s.tx.store.CreateView(ctx, stmt.View, stmt.Replace); err != nil {
		return err
	}
	return s.replace(ctx, stmt.Followers)
}

func (s *Session) createPartition(ctx context.Context, stmt *bind.CreatePartition) error {
	if err := checkStorable(stmt.Name.Schema); err != nil {
		return err
	}
	_, err := s.tx.store.CreatePartition(ctx, s.engine.Node.Blocks, stmt.Parent.ID, stmt.Name, stmt.Bound, stmt.Buckets)
	return err
}

func (s *Session) attachPartition(p *portal, stmt *bind.AttachPartition) error {
	partition, reload, err := s.tx.store.AttachPartition(p.env.Context, s.engine.Node.Blocks, stmt.Parent.ID, stmt.Table.ID, stmt.Bound)
	if err == nil && reload {
		_, err = s.insert(p, stmt.Into(partition))
	}
	return err
}

func (s *Session) comment(stmt *bind.Comment) error {
	if stmt.Database != "" {
		id, err := s.databaseID(stmt.Database)
		if err != nil {
			return err
		}
		return s.tx.store.Comment(id, 0, stmt.Text)
	}
	if stmt.Relation != nil {
		if err := checkStorable(stmt.Relation.Name.Schema); err != nil {
			return err
		}
		return s.tx.store.Comment(stmt.Relation.ID, stmt.Column, stmt.Text)
	}
	for _, schema := range s.tx.store.Schemas() {
		if schema.Name == stmt.Schema {
			return s.tx.store.Comment(schema.ID, 0, stmt.Text)
		}
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", stmt.Schema)
}

func (s *Session) truncate(ctx context.Context, stmt *bind.Truncate) error {
	for _, table := range stmt.Tables {
		if err := s.tx.store.Truncate(table.ID); err != nil {
			return err
		}
	}
	return s.restart(ctx, stmt.Restarts)
}

func (s *Session) dropSchemas(ctx context.Context, stmt *bind.DropSchemas) error {
	for _, name := range stmt.Names {
		if err := checkStorable(name); err != nil {
			return err
		}
		if err := s.checkUnusedElsewhere(ctx, s.tx.store.RelationsIn(name), stmt.Cascade); err != nil {
			return err
		}
	}
	return s.announceCascade(s.tx.store.DropSchemas(stmt.Names, stmt.Cascade))
}

func (s *Session) dropRelations(ctx context.Context, stmt *bind.DropRelations) error {
	ids := make([]catalog.ID, len(stmt.Relations))
	for i, relation := range stmt.Relations {
		if err := checkStorable(relation.Describe().Name.Schema); err != nil {
			return err
		}
		ids[i] = relation.Describe().ID
	}
	if err := s.checkUnusedElsewhere(ctx, stmt.Relations, stmt.Cascade); err != nil {
		return err
	}
	return s.announceCascade(s.tx.store.Drop(ids, stmt.Cascade))
}

// announceCascade tells the client what else a successful DROP took with it.
func (s *Session) announceCascade(dropped []string, err error) error {
	if err != nil || len(dropped) == 0 {
		return err
	}
	lines := make([]string, len(dropped))
	for i, label := range dropped {
		lines[i] = "drop cascades to " + label
	}
	notice := sqlerr.New(sqlerr.SuccessfulCompletion, "%s", lines[0])
	if len(lines) > 1 {
		notice = sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %d other objects", len(lines)).WithDetail("%s", strings.Join(lines, "\n"))
	}
	s.notify(bind.Notice, notice)
	return nil
}
