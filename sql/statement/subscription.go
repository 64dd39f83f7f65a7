package statement

import "github.com/shoaldb/shoal/sql/catalog"

// SetSubscription creates a subscription, or replaces its options.
type SetSubscription struct {
	anEdit
	ID      catalog.ID
	Options catalog.SubscriptionOptions
	// Connection, unless nil, is a new connection string, which may have a password.
	Connection *string
	// Connect has the source asked whether it has the publications, and NewSlot also whether the slot's name is free.
	Connect, NewSlot bool
}

// DropSubscription removes a subscription, and what it has at its source.
type DropSubscription struct {
	anEdit
	Subscription *catalog.Subscription
}
