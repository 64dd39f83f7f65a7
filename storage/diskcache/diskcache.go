// Package diskcache keeps copies of immutable bytes on a local disk, across restarts.
//
// An entry is a file named by the SHA-256 of its store and key, so there is no index to load or to agree on. The file
// is an XXH3 checksum of its name and contents, and then the contents. It is renamed into place and never synced: one that a
// crash has damaged fails its checksum, and is a miss. Eviction is LRU by modification time, which a hit refreshes.
//
// All of one user's processes that are given the same directory share its entries and its limit, and other users
// cannot read them. No failure of the disk is an error: it only causes misses. A nil *Cache is always empty.
// A Cache is safe for concurrent use.
package diskcache

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/storage/volume"
)

const (
	checksumBytes = 8
	// touchInterval is how stale an entry's time may get before a hit refreshes it.
	touchInterval = time.Minute
)

// Config describes a cache.
type Config struct {
	// Dir gets one subfolder for each user, which is all that is ever written or deleted.
	Dir string
	// Limit bounds the subfolder's size. If it is 0, the cache takes at most half of the
	// space that would be free without it, and shrinks as other files fill the disk.
	Limit int64
	// Store identifies the store that the keys belong to.
	Store string
}

// Cache is one store's entries in a directory.
type Cache struct {
	// Hits and Writes count the entries that this process has read and added.
	Hits, Writes atomic.Int64

	config Config
	// root stays the folder whose owner was checked, even if its path is later given to another.
	root  *os.Root
	usage *usage

	wake     chan struct{}
	stop     context.CancelFunc
	evicting sync.WaitGroup
}

// Open returns the cache in a directory, with whatever earlier processes have left there. It must be closed.
func Open(config Config) (*Cache, error) {
	root, err := openPrivate(filepath.Join(config.Dir, fmt.Sprint("shoal-cache-", os.Getuid())))
	if err != nil {
		return nil, err
	}
	usage, err := openUsage(root)
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &Cache{config: config, root: root, usage: usage, wake: make(chan struct{}, 1), stop: stop}
	c.evicting.Go(func() { c.keepWithinLimit(ctx) })
	return c, nil
}

// openPrivate refuses a folder that another user may have prepared, as anyone can in /tmp.
func openPrivate(dir string) (*os.Root, error) {
	err := os.MkdirAll(dir, 0o700)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	named, namedErr := os.Lstat(dir)
	opened, openedErr := root.Stat(".")
	if namedErr != nil || openedErr != nil || !os.SameFile(named, opened) || !isOwn(opened) || opened.Mode().Perm()&0o077 != 0 {
		return nil, errors.Join(fmt.Errorf("%s must be a folder, not a link, that belongs to this user and is closed to all others", dir), root.Close())
	}
	return root, nil
}

// Close leaves the entries for the next process.
func (c *Cache) Close() error {
	c.stop()
	c.evicting.Wait()
	return errors.Join(c.usage.file.Close(), c.root.Close())
}

// Bytes returns the size of all entries in the directory, whichever process wrote them.
func (c *Cache) Bytes() int64 {
	if c == nil {
		return 0
	}
	return c.usage.read()
}

// limit returns the most that the cache may hold, given what it holds now.
func (c *Cache) limit(used int64) int64 {
	if c.config.Limit > 0 {
		return c.config.Limit
	}
	return (used + volume.Of(c.root.Name()).Free) / 2
}

// locate returns the file of a key, in one of 256 subfolders, and the seed of its checksum.
func (c *Cache) locate(key string) (name string, seed uint64) {
	sum := sha256.Sum256([]byte(c.config.Store + "\x00" + key))
	return hex.EncodeToString(sum[:1]) + "/" + hex.EncodeToString(sum[1:20]), binary.LittleEndian.Uint64(sum[:])
}

// Has reports whether a key has an entry, which may yet prove damaged or be evicted.
func (c *Cache) Has(key string) bool {
	if c == nil {
		return false
	}
	name, _ := c.locate(key)
	_, err := c.root.Stat(name)
	return err == nil
}

// Get returns the bytes of a key.
func (c *Cache) Get(key string) (data []byte, found bool) {
	found = c.read(key, func(size int64) []byte {
		data = make([]byte, size)
		return data
	})
	return data, found
}

// Read is Get for an entry whose length is known. After a miss, dst holds anything.
func (c *Cache) Read(key string, dst []byte) (found bool) {
	return c.read(key, func(int64) []byte { return dst })
}

func (c *Cache) read(key string, buffer func(size int64) []byte) bool {
	if c == nil {
		return false
	}
	name, seed := c.locate(key)
	err := c.readFile(name, seed, buffer)
	if err == nil {
		c.Hits.Add(1)
		return true
	}
	if errors.Is(err, errDamaged) {
		_ = c.root.Remove(name) // so that Put replaces it; eviction corrects the usage
	}
	return false
}

var errDamaged = errors.New("the entry is damaged")

func (c *Cache) readFile(name string, seed uint64, buffer func(size int64) []byte) error {
	file, err := c.root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() < checksumBytes {
		return errDamaged
	}
	var checksum [checksumBytes]byte
	data := buffer(info.Size() - checksumBytes)
	_, checksumErr := file.ReadAt(checksum[:], 0)
	_, dataErr := file.ReadAt(data, checksumBytes)
	if checksumErr != nil || dataErr != nil || xxh3.HashSeed(data, seed) != binary.LittleEndian.Uint64(checksum[:]) {
		return errDamaged
	}
	if time.Since(info.ModTime()) > touchInterval {
		_ = c.root.Chtimes(name, time.Time{}, time.Now()) // or it is evicted early
	}
	return nil
}

// Put copies the bytes of a key, which must never have others, unless they are there already or there is no room.
func (c *Cache) Put(key string, data []byte) {
	if c == nil || c.Has(key) {
		return
	}
	size := charge(checksumBytes + int64(len(data)))
	reserved, crowded := false, false
	c.usage.update(func(used int64) int64 {
		limit := c.limit(used)
		reserved, crowded = used+size <= limit, used+size > evictionStart(limit)
		if reserved {
			used += size
		}
		return used
	})
	if crowded {
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
	if !reserved {
		return
	}
	err := c.writeFile(key, data)
	if err != nil {
		c.usage.update(func(used int64) int64 { return used - size })
		return
	}
	c.Writes.Add(1)
}

func (c *Cache) writeFile(key string, data []byte) error {
	name, seed := c.locate(key)
	err := c.root.Mkdir(filepath.Dir(name), 0o700)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// A draft that a crash leaves behind is evicted like any entry.
	draft := name + "." + rand.Text()
	file, err := c.root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, checksumErr := file.Write(binary.LittleEndian.AppendUint64(nil, xxh3.HashSeed(data, seed)))
	_, dataErr := file.Write(data)
	err = errors.Join(checksumErr, dataErr, file.Close())
	if err == nil {
		err = c.root.Rename(draft, name)
	}
	if err != nil {
		_ = c.root.Remove(draft)
	}
	return err
}
