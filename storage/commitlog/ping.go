package commitlog

import (
	"context"

	"github.com/shoaldb/shoal/storage/object"
)

// Ping fails unless a store can be read. It reads the marker, so a folder whose disk has been unmounted fails too.
func Ping(ctx context.Context, store object.Store) error {
	_, err := store.Get(ctx, markerName)
	return err
}
