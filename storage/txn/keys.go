package txn

import (
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

// An upsert claims the keys that it inserts, by their hashes. Two transactions that claim one conflict,
// and the loser, run again, finds the winner's row. What is not known exactly counts as every key.

const (
	// maxLoggedKeys is the most hashes that a claim has in the log, and maxHeldKeys the most that its own node tests.
	maxLoggedKeys, maxHeldKeys = 1 << 10, 1 << 22
	// A table remembers its latest claims up to about this weight: their hashes, and claimWeight for each.
	rememberedWeight, claimWeight = 1 << 19, 32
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
	if k.added += len(hashes); k.added <= maxHeldKeys {
		for _, hash := range hashes {
			k.hashes.Add(uint32(hash >> 32))
		}
	}
}

// keyClaim is the stored form of a claim. Without Hashes it is to every key.
type keyClaim struct {
	Table  catalog.ID    `json:"table"`
	Hashes *block.Bitmap `json:"hashes,omitempty"`
	// held, which is not stored, is what is tested against earlier claims. So small upserts cannot starve a large one.
	held *roaring.Bitmap
}

// pastClaim is a committed claim, in a list that has the latest first.
type pastClaim struct {
	hashes *block.Bitmap
	// previous is the record of the claim before it, which is older unless that has been forgotten.
	previous uint64
	older    *pastClaim
	// weight includes that of the older ones.
	weight uint64
}

// Claim makes the transaction conflict with any other that claims one of the keys in the table, and empties keys.
func (t *Txn) Claim(table catalog.ID, keys *Keys) error {
	e, err := t.read().table(table)
	if err != nil || keys.added == 0 {
		return err
	}
	if e.partition != nil {
		e = t.view.get(e.PartitionOf)
	}
	claim := &keyClaim{Table: e.ID}
	if keys.added <= maxHeldKeys {
		claim.held = keys.hashes.Clone()
	}
	if keys.added <= maxLoggedKeys {
		claim.Hashes = &block.Bitmap{Bitmap: claim.held}
	}
	keys.hashes.Clear()
	keys.added = 0
	return t.take(step{change: change{Claim: claim}, action: t.steps[len(t.steps)-1].action})
}

func (s *snapshot) claim(c *keyClaim) error {
	if _, err := s.table(c.Table); err != nil {
		return err
	}
	s.edit(c.Table, func(e *entry) {
		older := e.claims
		if older != nil && older.weight > 2*rememberedWeight {
			older = older.latest(older.weight - rememberedWeight)
		}
		e.claims, e.Claimed = older.followedBy(c.Hashes, e.Claimed), s.number
	})
	return nil
}

// followedBy returns the list, which may be nil, with one more claim.
func (p *pastClaim) followedBy(hashes *block.Bitmap, previous uint64) *pastClaim {
	next := &pastClaim{hashes: hashes, previous: previous, older: p, weight: claimWeight}
	if hashes != nil {
		next.weight += hashes.GetCardinality()
	}
	if p != nil {
		next.weight += p.weight
	}
	return next
}

// latest returns a copy of the list without its oldest claims, up to a weight.
func (p *pastClaim) latest(forgotten uint64) *pastClaim {
	if p == nil || p.weight <= forgotten {
		return nil
	}
	return p.older.latest(forgotten).followedBy(p.hashes, p.previous)
}

func (b *rebase) checkClaim(c *keyClaim) error {
	e := b.theirs.get(c.Table)
	if e == nil {
		return nil
	}
	for number, past := e.Claimed, e.claims; number > b.seen; number, past = past.previous, past.older {
		if past == nil || past.hashes == nil || c.held == nil || past.hashes.Intersects(c.held) {
			return errConflict("It may have inserted the same key into %s.", e.label())
		}
	}
	return nil
}
