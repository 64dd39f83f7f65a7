package catalog

import (
	"encoding/json"
	"fmt"
	"time"
)

// LSN is a position in a PostgreSQL server's write-ahead log.
type LSN uint64

func (l LSN) String() string { return fmt.Sprintf("%X/%X", uint64(l)>>32, uint32(l)) }

// Subscription keeps tables equal to those of a PostgreSQL database, its source. The JSON is its stored form.
type Subscription struct {
	ID       ID                  `json:"id"`
	Options  SubscriptionOptions `json:"options"`
	Progress Progress            `json:"progress"`
	// Objects has what it has taken from the source, under keys of the applier's choosing.
	Objects map[string]*Followed `json:"objects,omitempty"`
}

// SubscriptionOptions is what users say of a subscription.
type SubscriptionOptions struct {
	// Version counts the statements that have set them.
	Version  int64  `json:"version"`
	Database ID     `json:"database"`
	Name     string `json:"name"`
	Enabled  bool   `json:"enabled,omitempty"`
	// Connection is the part of the connection string that may be shown. Secret, unless empty, names the object that has all of it.
	Connection string `json:"connection"`
	Secret     string `json:"secret,omitempty"`
	// Slot is empty for slot_name = NONE.
	Slot         string   `json:"slot,omitempty"`
	CreateSlot   bool     `json:"create_slot,omitempty"`
	Publications []string `json:"publications"`
	// OwnsPublication has the first publication kept up, and dropped with the subscription.
	OwnsPublication bool `json:"owns_publication,omitempty"`
	// Schemas are those whose views and routines are followed, and whose new tables go into a publication that it owns,
	// unless ExceptTables has their qualified names.
	Schemas      []string `json:"schemas,omitempty"`
	ExceptTables []string `json:"except_tables,omitempty"`
	// Refreshed is the Version that last accepted the loss of the tables that are no longer published.
	Refreshed int64 `json:"refreshed,omitempty"`
	// Before PauseUntil, nothing that the source committed from PauseAt on is applied.
	PauseAt    LSN       `json:"pause_at,omitempty"`
	PauseUntil time.Time `json:"pause_until,omitzero"`
}

// AllSchemas, among a subscription's Schemas, stands for every one that the source has or comes to have.
const AllSchemas = "*"

// Progress is how far a subscription has come. It is committed with the rows that it speaks of.
type Progress struct {
	// Sequence counts the appliers' commits.
	Sequence int64 `json:"sequence,omitempty"`
	// Applied is a position before which every transaction of the source has been, and AsOf the source's time there.
	Applied LSN       `json:"applied,omitempty"`
	AsOf    time.Time `json:"as_of,omitzero"`
	// Source and Timeline identify the database and the history in which positions have their meaning.
	Source   string `json:"source,omitempty"`
	Timeline int32  `json:"timeline,omitempty"`
	// Ready is set once the first copy is whole. Until then its tables cannot be read.
	Ready bool `json:"ready,omitempty"`
	// Refreshed is the options' own, once that has been acted on.
	Refreshed int64 `json:"refreshed,omitempty"`
}

// Followed is an object of a source.
type Followed struct {
	// ID, unless 0, is the table or type that stands for it, which only the subscription may change.
	ID ID `json:"id,omitempty"`
	// CopiedAt is the position of a table's last copy, or 0 while it needs one.
	CopiedAt LSN `json:"copied_at,omitempty"`
	// Description is the object as the source last had it. Only the applier reads it.
	Description json.RawMessage `json:"description"`
}

// SubscriptionState is a word of system.subscriptions.
type SubscriptionState string

// The states.
const (
	Copying   SubscriptionState = "copying"
	Streaming SubscriptionState = "streaming"
	Disabled  SubscriptionState = "disabled"
	Failed    SubscriptionState = "failed" // the last attempt did, and there will be another
)

// SubscriptionStatus is what the node that has a subscription knows of it.
type SubscriptionStatus struct {
	// Version is that of the options that the rest goes by.
	Version int64
	State   SubscriptionState
	// Node is empty if none has it, and PID is 0 unless its applier is connected.
	Node string
	PID  uint32
	// Applied and AsOf are as in Progress. They go on ahead of it while the source sends nothing to apply.
	Applied LSN
	AsOf    time.Time
	// Received is how far the source had come by its last message, which it sent at SentAt.
	Received           LSN
	SentAt, ReceivedAt time.Time
	// Retained is the bytes of WAL that the source keeps for the slot, or -1 if that is not known.
	Retained int64
	Error    string
	// LeftOut says, for each object that is not followed as it is, why.
	LeftOut []string
}

// Lag returns how old the state is that the tables show, which they do unless AsOf is zero.
func (s SubscriptionStatus) Lag() time.Duration { return max(time.Since(s.AsOf), 0) }
