package syscat

import (
	"context"
	"slices"
	"time"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/envelope"
)

// The calls by which a node reads the other nodes' rows.
var (
	getUsage     = transport.Method[transport.None, Usage]{Name: "system.GetUsage"}
	listSessions = transport.Method[transport.None, []pgcatalog.Session]{Name: "system.ListSessions"}
)

// callTimeout is how long a node that is alive by gossip may take to answer.
const callTimeout = 10 * time.Second

// Usage is the bytes that a node has in its queries, its cache and its spill files, and the newest store format that it reads.
type Usage struct {
	MemoryReserved, CacheBytes, TempBytes int64
	Format                                int
}

// HandleCalls lets every node read this one's rows. It must come before the transport serves.
func (s *Schema) HandleCalls() {
	s.handleWorkloadCalls()
	getUsage.Handle(s.Transport, func(context.Context, transport.None) (Usage, error) {
		return Usage{s.ReservedBytes(), s.Cache.Stats().Bytes, s.Node.Disk.Used(), envelope.NewestFormat}, nil
	})
	listSessions.Handle(s.Transport, func(context.Context, transport.None) ([]pgcatalog.Session, error) {
		return s.OwnSessions(), nil
	})
	s.handleStatementCalls()
}

// ReservedBytes returns the memory that statements hold on this node: all that is in use but the cache.
func (s *Schema) ReservedBytes() int64 {
	borrowed, reserved := memory.HeapUse()
	return max(s.Node.Budget.Used()-s.Cache.Stats().Bytes-s.Transactions.Resident()-borrowed, 0) + reserved
}

// gather calls a method on every live node, and returns the responses of those that answer in time.
func gather[Request, Reply any](ctx context.Context, s *Schema, method transport.Method[Request, Reply], request Request) []transport.Response[Reply] {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return slices.DeleteFunc(method.CallAll(ctx, s.Transport, request), func(r transport.Response[Reply]) bool { return r.Err != nil })
}
