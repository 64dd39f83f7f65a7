package state

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

const (
	// A table remembers its latest claims up to about this weight: their hashes, and claimWeight for each.
	rememberedWeight, claimWeight = 1 << 19, 32
)

// KeyClaim is the stored form of a claim. Without Hashes it is to every key.
type KeyClaim struct {
	Table  catalog.ID    `json:"table"`
	Hashes *block.Bitmap `json:"hashes,omitempty"`
	// Exact, which is not stored, is what is tested against earlier claims. So small upserts cannot starve a large one.
	Exact *roaring.Bitmap `json:"-"`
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

func (s *Snapshot) claim(c *KeyClaim) error {
	if _, err := s.Table(c.Table); err != nil {
		return err
	}
	s.edit(c.Table, func(e *Entry) {
		older := e.claims
		if older != nil && older.weight > 2*rememberedWeight {
			older = older.latest(older.weight - rememberedWeight)
		}
		e.claims, e.Claimed = older.followedBy(c.Hashes, e.Claimed), s.Number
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

func (b *rebase) checkClaim(c *KeyClaim) error {
	e := b.theirs.Get(c.Table)
	if e == nil {
		return nil
	}
	for number, past := e.Claimed, e.claims; number > b.Seen; number, past = past.previous, past.older {
		if past == nil || past.hashes == nil || c.Exact == nil || past.hashes.Intersects(c.Exact) {
			return errConflict("It may have inserted the same key into %s.", e.Label())
		}
	}
	return nil
}
