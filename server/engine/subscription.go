package engine

import (
	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
)

func (h host) Subscriptions() []*catalog.Subscription { return viewOf(h.env).store.Subscriptions() }

// setSubscription changes nothing at the source. The applier makes the slot, so a statement that fails leaves none behind.
func (x *Execution) setSubscription(e *statement.SetSubscription) (err error) {
	options, secret := e.Options, ""
	if e.Connection != nil {
		secret = *e.Connection
		if options.Connection, err = source.Redact(secret); err != nil {
			return err
		}
	}
	if err := x.tx.store.SetSubscription(x.ctx, e.ID, options, secret); err != nil || !e.Connect {
		return err
	}
	if e.Connection == nil {
		if secret, err = x.engine.Transactions.Connection(x.ctx, options); err != nil {
			return err
		}
	}
	return source.CheckSubscription(x.ctx, secret, options, e.NewSlot)
}

func (x *Execution) dropSubscription(sub *catalog.Subscription) error {
	if sub.Options.Slot != "" {
		if err := x.leaveSource(sub); err != nil {
			return err
		}
	}
	if !sub.Progress.Ready && len(sub.Objects) > 0 {
		x.Notify(bind.Warning, sqlerr.New(sqlerr.Warning, `subscription "%s" had not finished its first copy, so its tables are incomplete`, sub.Options.Name))
	}
	return x.tx.store.DropSubscription(sub)
}

// leaveSource first disables the subscription in a commit of its own, or its applier would replace the slot.
func (x *Execution) leaveSource(sub *catalog.Subscription) error {
	transactions, disabled := x.engine.Transactions, sub.Options
	if disabled.Enabled {
		disabled.Enabled, disabled.Version = false, disabled.Version+1
		change := state.Change{Subscribe: &state.SubscriptionChange{ID: sub.ID, Options: &disabled}}
		if _, err := transactions.Propose(x.ctx, "disable subscription "+disabled.Name, state.Proposal{Changes: []state.Change{change}}); err != nil {
			return err
		}
	}
	connection, err := transactions.Connection(x.ctx, disabled)
	if err == nil {
		err = source.Leave(x.ctx, connection, sub)
	}
	if err != nil {
		return sqlerr.From(err).WithHint("The subscription is disabled. To drop it and leave its slot, first run ALTER SUBSCRIPTION ... SET (slot_name = NONE).")
	}
	return nil
}

// keepingFollowed does a statement's work, and fails if that changes what only an applier may.
func (x *Execution) keepingFollowed(start txn.Savepoint, work func() error) error {
	if x.applies {
		return work()
	}
	var rearranged catalog.ID
	for _, step := range x.Statement.Steps {
		if truncate, is := step.(*statement.Truncate); is && truncate.Rearranges {
			rearranged = truncate.Table
		}
	}
	for _, table := range x.effects.written {
		if err := x.tx.store.CheckUnfollowed(table.ID); err != nil && table.ID != rearranged {
			return err
		}
	}
	if err := work(); err != nil {
		return err
	}
	return x.tx.store.CheckFollowedKept(start, rearranged)
}

// checkCopied refuses to read a table during its subscription's first copy, when its rows are no state that the source ever had.
func (x *Execution) checkCopied(env *function.Env, query *plan.Query) (err error) {
	store := viewOf(env).store
	if x.applies || len(store.Subscriptions()) == 0 {
		return nil
	}
	plan.Walk(query.Root, func(node plan.Node) {
		scan, isScan := node.(*plan.Scan)
		if !isScan || scan.Table() == nil {
			return
		}
		if sub := store.Follower(scan.Table().ID); sub != nil && !sub.Progress.Ready {
			err = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `table "%s" cannot be read until subscription "%s" has finished its first copy`, scan.Table().Name.Name, sub.Options.Name).
				WithHint("system.subscriptions shows its state.")
		}
	})
	return err
}
