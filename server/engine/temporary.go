package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/storage/txn"
)

// DropTemporary is DISCARD TEMP, which a rollback undoes like any other DROP.
func (t *Transaction) DropTemporary(ctx context.Context) error {
	if err := t.refresh(ctx); err != nil {
		return err
	}
	schema := t.store.Access().Child(t.backend.database, catalog.TempSchema)
	if schema == nil {
		return nil
	}
	_, err := t.store.Drop([]catalog.ID{schema.ID}, true)
	return err
}

// applyOnCommit empties or drops the temporary tables that were created to be. It is the last
// step of a transaction, so those to be dropped are gone afterwards whether or not that commits.
func (t *Transaction) applyOnCommit() error {
	b, store := t.backend, t.store
	if len(b.onCommit) == 0 {
		return nil
	}
	defer maps.DeleteFunc(b.onCommit, func(_ catalog.ID, action statement.OnCommit) bool { return action == statement.DropTable })
	var dropped []catalog.ID
	for _, relation := range store.Relations() {
		switch id := relation.Describe().ID; {
		case b.onCommit[id] == statement.DropTable:
			dropped = append(dropped, id)
		case b.onCommit[id] == statement.DeleteRows && store.Contents(id).Rows > 0:
			if err := store.Truncate(id); err != nil {
				return err
			}
		}
	}
	if dropped == nil {
		return nil
	}
	_, err := store.Drop(dropped, true)
	return err
}

// publishTemporary lets other sessions see what this one's temporary relations depend on. open may be nil.
func (b *Backend) publishTemporary(open *txn.Txn) {
	if uses := b.temporary.Uses(open); len(uses)+len(b.activity.temporaryUses) > 0 {
		b.publish(func(a *activity) { a.temporaryUses = uses })
	}
}

// checkUnusedElsewhere refuses to drop a type that another session's temporary relation uses, since only that session could alter it.
func (x *Execution) checkUnusedElsewhere(drop *statement.Drop) error {
	var doomed []catalog.Relation
	rights := x.tx.store.Access()
	for _, id := range drop.IDs {
		if object := rights.Object(id); object != nil && object.Class == access.Schema {
			doomed = append(doomed, x.tx.store.RelationsIn(object.Name)...)
		}
		doomed = append(doomed, x.tx.store.ByID(id))
	}
	doomed = slices.DeleteFunc(doomed, func(relation catalog.Relation) bool { return !catalog.IsType(relation) })
	if len(doomed) == 0 {
		return nil
	}
	for _, other := range x.engine.System.Sessions(x.ctx) {
		for _, t := range doomed {
			switch header := t.Describe(); {
			case other.PID == int(x.key.PID) || !slices.Contains(other.TemporaryUses, header.ID):
			case drop.Cascade:
				return sqlerr.Unsupported("dropping type %s while another session's temporary relation uses it", header.Name.Name)
			default:
				return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop type %s because other objects depend on it", header.Name.Name).
					WithDetail("A temporary relation of another session depends on it.")
			}
		}
	}
	return context.Cause(x.ctx)
}

// checkUnheldElsewhere refuses to retype an attribute of a composite whose values another session's temporary table may hold.
func (x *Execution) checkUnheldElsewhere(changed catalog.Relation) error {
	was, isType := x.tx.store.ByID(changed.Describe().ID).(*catalog.Type)
	if !isType || !slices.ContainsFunc(changed.Describe().Columns, func(c catalog.Column) bool {
		at := was.Position(c.ID)
		return at >= 0 && was.Columns[at].Type.OID() != c.Type.OID()
	}) {
		return nil
	}
	for _, other := range x.engine.System.Sessions(x.ctx) {
		if other.PID != int(x.key.PID) && slices.Contains(other.TemporaryUses, was.ID) {
			return sqlerr.Unsupported("altering type %s while another session's temporary relation uses it", was.Name.Name)
		}
	}
	return context.Cause(x.ctx)
}
