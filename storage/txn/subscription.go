package txn

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

const connectionFolder = "secrets/subscriptions/"

// Subscriptions returns those of every database.
func (t *Txn) Subscriptions() []*catalog.Subscription { return t.read().Subscriptions() }

// Subscription is the snapshot's.
func (t *Txn) Subscription(id catalog.ID) *catalog.Subscription { return t.read().Subscription(id) }

// Follower is the snapshot's.
func (t *Txn) Follower(id catalog.ID) *catalog.Subscription { return t.read().Follower(id) }

// SetSubscription gives a subscription, which may be new, its options. connection, unless empty, becomes its secret.
func (t *Txn) SetSubscription(ctx context.Context, id catalog.ID, options catalog.SubscriptionOptions, connection string) error {
	if err := t.RequireFormat(2, "a subscription"); err != nil {
		return err
	}
	s := step{action: "alter subscription " + options.Name}
	if t.read().Subscription(id) == nil {
		s.action = "create subscription " + options.Name
	}
	if connection != "" {
		s.retires, options.Secret = options.Secret, fmt.Sprintf("%s%d-%s", connectionFolder, id, strings.ToLower(rand.Text()))
		if err := t.manager.store.Put(ctx, options.Secret, []byte(connection)); err != nil {
			return err
		}
		s.objects = []string{options.Secret}
	}
	s.Subscribe = &state.SubscriptionChange{ID: id, Options: &options}
	err := t.addSteps(s)
	if err != nil {
		block.Discard(t.manager.store, s.objects)
	}
	return err
}

// DropSubscription leaves its tables to whoever may write them.
func (t *Txn) DropSubscription(sub *catalog.Subscription) error {
	drop := state.Change{Subscribe: &state.SubscriptionChange{ID: sub.ID, Drop: true}}
	return t.addSteps(step{Change: drop, action: "drop subscription " + sub.Options.Name, retires: sub.Options.Secret})
}

// AdvanceSubscription records the progress that follows a subscription's, and the objects that have changed with it.
func (t *Txn) AdvanceSubscription(sub *catalog.Subscription, progress catalog.Progress, objects map[string]*catalog.Followed) error {
	progress.Sequence = sub.Progress.Sequence + 1
	change := &state.SubscriptionChange{ID: sub.ID, Version: sub.Options.Version, Progress: &progress, Objects: objects}
	return t.addSteps(step{Change: state.Change{Subscribe: change}, action: "follow " + sub.Options.Name + " to " + progress.Applied.String()})
}

// Connection returns the whole of a subscription's connection string.
func (m *Manager) Connection(ctx context.Context, options catalog.SubscriptionOptions) (string, error) {
	if options.Secret == "" {
		return options.Connection, nil
	}
	secret, err := m.store.Get(ctx, options.Secret)
	if err != nil {
		return "", sqlerr.New(sqlerr.IOError, `could not read the connection string of subscription "%s": %s`, options.Name, err)
	}
	return string(secret), nil
}

// CheckUnfollowed fails if a subscription has a table or a type.
func (t *Txn) CheckUnfollowed(id catalog.ID) error {
	sub := t.working.Follower(id)
	if sub == nil {
		return nil
	}
	return errFollowed(t.working.Get(id), sub)
}

func errFollowed(e *state.Entry, sub *catalog.Subscription) *sqlerr.Error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot change %s because subscription "%s" follows it`, e.Label(), sub.Options.Name).
		WithHint("Change it at the source, or drop the subscription.")
}

// CheckFollowedKept fails if a step since a moment, however it came about, could make what is followed differ from its source.
// rearranged is a table whose rows have only been written anew, or 0.
func (t *Txn) CheckFollowedKept(since Savepoint, rearranged catalog.ID) error {
	if len(t.working.Subscriptions()) == 0 {
		return nil
	}
	for _, s := range slices.Backward(t.steps) {
		if s.serial < since.taken {
			break
		}
		for _, id := range t.disturbed(s.Change) {
			// What the step has dropped or detached is found only in the base.
			sub := cmp.Or(t.working.Follower(id), t.base.Follower(id))
			if sub == nil || t.working.Subscription(sub.ID) == nil {
				continue
			}
			e := cmp.Or(t.base.Get(id), t.working.Get(id))
			if s.Replace != nil || s.Drop != nil || rearranged == 0 || t.working.Root(e).ID != t.working.Root(t.working.Get(rearranged)).ID {
				return errFollowed(e, sub)
			}
		}
	}
	return nil
}

// disturbed returns the objects whose rows, names or columns a change alters. It counts any new expression of a role that is
// not a superuser too, since an applier would evaluate that as one.
func (t *Txn) disturbed(c state.Change) (ids []catalog.ID) {
	trusted := func() bool {
		return access.Actor{Catalog: t.working.Access(), ID: cmp.Or(t.actor, access.BootstrapSuperuser)}.IsSuperuser()
	}
	switch {
	case c.Drop != nil:
		return c.Drop
	case c.Append != nil, c.Delete != nil, c.Truncate != 0:
		return []catalog.ID{c.Subject()}
	case c.Create != nil && c.Create.Index != nil && c.Create.Index.Unique && !trusted():
		return []catalog.ID{c.Create.BelongsTo}
	case c.Create != nil && c.Create.PartitionOf != 0 && !trusted():
		return []catalog.ID{c.Create.PartitionOf}
	case c.Replace == nil:
		return nil
	}
	now, was := c.Replace, t.base.Get(c.Replace.ID)
	switch {
	case was == nil:
		return []catalog.ID{now.PartitionOf}
	case was.Kind == state.KindSchema && was.Name != now.Name:
		for _, child := range t.base.Children(was.ID) {
			ids = append(ids, child.ID)
		}
		return ids
	case !sameShape(was.Definition, now), !sameExpressions(was.Definition, now) && !trusted():
		return []catalog.ID{now.ID}
	}
	return nil
}

func sameShape(a, b *state.Definition) bool {
	sameColumn := func(x, y state.Column) bool {
		one, _ := x.Type() // both have been stored
		other, _ := y.Type()
		computed := x.Generated == catalog.Computed
		return x.ID == y.ID && x.Name == y.Name && one.OID() == other.OID() && one.Mod == other.Mod && x.Domain == y.Domain &&
			computed == (y.Generated == catalog.Computed) && (!computed || x.Default == y.Default)
	}
	return a.Name == b.Name && a.Parent == b.Parent && a.PartitionOf == b.PartitionOf && slices.Equal(a.Members, b.Members) &&
		(a.PartitionOf != 0 || slices.EqualFunc(a.Columns, b.Columns, sameColumn))
}

func sameExpressions(a, b *state.Definition) bool {
	return slices.EqualFunc(a.Columns, b.Columns, func(x, y state.Column) bool { return x.Default == y.Default && x.NotNull == y.NotNull }) &&
		slices.EqualFunc(a.Constraints, b.Constraints, func(x, y state.Constraint) bool { return x.Kind == y.Kind && x.Condition == y.Condition })
}
