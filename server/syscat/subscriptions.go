package syscat

import (
	"context"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Subscription is a row of system.subscriptions.
type Subscription struct {
	Name, Database string
	catalog.SubscriptionStatus
}

var subscriptionColumns = []column[Subscription]{
	text("name", func(r Subscription) string { return r.Name }),
	text("database", func(r Subscription) string { return r.Database }),
	text("state", func(r Subscription) catalog.SubscriptionState { return r.State }),
	text("node", func(r Subscription) string { return r.Node }).when(func(r Subscription) bool { return r.Node != "" }),
	column[Subscription]{"applied_lsn", types.Type{Kind: types.KindLSN}, func(r Subscription) types.Value {
		return types.Value{Int: types.FromUnsigned(uint64(r.Applied))}
	}}.when(func(r Subscription) bool { return r.Applied != 0 }),
	milliseconds("lag_ms", Subscription.Lag).when(func(r Subscription) bool { return !r.AsOf.IsZero() }),
	bigint("retained_bytes", func(r Subscription) int64 { return r.Retained }).when(func(r Subscription) bool { return r.Retained >= 0 }),
	text("error_message", func(r Subscription) string { return r.Error }).when(func(r Subscription) bool { return r.Error != "" }),
	{"left_out", types.ArrayOf(types.Text), func(r Subscription) types.Value {
		var lines []types.Value
		for _, line := range r.LeftOut {
			lines = append(lines, types.Value{Bytes: line})
		}
		return types.List(lines).Value(types.Text)
	}},
}

// Subscriptions lists those of every database. An error may quote a row, so only a superuser is shown those, and what is left out.
func (s *Schema) Subscriptions(ctx context.Context, user access.Actor) (rows []Subscription) {
	statuses, head := s.SubscriptionStatuses(ctx), s.Transactions.Head()
	for _, sub := range head.Subscriptions() {
		status, known := statuses[sub.ID]
		if !user.IsSuperuser() {
			status.Error, status.LeftOut = "", nil
		}
		if known {
			rows = append(rows, Subscription{sub.Options.Name, head.Get(sub.Options.Database).Name, status})
		}
	}
	return rows
}

func subscriptionsTable(s *Schema, scope Scope) *catalog.Virtual {
	return virtual(subscriptionColumns, func(add func(Subscription)) error {
		for _, row := range s.Subscriptions(scope.Context, scope.Actor) {
			add(row)
		}
		return scope.Context.Err()
	})
}
