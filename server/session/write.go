package session

import (
	"cmp"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// write is a statement that changes the database.
type write struct {
	// command names it in errors.
	command string
	run     func() (tag string, err error)
}

// asWrite returns nil for a statement that changes nothing.
func (s *Session) asWrite(p *portal, bound bind.Statement) *write {
	ctx, store := p.env.Context, s.tx.store
	switch stmt := bound.(type) {
	case *bind.Insert:
		return counting("INSERT", "INSERT 0", func() (int64, error) { return s.insert(p, stmt) })
	case *bind.Modify:
		return counting(stmt.Command, strings.Replace(stmt.Command, "INSERT", "INSERT 0", 1), func() (int64, error) { return s.modify(p, stmt) })
	case *bind.Returning:
		return s.returning(p, s.asWrite(p, stmt.Write).command, stmt)
	case *bind.WithWrites:
		return s.returning(p, "a data-modifying statement in WITH", stmt)
	case *bind.CopyFrom:
		return counting("COPY FROM", "COPY", func() (int64, error) { return s.copyFrom(p, stmt) })
	case *bind.Truncate:
		return ddl("TRUNCATE TABLE", func() error { return s.truncate(ctx, stmt) })
	case *bind.Restore:
		return ddl("RESTORE TABLE", func() error { return s.restore(p, stmt) })
	case *bind.CreateSchema:
		return ddl("CREATE SCHEMA", func() error {
			store.ActAs(cmp.Or(stmt.Owner, p.actor.ID))
			return store.CreateSchema(ctx, stmt.Name)
		})
	case *bind.CreateTable:
		if stmt.Rows != nil {
			return counting("CREATE TABLE AS", "SELECT", func() (int64, error) { return s.createTable(p, stmt) })
		}
		return ddl(stmt.Tag, func() error { _, err := s.createTable(p, stmt); return err })
	case *bind.CreatePartition:
		return ddl("CREATE TABLE", func() error { return s.createPartition(ctx, stmt) })
	case *bind.CreateView:
		return ddl("CREATE VIEW", func() error { return s.createView(ctx, stmt) })
	case *bind.Alter:
		return ddl(stmt.Tag, func() error { return s.alter(p, stmt) })
	case *bind.AttachPartition:
		return ddl("ALTER TABLE", func() error { return s.attachPartition(p, stmt) })
	case *bind.DetachPartition:
		return ddl("ALTER TABLE", func() error { return store.DetachPartition(stmt.Parent.ID, stmt.Partition.ID) })
	case *bind.DropSchemas:
		return ddl("DROP SCHEMA", func() error { return s.dropSchemas(ctx, stmt) })
	case *bind.DropRelations:
		return ddl(stmt.Tag, func() error { return s.dropRelations(ctx, stmt) })
	case *bind.Administer:
		return ddl(stmt.Tag, func() error { return s.administer(p, stmt) })
	case *bind.Configure:
		return ddl(stmt.Tag, func() error { return s.configure(stmt) })
	case *bind.Comment:
		return ddl("COMMENT", func() error { return s.comment(stmt) })
	default:
		return s.asObjectWrite(p, bound)
	}
}

// ddl is a write whose tag is its command.
func ddl(command string, run func() error) *write {
	return &write{command, func() (string, error) { return command, run() }}
}

// counting is a write whose tag ends in a number of rows.
func counting(command, tag string, run func() (int64, error)) *write {
	return &write{command, func() (string, error) {
		rows, err := run()
		return counted(tag, rows), err
	}}
}

// changesOnlyTemporaryRows reports whether a statement is one that a read-only transaction may run all the same.
func changesOnlyTemporaryRows(bound bind.Statement) bool {
	var table *catalog.Table
	switch stmt := bound.(type) {
	case *bind.Insert:
		table = stmt.Table
	case *bind.Modify:
		table = stmt.Table
	case *bind.CopyFrom:
		table = stmt.Table
	case *bind.Returning:
		table = stmt.Table
	}
	return table != nil && table.Name.Schema == catalog.TempSchema
}

func (s *Session) runWrite(bound bind.Statement, w *write) (tag string, err error) {
	// ALTER SYSTEM is exempt as in PostgreSQL, or a default of read-only could not be taken back.
	exempt := w.command == "ALTER SYSTEM" || changesOnlyTemporaryRows(bound) && s.values().SnapshotAt == ""
	if !exempt {
		if err := s.checkWritable(w.command); err != nil {
			return "", err
		}
	}
	s.tx.store.ActAs(s.actorIn(nil).ID)
	defer s.publishTemporary(s.tx.store)
	return w.run()
}

// maxConflictRetries is high because each loss means that another statement has won, and many may be after one row.
const maxConflictRetries = 100

// autocommit runs and commits a write that is a transaction by itself. If it loses to
// another it is bound and run again, unless it has consumed the client's input.
func (s *Session) autocommit(p *portal) (string, error) {
	_, copies := p.bound.(*bind.CopyFrom)
	for retries := 0; ; retries++ {
		tag, err := s.perform(p)
		if err == nil {
			err = s.commitStore(s.tx.store.Autocommit)
		}
		s.tx.store.Rollback()
		s.tx.store = nil
		if !sqlerr.Is(err, sqlerr.SerializationFailure) || copies || retries == maxConflictRetries {
			return tag, err
		}
		time.Sleep(rand.N(time.Millisecond << min(retries, 6)))
		if err := s.bind(p); err != nil {
			return "", err
		}
	}
}
