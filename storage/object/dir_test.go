//go:build unix

package object

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyAbandonedStagedFilesAreRemoved(t *testing.T) {
	root := t.TempDir()
	loading, err := OpenDir(root)
	if err != nil {
		t.Fatal(err)
	}
	paused, err := loading.Create(t.Context(), "data/paused")
	if err != nil {
		t.Fatal(err)
	}
	staging := filepath.Join(root, stagingFolder)
	err = os.WriteFile(filepath.Join(staging, "abandoned"), nil, 0o600)
	staged, _ := filepath.Glob(filepath.Join(staging, "*"))
	for _, name := range staged {
		err = errors.Join(err, os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour)))
	}
	other, _ := OpenDir(root)
	if err := errors.Join(err, other.Put(t.Context(), "any", nil), paused.Commit()); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(staging); len(staged) != 2 || len(left) != 0 {
		t.Errorf("of %v, %v are left", staged, left)
	}
}
