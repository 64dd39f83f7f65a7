package txn

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// A transaction checks its keys on its own snapshot, and commits the hashes of the values that it used. If a commit since then
// has made the opposite use of one, or may have, the claim is contested: it must be checked again on a snapshot that has that commit.

// maxRechecks is high because each means that another transaction has committed.
const maxRechecks = 100

// KeyCheck fails unless some claims hold in a view, which has the transaction's changes on the newest snapshot.
type KeyCheck func(ctx context.Context, view *Txn, claims []catalog.Claim) error

// claim is a catalog.Claim that a transaction has made.
type claim struct {
	catalog.Claim
	keys block.Keys
	// objects are the files of its transition table, unless those are a table's.
	objects []string
	// checked is the last record on whose snapshot it holds, or will once it is not deferred.
	checked uint64
	// serial is as in a step. If the claim is deferred, settled is 0 until it is checked, and then one more than the serial of that.
	serial, settled int
	deferred        bool
}

func (c *claim) pending() bool { return c.deferred && c.settled == 0 }

// Claim adds a claim, and takes over its files. The caller checks it: at once, or if it is deferred, when Settle returns it.
func (t *Txn) Claim(c catalog.Claim, keys block.Keys, objects []string, deferred bool) {
	t.claims = append(t.claims, claim{Claim: c, keys: keys, objects: objects, checked: t.base.Number, serial: t.serial, deferred: deferred})
	t.serial++
}

// HasDeferred reports whether Settle has anything to return for some keys.
func (t *Txn) HasDeferred(of func(catalog.Key) bool) bool {
	return slices.ContainsFunc(t.claims, func(c claim) bool { return c.pending() && of(c.Key) })
}

// Settle returns the deferred claims that are due, for the caller to check. Rolling back to before now defers them again.
func (t *Txn) Settle(due func(catalog.Key) bool) (claims []catalog.Claim) {
	t.serial++
	for i := range t.claims {
		if c := &t.claims[i]; c.pending() && due(c.Key) {
			c.settled, claims = t.serial, append(claims, c.Claim)
		}
	}
	return catalog.MergeClaims(claims)
}

func (t *Txn) claimsSince(moment Savepoint) []claim {
	first, _ := slices.BinarySearchFunc(t.claims, moment.taken, func(c claim, serial int) int { return c.serial - serial })
	return t.claims[first:]
}

// undoClaims is their part of RollbackTo.
func (t *Txn) undoClaims(moment Savepoint) {
	undone := t.claimsSince(moment)
	for _, c := range undone {
		block.Discard(t.manager.store, c.objects)
	}
	t.claims = t.claims[:len(t.claims)-len(undone)]
	for i := range t.claims {
		if t.claims[i].settled > moment.taken {
			t.claims[i].settled = 0
		}
	}
}

// keyClaims returns some claims as the log takes them: one for each use of each table.
func (t *Txn) keyClaims(claims []claim) (merged []*state.KeyClaim) {
	var keys []block.Keys
	for _, c := range claims {
		if c.pending() || isTemp(c.On) || t.working.Get(c.On) == nil {
			continue
		}
		at := slices.IndexFunc(merged, func(m *state.KeyClaim) bool { return m.Table == c.On && m.Use == c.Use })
		if at < 0 {
			at, merged, keys = len(merged), append(merged, &state.KeyClaim{Table: c.On, Use: c.Use, Checked: c.checked}), append(keys, block.Keys{})
		}
		merged[at].Checked = min(merged[at].Checked, c.checked)
		keys[at].Add(c.keys)
	}
	for i := range merged {
		keys[i].Sort()
		merged[i].Keys = keys[i].Hashes
	}
	return merged
}

// Contested reports whether a claim made since a savepoint is, as far as this node has read the log.
func (t *Txn) Contested(since Savepoint) bool {
	return slices.ContainsFunc(t.keyClaims(t.claimsSince(since)), t.manager.Head().Contests)
}

// Recheck has the contested claims made since a savepoint checked again. It leaves the transaction on its snapshot.
func (t *Txn) Recheck(ctx context.Context, since Savepoint) error {
	err := t.recheck(ctx, t.claimsSince(since), false)
	if err != nil { // a serializable transaction that has found a key free cannot then be told that it is taken
		_, conflict := t.checkReads(ctx, t.base, t.manager.Head())
		err = cmp.Or(conflict, err)
	}
	return overtakenIfConflict(err)
}

func (t *Txn) recheck(ctx context.Context, claims []claim, autocommit bool) error {
	head := t.manager.Head()
	contested := slices.DeleteFunc(t.keyClaims(claims), func(c *state.KeyClaim) bool { return !head.Contests(c) })
	var doubtful []catalog.Claim
	for _, c := range claims {
		if !c.pending() && slices.ContainsFunc(contested, func(m *state.KeyClaim) bool { return m.Table == c.On && m.Use == c.Use }) {
			doubtful = append(doubtful, c.Claim)
		}
	}
	if doubtful != nil && t.checkKeys == nil {
		return nil // the commit will conflict
	} else if doubtful != nil {
		view, err := t.viewOn(ctx, head, autocommit)
		if err == nil {
			err = t.checkKeys(ctx, view, catalog.MergeClaims(doubtful))
		}
		if err != nil {
			return err
		}
	}
	for i := range claims {
		if !claims[i].pending() {
			claims[i].checked = head.Number
		}
	}
	return nil
}

// viewOn returns a later snapshot with the transaction's changes.
func (t *Txn) viewOn(ctx context.Context, s *state.Snapshot, autocommit bool) (*Txn, error) {
	steps, err := t.manager.follow(ctx, t.steps, t.base.Number, s)
	if err != nil {
		return nil, err
	}
	p := t.proposal(steps, s.Number)
	p.Autocommit = autocommit
	done, err := p.Rebase(t.temp.graft(s))
	if err != nil {
		return nil, err
	}
	return t.frozenAt(s, done.Snapshot), nil
}

// submitClaiming is submit with the transaction's claims. They are checked again before it joins the queue of commits, so nobody waits for that.
func (t *Txn) submitClaiming(ctx context.Context, steps []step, autocommit bool) error {
	for rechecks := 0; ; rechecks++ {
		if err := t.recheck(ctx, t.claims, autocommit); err != nil {
			return err
		}
		all := slices.Clip(steps)
		for _, c := range t.keyClaims(t.claims) {
			all = append(all, step{Change: state.Change{Claim: c}, action: steps[len(steps)-1].action})
		}
		err := t.submit(ctx, all, autocommit)
		if rechecks == maxRechecks || t.checkKeys == nil || !sqlerr.Is(err, sqlerr.SerializationFailure) || !t.Contested(Savepoint{}) {
			return err
		}
	}
}

// fitKeys refuses the options of keys while the store is in format 1. No key is valid there, since a 0.1.0 node may break it.
func (t *Txn) fitKeys(d *state.Definition) error {
	if t.Format() >= state.KeysFormat {
		return nil
	} else if d.Index != nil {
		d.Index.Valid = false
	}
	for i := range d.Constraints {
		options := &d.Constraints[i].KeyOptions
		options.Valid = false
		if !reflect.ValueOf(*options).IsZero() {
			return t.RequireFormat(state.KeysFormat, "a key with an action, MATCH FULL, INCLUDE, DEFERRABLE or NOT ENFORCED")
		}
	}
	return nil
}

// lostReference is a foreign key that cannot outlive a table or partition that is being dropped.
type lostReference struct {
	table, cause catalog.ID
	name         string
}

// lostReferences returns the foreign keys, of the tables that stay, to those that go or lose a partition.
func (t *Txn) lostReferences(dropped []catalog.ID, doomed map[catalog.ID]bool) (lost []lostReference) {
	seen := map[catalog.ID]bool{}
	for _, id := range dropped {
		for e := t.working.Get(id); e != nil && e.Rows != nil && !seen[e.ID]; e = t.working.Get(e.PartitionOf) {
			seen[e.ID] = true
			for _, user := range append(t.working.Users(e.ID), e) {
				for _, c := range user.Constraints {
					if c.References == e.ID && !doomed[user.ID] {
						lost = append(lost, lostReference{user.ID, id, c.Name})
					}
				}
			}
		}
	}
	return lost
}

func (t *Txn) dropReference(lost lostReference, action string) error {
	d := *t.working.Get(lost.table).Definition
	d.Constraints = slices.DeleteFunc(slices.Clone(d.Constraints), func(c state.Constraint) bool { return c.Name == lost.name })
	return t.addSteps(step{Change: state.Change{Replace: &d}, action: action})
}
