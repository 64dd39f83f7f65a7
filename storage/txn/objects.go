package txn

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/state"
)

// NewMembers returns the keys of the members that the transaction has added to enums that it did not create, by enum.
func (t *Txn) NewMembers() (added map[uint32][]string) {
	if t.alteredEnums == nil {
		return nil
	}
	added = map[uint32][]string{}
	before := t.temp.graft(t.base)
	for _, id := range t.alteredEnums {
		was, now := before.Get(id), t.working.Get(id)
		if was == nil || now == nil {
			continue
		}
		for _, member := range now.Members {
			if !slices.ContainsFunc(was.Members, func(old types.Member) bool { return old.Key == member.Key }) {
				added[uint32(id)] = append(added[uint32(id)], member.Key)
			}
		}
	}
	return added
}

// ByID returns a relation of the transaction's database, or nil.
func (t *Txn) ByID(id catalog.ID) catalog.Relation {
	if e := t.read().Get(id); e != nil && e.Relation != nil && t.working.Get(e.Parent).Parent == t.database {
		return t.working.RelationOf(e)
	}
	return nil
}

// RelationsIn lists the relations of a schema by name.
func (t *Txn) RelationsIn(schema string) (relations []catalog.Relation) {
	if parent := t.read().Child(t.database, schema); parent != nil {
		for _, e := range t.working.Children(parent.ID) {
			if e.Kind != state.KindExtension && e.Routine == nil {
				relations = append(relations, t.working.RelationOf(e))
			}
		}
	}
	return relations
}

// Attached returns the sequences and indexes that belong to a table, or the tables, partitions and indexes that use a sequence or an enum.
func (t *Txn) Attached(id catalog.ID) (relations []catalog.Relation) {
	for _, e := range t.read().OtherUsers(id) {
		if e.Query == "" && e.Routine == nil {
			relations = append(relations, t.working.RelationOf(e))
		}
	}
	return relations
}

// dropOrphans drops the sequences and indexes of the columns that a table, and so its partitions, no longer has.
func (t *Txn) dropOrphans(table *state.Definition, cascade bool) error {
	var orphans []catalog.ID
	for queue := t.working.Dependents(table.ID); len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if e.Partition != nil {
			queue = append(queue, t.working.Dependents(e.ID)...)
		}
		if slices.ContainsFunc(e.OfColumns, func(id catalog.ColumnID) bool {
			at := table.PositionOf(id)
			return at < 0 || e.Identity && !table.Columns[at].Generated.IsIdentity()
		}) {
			orphans = append(orphans, e.ID)
		}
	}
	_, err := t.Drop(orphans, cascade)
	return err
}

// CreateDatabase adds a database that has the schema public.
func (t *Txn) CreateDatabase(ctx context.Context, name, collation string) (err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	if err := t.RequireFormat(2, "a database's locale"); err != nil && collation != "" {
		return err
	}
	d := &state.Definition{Kind: state.KindDatabase, Name: name, Collation: collation}
	if err := t.define(ctx, d); err != nil {
		return err
	}
	return t.define(ctx, &state.Definition{Kind: state.KindSchema, Parent: d.ID, Name: state.DefaultSchema, Rights: access.PublicSchemaRights()})
}

// Collation returns that of the transaction's database, which never changes.
func (t *Txn) Collation() string {
	if database := t.working.Get(t.database); database != nil {
		return database.Collation
	}
	return ""
}

// Databases lists the store's databases by name.
func (t *Txn) Databases() (databases []catalog.Database) {
	for _, e := range t.read().Children(0) {
		if e.Kind == state.KindDatabase {
			databases = append(databases, catalog.Database{ID: e.ID, Name: e.Name, Comment: e.Comment, Collation: e.Collation})
		}
	}
	return databases
}

// DatabaseSize returns the bytes that the tables of any database take in the store.
func (t *Txn) DatabaseSize(database catalog.ID) (size int64) {
	for _, schema := range t.read().Children(database) {
		for _, e := range t.working.Children(schema.ID) {
			if e.Kind != state.KindTable {
				continue
			}
			for _, segment := range e.Rows.Contents().Segments {
				size += segment.Bytes
			}
		}
	}
	return size
}

// Rename gives a database or a schema another name.
func (t *Txn) Rename(id catalog.ID, name string) error {
	e := t.read().Get(id)
	switch {
	case e == nil || e.Relation != nil:
		return state.ErrGone(id)
	case e.Name == name:
		return state.ErrDuplicate(e)
	case isTemp(id):
		return sqlerr.Unsupported("renaming a temporary schema")
	}
	d := *e.Definition
	d.Name = name
	return t.addSteps(step{Change: state.Change{Replace: &d}, action: "rename " + e.Label() + " to " + name})
}
