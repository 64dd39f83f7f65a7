package session

import (
	"context"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/txn"
)

// dropTemporary is DISCARD TEMP, which a rollback undoes like any other DROP.
func (s *Session) dropTemporary(ctx context.Context) error {
	if err := s.refresh(ctx); err != nil || !s.tx.store.HasSchema(catalog.TempSchema) {
		return err
	}
	_, err := s.tx.store.DropSchemas([]string{catalog.TempSchema}, true)
	return err
}

// applyOnCommit empties or drops the temporary tables that were created to be. It is the last
// step of a transaction, so those to be dropped are gone afterwards whether or not that commits.
func (s *Session) applyOnCommit() error {
	if len(s.onCommit) == 0 {
		return nil
	}
	defer maps.DeleteFunc(s.onCommit, func(_ catalog.ID, action bind.OnCommit) bool { return action == bind.DropTable })
	store := s.tx.store
	var dropped []catalog.ID
	for _, relation := range store.Relations() {
		switch id := relation.Describe().ID; {
		case s.onCommit[id] == bind.DropTable:
			dropped = append(dropped, id)
		case s.onCommit[id] == bind.DeleteRows && store.Contents(id).Rows > 0:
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
func (s *Session) publishTemporary(open *txn.Txn) {
	if uses := s.temporary.Uses(open); len(uses)+len(s.activity.temporaryUses) > 0 {
		s.publish(func(a *activity) { a.temporaryUses = uses })
	}
}

// checkUnusedElsewhere refuses to drop an enum that another session's temporary relation uses, since only that session could alter it.
func (s *Session) checkUnusedElsewhere(ctx context.Context, doomed []catalog.Relation, cascade bool) error {
	enums := slices.DeleteFunc(slices.Clone(doomed), func(relation catalog.Relation) bool { return catalog.Noun(relation) != "type" })
	if len(enums) == 0 {
		return nil
	}
	for _, other := range s.engine.System.Sessions(ctx) {
		for _, enum := range enums {
			switch header := enum.Describe(); {
			case other.PID == int(s.key.PID) || !slices.Contains(other.TemporaryUses, header.ID):
			case cascade:
				return sqlerr.Unsupported("dropping type %s while another session's temporary relation uses it", header.Name.Name)
			default:
				return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop type %s because other objects depend on it", header.Name.Name).
					WithDetail("A temporary relation of another session depends on it.")
			}
		}
	}
	return context.Cause(ctx)
}
