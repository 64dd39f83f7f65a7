package diskcache

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, config Config) *Cache {
	c, err := Open(config)
	check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// withoutEviction stops the background work, so that a test decides when it happens.
func withoutEviction(c *Cache) *Cache {
	c.stop()
	c.evicting.Wait()
	return c
}

func onDisk(t *testing.T, c *Cache) (total int64) {
	c.eachEntry(t.Context(), func(_ string, info fs.FileInfo) { total += charge(info.Size()) })
	return total
}

func TestEntriesOutlastTheProcessAndBelongToTheirStore(t *testing.T) {
	dir := t.TempDir()
	first := open(t, Config{Dir: dir, Store: "a"})
	first.Put("key", []byte("value"))
	check(t, first.Close())
	if got, found := open(t, Config{Dir: dir, Store: "a"}).Get("key"); !found || string(got) != "value" {
		t.Errorf("got %q, %v", got, found)
	}
	if open(t, Config{Dir: dir, Store: "b"}).Has("key") {
		t.Error("another store has the entry")
	}
}

func TestADamagedEntryIsAMissAndIsReplaced(t *testing.T) {
	c := open(t, Config{Dir: t.TempDir()})
	c.Put("other", []byte("other"))
	name, _ := c.locate("key")
	otherName, _ := c.locate("other")
	other, err := c.root.ReadFile(otherName)
	check(t, err)
	for how, damage := range map[string]func([]byte) []byte{
		"flipped":   func(b []byte) []byte { b[len(b)-1] ^= 1; return b },
		"truncated": func(b []byte) []byte { return b[:len(b)-1] },
		"emptied":   func([]byte) []byte { return nil },
		"zeroed":    func(b []byte) []byte { return make([]byte, len(b)) },
		"misplaced": func([]byte) []byte { return other },
	} {
		c.Put("key", []byte("value"))
		got := make([]byte, 5)
		if !c.Read("key", got) || string(got) != "value" {
			t.Fatalf("before it was %s: got %q", how, got)
		}
		good, err := c.root.ReadFile(name)
		check(t, err)
		check(t, c.root.WriteFile(name, damage(good), 0o600))
		if c.Read("key", got) {
			t.Errorf("%s: got %q", how, got)
		}
	}
}

func TestTheLeastRecentlyUsedAreEvicted(t *testing.T) {
	c := withoutEviction(open(t, Config{Dir: t.TempDir(), Limit: 10 * smallestCharge}))
	for n := range 11 {
		c.Put(fmt.Sprint(n), []byte("value"))
		name, _ := c.locate(fmt.Sprint(n))
		_ = c.root.Chtimes(name, time.Time{}, time.Now().Add(time.Duration(n-20)*time.Hour))
	}
	c.Get("0")
	c.evict(t.Context())
	var kept []int
	for n := range 11 {
		if c.Has(fmt.Sprint(n)) {
			kept = append(kept, n)
		}
	}
	if fmt.Sprint(kept) != "[0 3 4 5 6 7 8 9]" || c.Bytes() != 8*smallestCharge {
		t.Errorf("kept %v, in %d bytes", kept, c.Bytes())
	}
}

func TestCachesThatShareADirectoryShareItsLimit(t *testing.T) {
	config := Config{Dir: t.TempDir(), Limit: 40 * smallestCharge}
	var caches []*Cache
	var using sync.WaitGroup
	for range 3 {
		c := open(t, config)
		caches = append(caches, c)
		using.Go(func() {
			for n := range 300 {
				key := fmt.Sprint(n % 100)
				want := bytes.Repeat([]byte(key), 1000)
				c.Put(key, want)
				if got, found := c.Get(key); found && !bytes.Equal(got, want) {
					t.Errorf("%s has other bytes", key)
				}
			}
		})
	}
	using.Wait()
	for _, c := range caches {
		withoutEviction(c)
	}
	// A recount can miss the one entry that each writer has reserved and not yet written.
	if total := onDisk(t, caches[0]); total == 0 || total > config.Limit+3*smallestCharge {
		t.Errorf("the entries take %d bytes of %d", total, config.Limit)
	}
}

func TestAFrozenProcessDoesNotBlockTheOthers(t *testing.T) {
	config := Config{Dir: t.TempDir()}
	frozen, c := withoutEviction(open(t, config)), withoutEviction(open(t, config))
	c.Put("early", nil)
	frozen.usage.update(func(used int64) int64 {
		c.Put("late", nil)
		if _, found := c.Get("early"); !found || c.Has("late") {
			t.Error("reads must go on, and writes be skipped")
		}
		return used
	})
	c.Put("late", nil)
	if !c.Has("late") {
		t.Error("writes did not resume")
	}
}

func TestAFolderThatOthersCanReachIsRefused(t *testing.T) {
	own := fmt.Sprint("shoal-cache-", os.Getuid())
	for how, prepare := range map[string]func(path string) error{
		"open":   func(path string) error { _ = os.Mkdir(path, 0o700); return os.Chmod(path, 0o755) },
		"linked": func(path string) error { _ = os.Mkdir(path+"2", 0o700); return os.Symlink(path+"2", path) },
	} {
		dir := t.TempDir()
		check(t, prepare(filepath.Join(dir, own)))
		if _, err := Open(Config{Dir: dir}); err == nil {
			t.Errorf("one that is %s was accepted", how)
		}
	}
}
