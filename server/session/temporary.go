package session

import (
	"context"
	"maps"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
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
