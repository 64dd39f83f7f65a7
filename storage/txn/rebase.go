package txn

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// rebase applies a transaction's changes to a newer snapshot than the one that they were made on.
type rebase struct {
	// seen is the last record that the transaction saw.
	seen uint64
	// followed is the last one whose compactions its deletes allow for.
	followed uint64
	// blind is set if it does not matter to the transaction what rows it drops or truncates.
	blind bool
	// theirs is what has been committed, and ours is that with the changes so far.
	theirs, ours *snapshot
	// performed has those changes as the log should hold them.
	performed []change
	landed    landings
	// aliases has the automatic partitions that others made first, by the ids that they were to have.
	aliases map[catalog.ID]catalog.ID
}

// onto applies the request's changes to s. It fails with 40001 if what was committed since the transaction looked forbids them.
func (r *request) onto(s *snapshot) (*rebase, error) {
	if len(r.wanted) > 0 && r.first != 0 && r.first < s.horizon {
		return nil, errBehindHorizon
	}
	b := &rebase{seen: r.seen, followed: r.followed, blind: r.blind, theirs: s, ours: s.draft(), landed: landings{}}
	for _, c := range r.wanted {
		if b.forestalled(c) {
			continue
		}
		if err := b.check(c); err != nil {
			return nil, err
		}
		adjusted := b.adjusted(c)
		numbered, err := b.ours.perform(adjusted, b.landed)
		if err != nil && c.ReserveBelow == 0 {
			return nil, errConflict("After it, %s.", err)
		} else if err != nil {
			return nil, err
		}
		if adjusted.Append != c.Append {
			b.landed[c.Append] = b.landed[adjusted.Append]
		}
		b.performed = append(b.performed, numbered)
	}
	return b, nil
}

// forestalled reports whether c creates an automatic partition whose rows another can take as they are.
func (b *rebase) forestalled(c change) bool {
	if c.automatic == nil {
		return false
	}
	parent := b.ours.get(c.Create.PartitionOf)
	if parent == nil {
		return false
	}
	holder := b.ours.holder(parent.table(), c.automatic)
	if holder == nil || holder.Buckets != c.Create.Buckets {
		return false
	}
	if b.aliases == nil {
		b.aliases = map[catalog.ID]catalog.ID{}
	}
	b.aliases[c.Create.ID] = holder.ID
	return true
}

// adjusted returns c with what the transaction did not choose itself fitted to what others have done.
func (b *rebase) adjusted(c change) change {
	switch {
	case c.automatic != nil && b.ours.child(c.Create.Parent, c.Create.Name) != nil:
		renamed := *c.Create
		renamed.Name = uniqueName(c.Create)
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
func (b *rebase) check(c change) error {
	switch {
	case c.Drop != nil:
		return b.unchanged(!b.blind, c.Drop...)
	case c.Truncate != 0:
		return b.unchanged(!b.blind, c.Truncate)
	case c.Append != nil:
		return b.checkAppend(c.Append)
	case c.Delete != nil:
		return b.checkDelete(c.Delete, c.moved)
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
		return b.checkDefinition(c.Replace, c.inspected)
	default:
		return nil
	}
}

// unchanged fails if another transaction has redefined any of the entries, or with rows, written to it.
func (b *rebase) unchanged(rows bool, ids ...catalog.ID) error {
	for _, id := range ids {
		switch e := b.theirs.get(id); {
		case e == nil:
		case e.Defined > b.seen:
			return errConflict("It changed the definition of %s.", e.label())
		case rows && e.Written > b.seen:
			return errConflict("It wrote to %s.", e.label())
		}
	}
	return nil
}

// unrepartitioned fails if a table's default partition no longer holds all the keys that it did.
func (b *rebase) unrepartitioned(table catalog.ID) error {
	if e := b.theirs.get(table); e != nil && e.Repartitioned > b.seen {
		return errConflict("It added a partition to %s.", e.label())
	}
	return nil
}

func (b *rebase) checkDelete(r *removal, moved []catalog.ID) error {
	err := b.unchanged(false, r.Table)
	if slices.Contains(moved, r.Table) {
		return cmp.Or(err, b.unchanged(true, moved...), b.uncompacted(moved...))
	}
	if e := b.theirs.get(r.Table); err == nil && e != nil && r.own == nil && e.Compacted > b.followed {
		return errOvertaken
	}
	return err
}

func (b *rebase) checkAppend(added *tableSegment) error {
	err := b.unchanged(false, added.Table)
	for i := 0; i < len(added.Tablets) && err == nil; i++ {
		if e := b.ours.get(added.Tablets[i].Partition); e != nil {
			if err = b.unchanged(false, e.ID); err == nil && e.partition != nil && e.partition.Bound.Default {
				err = b.unrepartitioned(added.Table)
			}
		}
	}
	return err
}

func (b *rebase) checkDefinition(d *definition, inspected bool) error {
	if err := b.unchanged(inspected, d.ID); err != nil {
		return err
	}
	if err := b.unchanged(false, append(d.needs(), d.PartitionOf)...); err != nil {
		return err
	}
	parent := b.ours.get(d.PartitionOf)
	switch {
	case parent == nil:
		return nil
	case len(d.Bound) == 0 && inspected:
		return b.unrepartitioned(parent.ID)
	case len(d.Bound) > 0 && parent.table().Partitioning.Default() != nil:
		return b.unchanged(true, parent.table().Partitioning.Default().ID)
	default:
		return nil
	}
}

func errConflict(detail string, args ...any) error {
	return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
		WithDetail("Another transaction committed first. "+detail, args...).
		WithHint("The transaction might succeed if retried.")
}
