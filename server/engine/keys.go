package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/optimize"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/txn"
)

// Whatever adds or removes rows claims the values of keys that it has used. When a statement's steps are done, the
// claims set off their actions and are checked, by plans that read the transaction's rows as they are then.

// madeClaim is a claim of the running statement's.
type madeClaim struct {
	catalog.Claim
	deferred bool
}

// claim gives the transaction a claim, and the files of its transition table.
func (x *Execution) claim(c catalog.Claim, keys block.Keys, objects []string) {
	if x.applies && c.Key.Kind == catalog.ForeignKey { // the source has checked it, and sends the rows that its action changed
		block.Discard(x.tx.store.Store(), objects)
		return
	}
	deferred := c.Cause != catalog.ByDefinition && c.Action() != catalog.Restrict && x.tx.timing.defers(c.Key)
	x.tx.store.Claim(c, keys, objects, deferred)
	x.claims = append(x.claims, madeClaim{c, deferred})
}

// claimWritten takes the claims of a write that has been appended.
func (x *Execution) claimWritten(written coordinator.Written) error {
	for place, planned := range written.Node.Claims {
		c, keys, objects, err := block.Gather(planned.Claim, place, written.Receipts)
		if err != nil {
			return err
		} else if keys.Count > 0 {
			x.claim(c, keys, objects)
		}
	}
	return nil
}

func (x *Execution) claimRows(step *statement.ClaimRows) {
	for _, c := range bind.ClaimsOfRows(x.contextIn(x.tx.store.Frozen(), 0), step) {
		x.claim(c, block.EveryKey, nil)
	}
}

// validate needs no claim in the log: a new key conflicts with every write, and an old one has been kept by them all.
func (x *Execution) validate(key catalog.Key) {
	x.claims = append(x.claims, madeClaim{Claim: catalog.Claim{Key: key, Cause: catalog.ByValidation}})
}

// enforceKeys carries out the actions that the statement's claims set off, and checks those that are not deferred.
// A reference is checked last, since an action may yet mend or remove it.
func (x *Execution) enforceKeys() error {
	var last []catalog.Claim
	for len(x.claims) > 0 {
		round := x.claims
		x.claims = nil
		var first, acting []catalog.Claim
		for _, c := range round {
			action := c.Action()
			if action != catalog.NoAction && action != catalog.Restrict {
				acting = append(acting, c.Claim)
			}
			switch {
			case c.deferred:
			case c.Key.IsUnique() || action == catalog.Restrict:
				first = append(first, c.Claim)
			case action == catalog.NoAction || action == catalog.SetDefault || c.Key.References != c.On:
				last = append(last, c.Claim)
			}
		}
		if err := x.checkClaims(first); err != nil {
			return err
		}
		for _, c := range acting {
			if err := x.act(c); err != nil {
				return err
			}
		}
	}
	return x.checkClaims(catalog.MergeClaims(last))
}

// asOwner returns a snapshot as the owner of a key's table sees it, since the key's expressions and defaults are theirs.
func (x *Execution) asOwner(store *txn.Txn, key catalog.Key) bind.Context {
	var owner catalog.ID
	if table := store.Access().Object(key.Table); table != nil {
		owner = table.Owner
	}
	return x.contextIn(store, owner)
}

// act runs a claim's action. The statement's own plan remains the one that it shows.
func (x *Execution) act(c catalog.Claim) error {
	ctx := x.asOwner(x.tx.store.Frozen(), c.Key)
	query, err := bind.ActOnClaim(ctx, c)
	if query == nil {
		return err
	}
	if user := x.user(); !user.ReadsAll(user.Object(c.Key.Table)) {
		plan.Conceal(query.Root)
	}
	ran, planning := x.ran, x.planning
	defer func() { x.ran, x.planning = ran, planning }()
	return x.runPlan(ctx.Env, query, false, Discard)
}

func (x *Execution) checkClaims(claims []catalog.Claim) error {
	for _, c := range claims {
		if err := x.check(x.tx.store.Frozen(), c, false); err != nil {
			return err
		}
	}
	return nil
}

// check fails if a claim does not hold in a snapshot. again says that this is not the one that it was made on.
func (x *Execution) check(store *txn.Txn, c catalog.Claim, again bool) error {
	ctx := x.asOwner(store, c.Key)
	check, err := bind.CheckClaim(ctx, c, again)
	if err != nil || check == nil {
		return err
	}
	var violation *sqlerr.Error
	var inTheWay *plan.Query
	for _, query := range check.Plans {
		violation = nil
		err := x.runCheck(ctx.Env, query, func(rows *vector.Batch) error {
			if rows.Len == 0 {
				return nil
			}
			user := x.user()
			violation = check.Violation(ctx.Env, rows, user.ReadsAll(access.OfRelation(user.Catalog, check.Table), check.Columns...))
			if query == check.Plans[len(check.Plans)-1] && !again && c.Cause == catalog.ByWrite && x.mayAwaitRows() {
				inTheWay = check.InTheWay(rows)
			}
			return violation
		})
		if violation == nil {
			return err
		}
	}
	if inTheWay != nil {
		return cmp.Or[error](x.awaitRows(ctx.Env, c.On, inTheWay), violation)
	}
	return violation
}

// runCheck asks for no admission: it ends work that has had that, and that others may be waiting for.
func (x *Execution) runCheck(env *function.Env, query *plan.Query, emit Sink) error {
	if err := optimize.Query(env, query); err != nil {
		return err
	}
	if err := x.runUnqueued(*env, query, emit); err != nil {
		return x.engine.Transactions.Explain(x.ctx, env.Generation, err)
	}
	return nil
}

// outsideStatement does work of the transaction's that can be canceled as a statement can.
func (t *Transaction) outsideStatement(work func(x *Execution) error) error {
	x := t.newExecution(Request{})
	defer x.Close()
	x.facts.Settings = *x.values()
	return x.Watch(func() error { return work(x) })
}

// checkAgain is the transaction's txn.KeyCheck. A statement that would have acted on the other's rows, had it seen them, must be run again.
func (t *Transaction) checkAgain(_ context.Context, view *txn.Txn, claims []catalog.Claim) error {
	return t.outsideStatement(func(x *Execution) error {
		for _, c := range claims {
			err := x.check(view, c, true)
			reacts := c.Cause == catalog.ByUpsert || c.Cause == catalog.BySkipping || c.Action() != catalog.NoAction && c.Action() != catalog.Restrict
			lostParent := c.Use == catalog.KeyReferenced && t.store.KeepsSnapshot() // its snapshot still has that
			if (reacts || lostParent) && (sqlerr.Is(err, sqlerr.UniqueViolation) || sqlerr.Is(err, sqlerr.ForeignKeyViolation)) {
				return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
					WithDetail(`Another transaction committed first. It used the same value of "%s".`, c.Key.Name).WithHint("The transaction might succeed if retried.")
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

// checkDeferred is the last that a transaction does before it commits.
func (t *Transaction) checkDeferred() error {
	all := func(catalog.Key) bool { return true }
	if !t.store.HasDeferred(all) {
		return nil
	}
	return t.outsideStatement(func(x *Execution) error {
		if err := t.store.Refresh(x.ctx); err != nil {
			return err
		}
		return x.checkClaims(t.store.Settle(all))
	})
}

// checkNonePending refuses to alter a table so that it loses a key whose checks are still to come.
func (x *Execution) checkNonePending(altered catalog.Relation) error {
	table, isTable := altered.(*catalog.Table)
	lost := func(key catalog.Key) bool {
		return key.Table == table.ID && !slices.ContainsFunc(table.Constraints, key.SameKey)
	}
	if isTable && x.tx.store.HasDeferred(lost) {
		return sqlerr.New(sqlerr.ObjectInUse, `cannot ALTER TABLE "%s" because it has pending trigger events`, table.Name.Name)
	}
	return nil
}

// timing is a transaction's SET CONSTRAINTS so far. It is never modified.
type timing []*statement.SetConstraints

func (t timing) defers(key catalog.Key) bool {
	for _, set := range slices.Backward(t) {
		if set.All || slices.ContainsFunc(set.Keys, func(named catalog.Key) bool { return named.Table == key.Table && named.Name == key.Name }) {
			return key.Deferrable && set.Deferred
		}
	}
	return key.Deferred
}

func (x *Execution) setConstraints(set *statement.SetConstraints) error {
	if set.All {
		x.tx.timing = nil
	}
	x.tx.timing = append(slices.Clip(x.tx.timing), set)
	return x.checkClaims(x.tx.store.Settle(func(key catalog.Key) bool { return !x.tx.timing.defers(key) }))
}
