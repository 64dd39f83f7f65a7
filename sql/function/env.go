package function

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Env is what a function may know beside its arguments. It is fixed for a
// statement and shared by its workers.
type Env struct {
	Facts
	// Context ends when the statement is canceled.
	Context context.Context
	// Session is nil except on the coordinator.
	Session Session
	// Objects is nil except on the coordinator, in a statement that has a snapshot.
	Objects Objects
	// Yield, unless nil, lets another query have the core if it is owed one.
	Yield func()
}

// Poll returns why the statement has been stopped, or nil, after giving way to other queries. Long loops call it, holding no lock.
func (e *Env) Poll() error {
	if e.Yield != nil {
		e.Yield()
	}
	if e.Context.Err() != nil {
		return context.Cause(e.Context)
	}
	return nil
}

// Objects names what the catalog holds, for the types such as regclass that print an OID as a name.
type Objects interface {
	// Name returns the text of a value of the kind.
	Name(kind types.Kind, oid uint32) string
	// Find reverses Name for text that is not a number.
	Find(kind types.Kind, text string) (uint32, error)
}

// Facts is the part of an Env that travels with a fragment.
type Facts struct {
	Settings         settings.Values
	TransactionStart time.Time
	StatementStart   time.Time
	// QueryID is the statement's in system.query_log, for the nodes' logs.
	QueryID string
	// Generation identifies the snapshot that the statement was bound to. The files that it writes are named after it.
	Generation uint64
	// StoreFormat is the store's format in that snapshot.
	StoreFormat int
	// InlineFull is set if that snapshot has all the inline rows that a store may, so that only the smallest writes add more.
	InlineFull bool
	// NewMembers has, by each enum's OID, the keys of the members that the transaction has added to it.
	NewMembers map[uint32][]string
	// Group is the workload group of a plan that has been admitted, and MemoryNeed what each node sets aside for it.
	Group      settings.WorkloadGroup
	MemoryNeed int64
	// Narrow is set for a plan that has been admitted only to stream rows in the least memory.
	Narrow bool
}

// CheckCommitted refuses a member that its own transaction has added to an older enum.
func (f *Facts) CheckCommitted(enum *types.Definition, member types.Member) error {
	if slices.Contains(f.NewMembers[enum.OID], member.Key) {
		return sqlerr.New(sqlerr.UnsafeNewEnumValueUsage, `unsafe use of new value "%s" of enum type %s`, strings.Clone(member.Label), enum.Name).
			WithHint("New enum values must be committed before they can be used.")
	}
	return nil
}

// NewEnv returns an Env with default settings and no session, as of now.
func NewEnv(ctx context.Context) *Env {
	now := time.Now()
	return &Env{Context: ctx, Facts: Facts{Settings: settings.Defaults(), TransactionStart: now, StatementStart: now}}
}

// Session is the connection, as functions such as current_setting see it.
type Session interface {
	User() string
	Database() string
	// Schemas returns the schemas of search_path that exist.
	Schemas() []string
	Setting(name string) (string, error)
	LastQueryID() string
}
