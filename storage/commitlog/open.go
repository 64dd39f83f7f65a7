package commitlog

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

// markerName is the object whose envelope gives the format version of the whole store.
const markerName = "shoal-store"

type marker struct {
	ID string `json:"id"`
}

// Open returns a store's log, and marks the store as Shoal's, in a format, if it is new.
// It refuses a store of a newer format without writing to it.
func Open[T, S any](ctx context.Context, store object.Store, format int) (*Log[T, S], error) {
	sealed, err := store.Get(ctx, markerName)
	if errors.Is(err, object.ErrNotFound) {
		sealed, err = mark(ctx, store, format)
	}
	if err != nil {
		return nil, err
	}
	found, err := envelope.Open[marker](envelope.Store, markerName, sealed)
	if err != nil {
		return nil, err
	}
	// Some imitations of S3 ignore the condition. They would lose commits without a sign.
	if err := store.PutIfAbsent(ctx, markerName, sealed); err == nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "the store does not support conditional writes").
			WithDetail("It replaced an object despite If-None-Match, so it cannot order commits.")
	} else if !errors.Is(err, object.ErrExists) && !errors.Is(err, object.ErrNotWritten) {
		// A store that is full can still be read.
		return nil, err
	}
	return &Log[T, S]{store: store, StoreID: found.ID}, nil
}

// Exists reports whether a store has any record or checkpoint. It writes nothing.
func Exists(ctx context.Context, store object.Store) (bool, error) {
	_, err := store.Get(ctx, Name(1))
	if !errors.Is(err, object.ErrNotFound) {
		return err == nil, err
	}
	for _, folder := range []string{checkpointFolder, recordFolder} {
		if found, err := list(ctx, store, folder, 0); len(found) > 0 || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// mark returns the marker of whichever node wrote one first.
func mark(ctx context.Context, store object.Store, format int) ([]byte, error) {
	sealed, err := envelope.SealAs(format, envelope.Store, &marker{ID: rand.Text()})
	if err == nil {
		err = store.PutIfAbsent(ctx, markerName, sealed)
	}
	if errors.Is(err, object.ErrExists) {
		return store.Get(ctx, markerName)
	}
	return sealed, err
}

// RaiseMarker follows the first record of a later format, so that an older program stops at the first object that it reads.
func (l *Log[T, S]) RaiseMarker(ctx context.Context, format int) error {
	sealed, err := envelope.SealAs(format, envelope.Store, &marker{ID: l.StoreID})
	if err != nil {
		return err
	}
	return l.store.Put(ctx, markerName, sealed)
}
