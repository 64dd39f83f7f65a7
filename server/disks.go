package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/storage/diskcache"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/volume"
)

func (c Config) storeIsOnS3() bool { return strings.HasPrefix(c.Store, "s3://") }

func (c Config) storeIsDirectory() bool { return c.Objects == nil && !c.storeIsOnS3() }

// checkStoreMount refuses a directory in which this node could miss another's commits, or take its lease for expired.
func (c Config) checkStoreMount() error {
	if c.storeIsDirectory() && volume.Of(c.Store).CachesLookups {
		return errors.New("it is on an NFS mount that caches look-ups, which would hide other hosts' commits: " +
			"mount it on Linux with lookupcache=none,actimeo=0 and without nocto, or use a local disk or a bucket")
	}
	return nil
}

// keepBallast holds space in reserve on the disk of a store in a directory. Freeing space takes a commit, which
// needs some. So on a full disk a part is given up for the node's own start, and for each commit that may free more.
func (n *Node) keepBallast() {
	if !n.config.storeIsDirectory() {
		return
	}
	ballast := volume.Ballast{Dir: object.BallastDir(n.config.Store)}
	ballast.MakeRoom()
	ballast.Fill()
	n.engine.Transactions.BeforeFreeingSpace = ballast.MakeRoom
	var refilling sync.WaitGroup
	stopped := make(chan struct{})
	refilling.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(time.Minute):
				ballast.Fill()
			}
		}
	})
	n.onStop(refilling.Wait)
	n.onStop(func() { close(stopped) })
}

// openDisks sets up the node's two uses of a local disk: spill files, and the cache of a store on S3.
func (n *Node) openDisks(context.Context) error {
	c := &n.config
	dir := c.TempDir
	if dir == "" {
		dir = firstOnDisk(tempDirCandidates())
	}
	if dir == "" {
		c.Logger.Warn("queries cannot spill, since the usual temporary folders are in memory or closed to this user: give --temp-dir")
		n.exec.Disk = temp.NoDisk()
		return n.openDiskCache(c.CacheDir)
	}
	err := os.MkdirAll(dir, 0o700)
	if err != nil {
		return fmt.Errorf("--temp-dir: %w", err)
	}
	spill, cacheDir := volume.Of(dir), c.CacheDir
	if cacheDir == "" && !spill.InMemory {
		cacheDir = dir
	}
	err = n.openDiskCache(cacheDir)
	if cacheDir == dir && c.CacheLimit == 0 {
		spill.Free += n.diskCache.Bytes() // the cache gives way to spill files
	}
	n.exec.Disk = temp.NewDisk(dir, cmp.Or(c.TempLimit, spill.Free/10*8))
	return err
}

// openDiskCache fails only if the user has asked for a folder. A node works without the cache.
func (n *Node) openDiskCache(dir string) error {
	c := &n.config
	if dir == "" || !c.storeIsOnS3() || c.CacheLimit == NoDiskCache {
		return nil
	}
	disk, err := diskcache.Open(diskcache.Config{Dir: dir, Limit: c.CacheLimit, Store: n.engine.Transactions.StoreID()})
	switch {
	case err == nil:
		n.diskCache = disk
		n.exec.Blocks.UseDisk(disk)
		n.stops = append(n.stops, disk.Close)
	case c.CacheDir != "":
		return fmt.Errorf("--cache-dir: %w", err)
	default:
		c.Logger.Warn("running without a disk cache", "error", err)
	}
	return nil
}

func tempDirCandidates() []string {
	dirs := []string{os.TempDir(), "/var/tmp"}
	own, err := os.UserCacheDir()
	if err == nil {
		dirs = append(dirs, filepath.Join(own, "shoal"))
	}
	return dirs
}

// firstOnDisk returns the first folder that is not in memory and can be written to, or "". Spilling to memory would free none.
func firstOnDisk(dirs []string) string {
	for _, dir := range dirs {
		err := os.MkdirAll(dir, 0o700)
		if err == nil && !volume.Of(dir).InMemory && isWritable(dir) {
			return dir
		}
	}
	return ""
}

// isWritable is true of a disk that is only full, since that may pass.
func isWritable(dir string) bool {
	file, err := os.CreateTemp(dir, "shoal-spill-")
	if err != nil {
		return errors.Is(err, syscall.ENOSPC)
	}
	_, _ = file.Close(), os.Remove(file.Name())
	return true
}
