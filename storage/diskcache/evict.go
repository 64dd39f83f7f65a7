package diskcache

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"
)

// checkInterval is how soon the cache notices that other files are filling its disk.
const checkInterval = time.Second

// Eviction starts before the cache is full, so that new entries still find room, and frees enough to make its scan rare.
func evictionStart(limit int64) int64  { return limit - limit/20 }
func evictionTarget(limit int64) int64 { return limit - limit/5 }

// keepWithinLimit evicts once at the start, which recounts what earlier processes left, and then whenever the cache is nearly full.
func (c *Cache) keepWithinLimit(ctx context.Context) {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	c.evict(ctx)
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.wake:
		case <-ticker.C:
		}
		if used := c.usage.read(); used > evictionStart(c.limit(used)) {
			c.evict(ctx)
		}
	}
}

// evict recounts the entries and, if they are too many, deletes the least recently used. It does nothing while another
// process is evicting. One scan adds up the entries by their second of last use and another deletes, so no list of them is kept.
func (c *Cache) evict(ctx context.Context) {
	turn, err := c.root.OpenFile("evicting", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer turn.Close()
	if !tryLock(turn) {
		return
	}
	recorded, found, bySecond := c.usage.read(), int64(0), map[int64]int64{}
	c.eachEntry(ctx, func(_ string, info fs.FileInfo) {
		found += charge(info.Size())
		bySecond[info.ModTime().Unix()] += charge(info.Size())
	})
	if ctx.Err() != nil {
		return
	}
	// Entries written during the scan may be counted twice, which errs on the safe side.
	c.usage.update(func(used int64) int64 { return found + max(used-recorded, 0) })
	limit := c.limit(found)
	if max(found, recorded) <= evictionStart(limit) {
		return
	}
	excess, toFree := found-evictionTarget(limit), map[int64]int64{}
	for _, second := range slices.Sorted(maps.Keys(bySecond)) {
		toFree[second] = min(bySecond[second], excess)
		excess -= toFree[second]
	}
	c.eachEntry(ctx, func(name string, info fs.FileInfo) {
		second, size := info.ModTime().Unix(), charge(info.Size())
		if toFree[second] > 0 && c.root.Remove(name) == nil {
			toFree[second] -= size
			c.usage.update(func(used int64) int64 { return used - size })
		}
	})
}

// eachEntry skips whatever it cannot read.
func (c *Cache) eachEntry(ctx context.Context, visit func(name string, info fs.FileInfo)) {
	for i := 0; i < 256 && ctx.Err() == nil; i++ {
		folder := fmt.Sprintf("%02x", i)
		entries, _ := fs.ReadDir(c.root.FS(), folder)
		for _, entry := range entries {
			info, err := entry.Info()
			if err == nil && info.Mode().IsRegular() {
				visit(folder+"/"+entry.Name(), info)
			}
		}
	}
}
