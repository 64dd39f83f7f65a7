package state

import (
	"encoding/json"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

const (
	// KeysFormat is the first format that has the options of keys, and claims that say more than their table.
	KeysFormat = 2
	// maxLoggedKeys is the most hashes that a claim has in the log.
	maxLoggedKeys = 1 << 10
	// A table remembers its latest claims up to about this weight: their hashes, and claimWeight for each.
	rememberedWeight, claimWeight = 1 << 18, 8
)

// KeyClaim says that a transaction has made a use of some values of a table's unique keys.
type KeyClaim struct {
	Table catalog.ID `json:"table"`
	// Without Use it stands for every use, and without Keys for every value.
	Use  catalog.KeyUse `json:"use,omitempty"`
	Keys block.Hashes   `json:"keys,omitempty"`
	// Short is the 32-bit hashes that 0.1.0 wrote, which tell nothing of Keys.
	Short json.RawMessage `json:"hashes,omitempty"`

	// Checked, which is not stored, is the last record on whose snapshot the transaction is known to keep the keys.
	Checked uint64 `json:"-"`
}

// logged returns the claim as the log has it. Only the claims before it are tested against all
// its hashes, so that records stay small, and yet small writes cannot starve a larger one.
func (c KeyClaim) logged(format int) *KeyClaim {
	if format < KeysFormat {
		return &KeyClaim{Table: c.Table}
	} else if len(c.Keys) > maxLoggedKeys {
		c.Keys = nil
	}
	return &c
}

// pastClaim is a committed claim, in a list that has the latest first.
type pastClaim struct {
	*KeyClaim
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
		e.claims, e.Claimed = older.followedBy(c, e.Claimed), s.Number
	})
	return nil
}

// followedBy returns the list, which may be nil, with one more claim.
func (p *pastClaim) followedBy(c *KeyClaim, previous uint64) *pastClaim {
	next := &pastClaim{KeyClaim: c, previous: previous, older: p, weight: claimWeight + uint64(len(c.Keys))}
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
	return p.older.latest(forgotten).followedBy(p.KeyClaim, p.previous)
}

// Contests reports whether a commit since the claim was checked may have made the opposite use of one of its values.
func (s *Snapshot) Contests(c *KeyClaim) bool {
	e := s.Get(c.Table)
	if e == nil {
		return false
	}
	for number, past := e.Claimed, e.claims; number > c.Checked; number, past = past.previous, past.older {
		if past == nil || past.Use == "" || past.Use == c.Use.Opposite() && (past.Keys == nil || c.Keys == nil || past.Keys.Intersects(c.Keys)) {
			return true
		}
	}
	return false
}

func (b *rebase) checkClaim(c *KeyClaim) error {
	if b.theirs.Contests(c) {
		return errConflict("It may have used the same key of %s.", b.theirs.Get(c.Table).Label())
	}
	return nil
}

// Referenced returns the other tables that d's foreign keys refer to. Unlike what it Needs they may be gone, since 0.1.0 dropped them regardless.
func (d *Definition) Referenced() (ids []catalog.ID) {
	for _, c := range d.Constraints {
		if c.References != 0 && c.References != d.ID && !slices.Contains(ids, c.References) {
			ids = append(ids, c.References)
		}
	}
	return ids
}

// OnlyRefersTo reports whether a foreign key is all that ties d to a table.
func (d *Definition) OnlyRefersTo(table catalog.ID) bool {
	return d.PartitionOf != table && slices.Contains(d.Referenced(), table) && !slices.Contains(d.Needs(), table)
}

// NewlyKeyed returns the tables, and their partitions' tables, on which a definition puts a key that s lacks.
// A write that did not know of the key has made no claim, so it and the definition must conflict.
func (s *Snapshot) NewlyKeyed(d *Definition) (ids []catalog.ID) {
	add := func(id catalog.ID) {
		for e := s.Get(id); e != nil; e = s.Get(e.PartitionOf) {
			ids = append(ids, e.ID)
		}
	}
	old := s.Get(d.ID)
	if old == nil && d.Index != nil && d.Index.Unique {
		add(d.BelongsTo)
	}
	// The claims on a table that is attached or detached go under another id from then on.
	for moved := []*Entry{old}; old != nil && old.PartitionOf != d.PartitionOf && len(moved) > 0; moved = moved[1:] {
		for _, user := range s.Users(moved[0].ID) {
			if user.PartitionOf == moved[0].ID {
				moved = append(moved, user)
			} else if user.OnlyRefersTo(moved[0].ID) {
				add(user.ID)
			}
		}
	}
	for _, c := range d.Constraints {
		key := catalog.Constraint(c)
		same := func(had Constraint) bool { return !had.Unenforced && key.SameKey(catalog.Constraint(had)) }
		if key.IsEnforcedKey() && (old == nil || !slices.ContainsFunc(old.Constraints, same)) {
			add(d.ID)
			add(c.References)
		}
	}
	return ids
}
