package state

import (
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// SubscriptionChange has new Options, an applier's Progress, or Drop.
//
// The first two hold only if their counter is one more than the last, and Progress only under the options
// that its applier has read. So of two appliers one commits, and none does after a DISABLE.
type SubscriptionChange struct {
	ID       catalog.ID                   `json:"id"`
	Options  *catalog.SubscriptionOptions `json:"options,omitempty"`
	Progress *catalog.Progress            `json:"progress,omitempty"`
	// Version and Objects go with Progress. A nil object is removed.
	Version int64                        `json:"version,omitempty"`
	Objects map[string]*catalog.Followed `json:"objects,omitempty"`
	Drop    bool                         `json:"drop,omitempty"`
}

// subscriptions is a snapshot's. It is immutable.
type subscriptions struct {
	all []*catalog.Subscription
	// followers has, for each table or type that is followed, its subscription.
	followers map[catalog.ID]catalog.ID
}

func newSubscriptions(all []*catalog.Subscription) *subscriptions {
	s := &subscriptions{all: all, followers: map[catalog.ID]catalog.ID{}}
	for _, sub := range all {
		for _, object := range sub.Objects {
			if object.ID != 0 {
				s.followers[object.ID] = sub.ID
			}
		}
	}
	return s
}

// Subscriptions returns those of every database, oldest first.
func (s *Snapshot) Subscriptions() []*catalog.Subscription { return s.subscriptions.all }

// Subscription returns nil if none has the id.
func (s *Snapshot) Subscription(id catalog.ID) *catalog.Subscription {
	for _, sub := range s.Subscriptions() {
		if sub.ID == id {
			return sub
		}
	}
	return nil
}

// Follower returns the subscription that has a type or a table, or a table that it is a partition of. Otherwise it returns nil.
func (s *Snapshot) Follower(id catalog.ID) *catalog.Subscription {
	if len(s.subscriptions.followers) == 0 {
		return nil
	}
	for e := s.Get(id); e != nil; e = s.Get(e.PartitionOf) {
		if follower, followed := s.subscriptions.followers[e.ID]; followed {
			return s.Subscription(follower)
		}
	}
	return nil
}

func (s *Snapshot) subscribe(c *SubscriptionChange) error {
	was, next := s.Subscription(c.ID), catalog.Subscription{ID: c.ID}
	if was != nil {
		next = *was
	}
	switch {
	case was == nil && c.Options == nil:
		return ErrGone(c.ID)
	case c.Options != nil && c.Options.Version != next.Options.Version+1,
		c.Progress != nil && (c.Progress.Sequence != next.Progress.Sequence+1 || c.Version != next.Options.Version):
		return sqlerr.New(sqlerr.SerializationFailure, "another transaction has changed or advanced the subscription")
	case c.Options != nil:
		if err := s.checkSubscriptionName(c.ID, c.Options); err != nil {
			return err
		}
		next.Options = *c.Options
	case c.Progress != nil:
		next.Progress, next.Objects = *c.Progress, withObjects(next.Objects, c.Objects)
	}
	all := slices.Clone(s.Subscriptions())
	switch at := slices.Index(all, was); {
	case c.Drop:
		all = slices.Delete(all, at, at+1)
	case was == nil:
		all = append(all, &next)
	default:
		all[at] = &next
	}
	if c.Drop || len(c.Objects) > 0 {
		s.subscriptions = newSubscriptions(all)
	} else {
		s.subscriptions = &subscriptions{all, s.subscriptions.followers}
	}
	return nil
}

func withObjects(all, changed map[string]*catalog.Followed) map[string]*catalog.Followed {
	if len(changed) == 0 {
		return all
	}
	next := map[string]*catalog.Followed{}
	maps.Copy(next, all)
	maps.Copy(next, changed)
	maps.DeleteFunc(next, func(_ string, object *catalog.Followed) bool { return object == nil })
	return next
}

func (s *Snapshot) checkSubscriptionName(id catalog.ID, o *catalog.SubscriptionOptions) error {
	if s.Get(o.Database) == nil {
		return ErrGone(o.Database)
	}
	for _, other := range s.Subscriptions() {
		if other.ID != id && other.Options.Database == o.Database && other.Options.Name == o.Name {
			return sqlerr.New(sqlerr.DuplicateObject, `subscription "%s" already exists`, o.Name)
		}
	}
	return nil
}

// checkUnsubscribed keeps a database from going while a source may hold a slot for it.
func (s *Snapshot) checkUnsubscribed(database *Entry) error {
	for _, sub := range s.Subscriptions() {
		if sub.Options.Database == database.ID {
			return sqlerr.New(sqlerr.ObjectInUse, `database "%s" is being used by logical replication subscription`, database.Name).
				WithHint(`Drop the subscription "%s" first.`, sub.Options.Name)
		}
	}
	return nil
}
