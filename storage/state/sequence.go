package state

import (
	"math/rand/v2"

	"github.com/shoaldb/shoal/sql/catalog"
)

// Counter says how far a sequence's values are taken.
type Counter struct {
	Sequence catalog.ID `json:"sequence"`
	catalog.Position
	// Epoch changes when the position is set, which voids the ranges that nodes have cached.
	Epoch int64 `json:"epoch,omitempty"`
}

// SetTo returns the counter at a position, in a new epoch.
func (c Counter) SetTo(position catalog.Position) *Counter {
	return &Counter{c.Sequence, position, rand.Int64N(1 << 53)}
}

func (s *Snapshot) advance(c *Counter) error {
	if e := s.Get(c.Sequence); e == nil || e.Kind != KindSequence {
		return ErrGone(c.Sequence)
	}
	s.edit(c.Sequence, func(e *Entry) { e.Counter, e.Advanced = c, s.Number })
	return nil
}

// checkAdvance fails if a change was worked out from a counter that has moved since.
func (b *rebase) checkAdvance(c Change) error {
	if e := b.theirs.Get(c.Advance.Sequence); e != nil && c.From != nil && e.Advanced > b.Seen && *e.Counter != *c.From {
		return errConflict("It advanced %s.", e.Label())
	}
	return b.unchanged(false, c.Advance.Sequence)
}
