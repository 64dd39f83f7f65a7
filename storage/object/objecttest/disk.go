package objecttest

import (
	"context"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/storage/object"
)

// Sync is the verb of a Disk's fsync.
const Sync Verb = "sync"

// NewStore returns an empty store in a temporary directory. To be quick, it never syncs.
func NewStore(t testing.TB) object.Store {
	return open(t, t.TempDir(), func(*os.File) error { return nil })
}

func open(t testing.TB, root string, sync func(*os.File) error) object.Store {
	t.Helper()
	store, err := object.Open(context.Background(), root, object.Options{Sync: sync})
	if err != nil {
		t.Fatal(err)
	}
	return store
}

// Disk is a temporary directory that knows what has been synced, and so what a power cut could take.
type Disk struct {
	t    testing.TB
	root string

	mu sync.Mutex
	// A file is known by its contents, which linking and renaming leave alone.
	contents map[uint64]bool
	entries  map[string]bool
}

// NewDisk returns an empty disk.
func NewDisk(t testing.TB) *Disk {
	return &Disk{t: t, root: t.TempDir(), contents: map[uint64]bool{}, entries: map[string]bool{}}
}

// Open returns the disk's store as one process sees it. decide is asked about its operations, and about each fsync within them.
func (d *Disk) Open(decide func(verb Verb, name string) Fault) object.Store {
	faulty := Faulty{Decide: decide}
	faulty.Store = open(d.t, d.root, func(f *os.File) error {
		return faulty.do(Sync, f.Name(), func() error { return d.sync(f.Name()) })
	})
	return faulty
}

func (d *Disk) sync(path string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if content, err := os.ReadFile(path); err == nil {
		d.contents[xxh3.Hash(content)] = true
		return nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		d.entries[filepath.Join(path, entry.Name())] = true
	}
	return err
}

// CutPower drops what was not synced: the ends of files, and entries of folders. Of those
// entries it spares the ones that luck chooses, or with nil, none. Nothing may be using the disk.
func (d *Disk) CutPower(luck *rand.Rand) {
	d.t.Helper()
	err := filepath.WalkDir(d.root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == d.root:
			return err
		case !d.entries[path] && (luck == nil || luck.IntN(2) == 0):
			if err := os.RemoveAll(path); err != nil || !entry.IsDir() {
				return err
			}
			return filepath.SkipDir
		}
		d.entries[path] = true
		if entry.IsDir() {
			return nil
		}
		content, err := os.ReadFile(path)
		if err != nil || d.contents[xxh3.Hash(content)] {
			return err
		}
		return os.Truncate(path, int64(len(content)/2))
	})
	if err != nil {
		d.t.Fatal(err)
	}
}
