package state

import (
	"cmp"
	"errors"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// ErrCompacted says that rows which a proposal deletes may have been moved. The proposer must Follow them and try again; no client sees it.
var ErrCompacted = errors.New("a compaction came first")

// Proposal is a transaction's changes, with what tells whether they are still valid on a later snapshot.
type Proposal struct {
	Changes []Change
	// Oldest is the oldest snapshot that it has relied on, or 0.
	Oldest uint64
	// Seen is the last record that it saw. A later change to what it depends on is a conflict.
	Seen uint64
	// Followed is the last record whose compactions its deletes allow for.
	Followed uint64
	// Autocommit is set for a lone statement. Its DROP or TRUNCATE does not conflict with concurrent writes, since it read nothing.
	Autocommit bool
	// Reads are those of a serializable transaction.
	Reads Reads
}

// Rebased is a proposal that has been applied.
type Rebased struct {
	// Snapshot has the changes, under the number of the snapshot that they were applied to.
	Snapshot *Snapshot
	// Changes are as the log should have them.
	Changes   []Change
	Locations Locations
}

// rebase applies a transaction's changes to a newer snapshot than the one that they were made on.
type rebase struct {
	*Proposal
	// theirs is what has been committed, and ours is that with the changes so far.
	theirs, ours *Snapshot
	// performed has those changes as the log should have them.
	performed []Change
	locations Locations
	// aliases has the automatic partitions that others made first, by the ids that they were to have.
	aliases map[catalog.ID]catalog.ID
}

// Rebase applies the changes to s. It fails with 40001 if what was committed since the transaction looked forbids them.
func (p *Proposal) Rebase(s *Snapshot) (*Rebased, error) {
	if len(p.Changes) > 0 && p.Oldest != 0 && p.Oldest < s.Horizon {
		return nil, ErrBehindHorizon
	}
	if slices.ContainsFunc(p.Reads.Tables, func(id catalog.ID) bool { return s.RowsChanged(id, p.Reads.AsOf) }) {
		return nil, ErrReadChanged
	}
	b := &rebase{Proposal: p, theirs: s, ours: s.Draft(), locations: Locations{}}
	for _, c := range p.Changes {
		if b.reusesPartition(c) {
			continue
		}
		if err := b.check(c); err != nil {
			return nil, err
		}
		adjusted := b.adjusted(c)
		numbered, err := b.ours.Apply(adjusted, b.locations)
		if err != nil && c.ReserveBelow == 0 {
			return nil, errConflict("After it, %s.", err)
		} else if err != nil {
			return nil, err
		}
		if adjusted.Append != c.Append {
			b.locations[c.Append] = b.locations[adjusted.Append]
		}
		b.performed = append(b.performed, numbered)
	}
	if b.aliases != nil {
		// Its appends are no longer the transaction's own, so Advance could not say where those are.
		b.ours.base = nil
	}
	return &Rebased{b.ours, b.performed, b.locations}, nil
}

// reusesPartition reports whether c creates an automatic partition whose rows another can take as they are.
func (b *rebase) reusesPartition(c Change) bool {
	if !c.Automatic {
		return false
	}
	parent := b.ours.Get(c.Create.PartitionOf)
	if parent == nil || !parent.AutoPartition {
		return false
	}
	bound, err := block.DecodeBound(parent.Table(), c.Create.Bound)
	if err != nil {
		return false
	}
	target := b.ours.Holder(parent.Table(), bound)
	if target == nil || !target.IsLeaf() || target.Buckets != c.Create.Buckets {
		return false
	}
	if b.aliases == nil {
		b.aliases = map[catalog.ID]catalog.ID{}
	}
	b.aliases[c.Create.ID] = target.ID
	return true
}

// adjusted fits c to the automatic partitions that others have made: it renames one whose name is taken, and sends rows to one that is reused.
func (b *rebase) adjusted(c Change) Change {
	switch {
	case c.Automatic && b.ours.Child(c.Create.Parent, c.Create.Name) != nil:
		renamed := *c.Create
		renamed.Name = UniqueName(c.Create)
		c.Create = &renamed
	case c.Append != nil && b.aliases != nil:
		moved := *c.Append
		moved.Tablets = slices.Clone(moved.Tablets)
		for i, t := range moved.Tablets {
			if id, aliased := b.aliases[t.Partition]; aliased {
				moved.Tablets[i].Partition = id
			}
		}
		c.Append = &moved
	}
	return c
}

// check finds the conflicts that would not keep a change from being applied.
func (b *rebase) check(c Change) error {
	switch {
	case c.Drop != nil:
		return b.unchanged(!b.Autocommit, c.Drop...)
	case c.Truncate != 0:
		return b.unchanged(!b.Autocommit, c.Truncate)
	case c.Append != nil:
		return b.checkAppend(c.Append)
	case c.Delete != nil:
		return b.checkDelete(c.Delete, c.Moved)
	case c.Compact != nil:
		return b.checkCompaction(c.Compact)
	case c.Advance != nil:
		return b.checkAdvance(c)
	case c.Claim != nil:
		return b.checkClaim(c.Claim)
	case c.Secure != nil:
		return b.unsecured(c.Secure.ID)
	case c.Create != nil:
		return b.checkDefinition(c.Create, false)
	case c.Replace != nil:
		return b.checkDefinition(c.Replace, c.Inspected)
	default:
		return nil
	}
}

// unchanged fails if another transaction has redefined any of the entries, beyond its comments, or with rows, written to it.
func (b *rebase) unchanged(rows bool, ids ...catalog.ID) error {
	for _, id := range ids {
		switch e := b.theirs.Get(id); {
		case e == nil:
		case e.shapedAt() > b.Seen:
			return errConflict("It changed the definition of %s.", e.Label())
		case rows && e.Written > b.Seen:
			return errConflict("It wrote to %s.", e.Label())
		}
	}
	return nil
}

// unrepartitioned fails if a table's default partition no longer holds all the keys that it did.
func (b *rebase) unrepartitioned(table catalog.ID) error {
	if e := b.theirs.Get(table); e != nil && e.Repartitioned > b.Seen {
		return errConflict("It added a partition to %s.", e.Label())
	}
	return nil
}

func (b *rebase) checkDelete(r *Removal, moved []catalog.ID) error {
	err := b.unchanged(false, r.Table)
	if slices.Contains(moved, r.Table) {
		return cmp.Or(err, b.unchanged(true, moved...), b.uncompacted(moved...))
	}
	if e := b.theirs.Get(r.Table); err == nil && e != nil && r.Own == nil && e.Compacted > b.Followed {
		return ErrCompacted
	}
	return err
}

func (b *rebase) checkAppend(added *Addition) error {
	err := b.unchanged(false, added.Table)
	for _, t := range added.Tablets {
		err = cmp.Or(err, b.holdsAsBefore(t.Partition))
	}
	return err
}

// holdsAsBefore fails unless a partition, and those that it is in, take the rows that they did.
func (b *rebase) holdsAsBefore(partition catalog.ID) (err error) {
	for e := range b.ours.upFrom(partition) {
		err = cmp.Or(err, b.unchanged(false, e.ID))
		if e.Partition.Bound.Default {
			err = cmp.Or(err, b.unrepartitioned(e.PartitionOf))
		}
	}
	return err
}

func (b *rebase) checkDefinition(d *Definition, inspected bool) error {
	if e := b.theirs.Get(d.ID); e != nil && e.Defined > b.Seen { // d would undo even a comment
		return errConflict("It changed the definition of %s.", e.Label())
	}
	if err := cmp.Or(b.unchanged(inspected, d.ID), b.unheld(d)); err != nil {
		return err
	}
	if err := b.unchanged(false, append(d.Needs(), d.PartitionOf)...); err != nil {
		return err
	}
	if err := b.unchanged(true, b.ours.NewlyKeyed(d)...); err != nil {
		return err
	}
	if inspected {
		if err := b.holdsAsBefore(d.PartitionOf); err != nil {
			return err
		}
	}
	parent := b.ours.Get(d.PartitionOf)
	switch {
	case parent == nil:
		return nil
	case len(d.Bound) == 0 && inspected:
		return b.unrepartitioned(parent.ID)
	case len(d.Bound) > 0 && parent.Partitioning().Default() != nil:
		return b.unchanged(true, parent.Partitioning().Default().ID)
	default:
		return nil
	}
}

func errConflict(detail string, args ...any) error {
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
		WithDetail("Another transaction committed first. "+detail, args...).
		WithHint("The transaction might succeed if retried.")
}
