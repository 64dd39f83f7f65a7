package block

import (
	"context"

	"github.com/shoaldb/shoal/storage/object"
)

// FileAfter returns the name of a file that was written from a later generation, if there is one.
func FileAfter(ctx context.Context, store object.Store, generation uint64) (string, error) {
	for _, folder := range []string{DataFolder, MovesFolder, DeletesFolder, TempFolder} {
		listed, err := store.List(ctx, folder, "")
		if err != nil {
			return "", err
		}
		for _, file := range listed {
			if written, ours := GenerationOf(file.Name); ours && written > generation {
				return file.Name, nil
			}
		}
	}
	return "", nil
}
