package txn

import (
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// An upsert claims the keys that it inserts, by their hashes. Two transactions that claim one conflict,
// and the loser, run again, finds the winner's row. What is not known exactly counts as every key.
const (
	// maxLoggedKeys is the most hashes that a claim has in the log, and maxExactKeys the most that its own node tests.
	maxLoggedKeys, maxExactKeys = 1 << 10, 1 << 22
)

// Keys gathers the hashes of the keys that a statement inserts. It is safe for concurrent use, and the zero value is empty.
type Keys struct {
	mu     sync.Mutex
	hashes roaring.Bitmap
	added  int
}

// Add adds keys by their hashes.
func (k *Keys) Add(hashes []uint64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.added += len(hashes); k.added <= maxExactKeys {
		for _, hash := range hashes {
			k.hashes.Add(uint32(hash >> 32))
		}
	}
}

// Claim makes the transaction conflict with any other that claims one of the keys in the table, and empties keys.
func (t *Txn) Claim(table catalog.ID, keys *Keys) error {
	e, err := t.read().Table(table)
	if err != nil || keys.added == 0 {
		return err
	}
	if e.Partition != nil {
		e = t.working.Get(e.PartitionOf)
	}
	claim := &state.KeyClaim{Table: e.ID}
	if keys.added <= maxExactKeys {
		claim.Exact = keys.hashes.Clone()
	}
	if keys.added <= maxLoggedKeys {
		claim.Hashes = &block.Bitmap{Bitmap: claim.Exact}
	}
	keys.hashes.Clear()
	keys.added = 0
	return t.addSteps(step{Change: state.Change{Claim: claim}, action: t.steps[len(t.steps)-1].action})
}
