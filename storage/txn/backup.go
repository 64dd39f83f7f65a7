package txn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/object"
)

// passwordFolder is the only secret that a backup takes. It makes keys of its own, and so cannot join the original's cluster.
const passwordFolder = "secrets/passwords/"

var errOccupied = errors.New("the destination is a store already")

// Backup copies the newest snapshot of a store, which may be in use, to a place that is not
// one yet, and returns the number of the commit that it copied. The copy is a store of its own,
// whose history starts there. It becomes one with its last write, so a backup that failed can be run again.
func Backup(ctx context.Context, from, to object.Store, progress func(done, total int64)) (uint64, error) {
	if exists, err := commitlog.Exists(ctx, from); err != nil {
		return 0, err
	} else if !exists {
		return 0, errors.New("the source is not a Shoal store")
	}
	if exists, err := commitlog.Exists(ctx, to); err != nil {
		return 0, err
	} else if exists {
		return 0, errOccupied
	}
	source, err := Open(ctx, from)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	source.KeepLease(ctx, "backup", slog.Default())
	s, _, err := source.holdLatest(ctx)
	if err != nil {
		return 0, err
	}
	if later, err := fileAfter(ctx, to, s.generation()); err != nil {
		return 0, err
	} else if later != "" {
		return 0, fmt.Errorf("the destination has files of another store, such as %s", later)
	}
	if err := copyPasswords(ctx, from, to, s); err != nil {
		return 0, err
	}
	if err := block.Copy(ctx, from, to, s.segmentsInFiles(), progress); err != nil {
		return 0, source.Explain(ctx, s.generation(), err)
	}
	state := s.checkpoint()
	state.Horizon, state.Arrivals = 0, nil
	log, err := commitlog.Open[transaction, checkpoint](ctx, to)
	if err != nil {
		return 0, err
	}
	first := transaction{Database: defaultDatabaseID, Summary: "start from a backup", Changes: []change{{Restore: state}}}
	if err = log.Append(ctx, &record{Number: 1, Time: state.Time, Transactions: []transaction{first}}); errors.Is(err, commitlog.ErrTaken) {
		err = errOccupied
	}
	return state.Number, err
}

// copyPasswords comes before the data, since a verifier is deleted as soon as it is replaced.
func copyPasswords(ctx context.Context, from, to object.Store, s *snapshot) error {
	for _, role := range accessOf(s).Roles() {
		if role.Verifier != "" {
			verifier, err := from.Get(ctx, role.Verifier)
			if errors.Is(err, object.ErrNotFound) {
				return fmt.Errorf("the password of %s has just changed, or its verifier is lost", role.Name)
			} else if err == nil {
				err = to.Put(ctx, role.Verifier, verifier)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// restore makes s the state of another store, whose record numbers mean nothing here.
func (s *snapshot) restore(state *checkpoint) error {
	restored, err := state.snapshot()
	if err != nil {
		return err
	}
	s.nextID, s.entries, s.index = restored.nextID, restored.entries, restored.index
	s.defaults = restored.defaults
	s.inherited, s.resident = restored.generation(), restored.resident
	for _, e := range valuesOf(s.entries) {
		s.edit(e.ID, func(e *entry) { e.stamps = stamps{Defined: s.number} })
	}
	return nil
}
