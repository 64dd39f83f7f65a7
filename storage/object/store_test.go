package object_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func expectError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("the error is %v, want %v", err, want)
	}
}

func eachKind(t *testing.T, test func(t *testing.T, store object.Store)) {
	t.Run("directory", func(t *testing.T) { test(t, must(object.OpenDir(filepath.Join(t.TempDir(), "a", "b")))) })
	t.Run("bucket", func(t *testing.T) { test(t, objecttest.NewBucket(t, nil).Open()) })
}

func namesIn(t *testing.T, store object.Store, folder, after string) string {
	var names []string
	for _, o := range must(store.List(t.Context(), folder, after)) {
		names = append(names, fmt.Sprint(o.Name, ":", o.Size))
	}
	return fmt.Sprint(names)
}

func TestObjectsAreWrittenReadListedAndDeleted(t *testing.T) {
	eachKind(t, func(t *testing.T, store object.Store) {
		ctx := t.Context()
		for _, name := range []string{"b/2", "b/1/x", "a", "b/1.y", "bb", "a"} {
			check(store.Put(ctx, name, []byte("of "+name)))
		}
		for _, c := range [][3]string{{"", "", "[a:4 b/1.y:8 b/1/x:8 b/2:6 bb:5]"}, {"b/", "b/1.y", "[b/1/x:8 b/2:6]"}, {"none/", "", "[]"}} {
			if got := namesIn(t, store, c[0], c[1]); got != c[2] {
				t.Errorf("%q after %q has %s, want %s", c[0], c[1], got, c[2])
			}
		}
		part := make([]byte, 3)
		check(store.ReadAt(ctx, "b/1/x", part, 5))
		if string(part) != "1/x" || string(must(store.Get(ctx, "a"))) != "of a" {
			t.Errorf("read %q", part)
		}
		expectError(t, store.ReadAt(ctx, "a", part, 2), io.ErrUnexpectedEOF)
		expectError(t, store.ReadAt(ctx, "a", part, 9), io.ErrUnexpectedEOF)
		check(errors.Join(store.Delete(ctx, "a"), store.Delete(ctx, "a")))
		expectError(t, store.ReadAt(ctx, "a", part, 0), object.ErrNotFound)
		_, err := store.Get(ctx, "a")
		expectError(t, err, object.ErrNotFound)
	})
}

func TestOneOfManyWritersWins(t *testing.T) {
	eachKind(t, func(t *testing.T, store object.Store) {
		var writers sync.WaitGroup
		var winners, winner atomic.Int32
		for i := range int32(8) {
			writers.Go(func() {
				if err := store.PutIfAbsent(t.Context(), "log/1", []byte{byte(i)}); err != nil {
					expectError(t, err, object.ErrExists)
					return
				}
				winners.Add(1)
				winner.Store(i)
			})
		}
		writers.Wait()
		if got := must(store.Get(t.Context(), "log/1")); winners.Load() != 1 || got[0] != byte(winner.Load()) {
			t.Errorf("%d won, the last being %d, and the object is %v", winners.Load(), winner.Load(), got)
		}
	})
}

// long is longer than an upload's part, and than a read's range.
var long = bytes.Repeat([]byte("0123456789abcdefg"), 1<<19)

func TestAStreamAppearsOnlyWhenCommitted(t *testing.T) {
	eachKind(t, func(t *testing.T, store object.Store) {
		kept, dropped := must(store.Create(t.Context(), "data/kept")), must(store.Create(t.Context(), "data/dropped"))
		must(kept.Write(long[:100]))
		must(kept.Write(long[100:]))
		must(dropped.Write(long))
		if got := namesIn(t, store, "", ""); got != "[]" {
			t.Errorf("before committing, the store has %s", got)
		}
		dropped.Abort()
		check(kept.Commit())
		kept.Abort()
		read := make([]byte, len(long)-1)
		check(store.ReadAt(t.Context(), "data/kept", read, 1))
		if got := namesIn(t, store, "", ""); got != fmt.Sprintf("[data/kept:%d]", len(long)) || !bytes.Equal(read, long[1:]) {
			t.Errorf("the store has %s, or the bytes differ", got)
		}
	})
}

func TestADirectoryKeepsToItselfAndKeepsSecrets(t *testing.T) {
	root := filepath.Join(t.TempDir(), "store")
	store := must(object.OpenDir(root))
	expectError(t, store.Put(t.Context(), "../outside", nil), object.ErrNotWritten)
	check(store.Put(t.Context(), "secrets/key", nil))
	if mode := must(os.Stat(filepath.Join(root, "secrets", "key"))).Mode().Perm(); mode != 0o600 {
		t.Errorf("a secret has the mode %v", mode)
	}
	if _, err := object.OpenDir(filepath.Join(root, "secrets", "key")); err == nil {
		t.Error("a file opened as a store")
	}
}
