// Package backup copies one snapshot of a store into a new store.
//
// The source may be in use: a lease keeps the snapshot's files from clean-up. Every chunk is checked as it is copied.
// The destination's first record, which has the whole state, is written last, so a copy is a whole store or none.
package backup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/leader"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
)

var errOccupied = errors.New("the destination is a store already")

// Copy copies the newest snapshot of a store, which may be in use, to a place that is not
// one yet, and returns the number of the commit that it copied. The copy is a store of its own,
// in the same format, whose history starts there. It becomes one with its last write, so a backup that failed can be run again.
func Copy(ctx context.Context, from, to object.Store, progress func(done, total int64)) (uint64, error) {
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
	source, err := txn.Open(ctx, from)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	source.KeepLease(ctx, "backup", slog.Default())
	s, err := source.PinUntilClose(ctx)
	if err != nil {
		return 0, err
	}
	if later, err := block.FileAfter(ctx, to, s.Generation()); err != nil {
		return 0, err
	} else if later != "" {
		return 0, fmt.Errorf("the destination has files of another store, such as %s", later)
	}
	if err := copyPasswords(ctx, from, to, s); err != nil {
		return 0, err
	}
	if err := block.Copy(ctx, from, to, s.SegmentsInFiles(), progress); err != nil {
		return 0, source.Explain(ctx, s.Generation(), err)
	}
	contents := s.Checkpoint()
	contents.Horizon, contents.Arrivals, contents.Term = 0, nil, leader.Term{}
	contents.Subscriptions = severed(contents.Subscriptions)
	log, err := commitlog.Open[state.Transaction, state.Checkpoint](ctx, to, s.Format)
	if err != nil {
		return 0, err
	}
	first := state.Transaction{Database: state.DefaultDatabaseID, Summary: "start from a backup", Changes: []state.Change{{Restore: contents}}}
	err = log.Append(ctx, s.Format, &state.Record{Number: 1, Time: contents.Time, Transactions: []state.Transaction{first}})
	if errors.Is(err, commitlog.ErrTaken) {
		err = errOccupied
	}
	return contents.Number, err
}

// severed returns subscriptions that can neither consume nor drop what the original's have at their sources.
func severed(all []*catalog.Subscription) (copies []*catalog.Subscription) {
	for _, sub := range all {
		sub = new(*sub)
		sub.Options.Enabled, sub.Options.Slot, sub.Options.Secret, sub.Options.OwnsPublication = false, "", "", false
		copies = append(copies, sub)
	}
	return copies
}

// copyPasswords comes before the data, since a verifier is deleted as soon as it is replaced.
func copyPasswords(ctx context.Context, from, to object.Store, s *state.Snapshot) error {
	for _, role := range s.Access().Roles() {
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
