package upkeep

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/sql/catalog"
)

// lockTimeout is how long a peer has to answer before it is taken not to be compacting.
const lockTimeout = 2 * time.Second

// isCompacting asks a node whether it has locked a table for compaction.
var isCompacting = transport.Method[catalog.ID, bool]{Name: "upkeep.IsCompacting"}

func (s *Service) isCompacting(_ context.Context, table catalog.ID) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.compacting[table], nil
}

// tryLock reports whether this node is now the only one to compact a table. The lock is advisory. It
// takes its own before it asks, so of two nodes that try together at least one gives way.
func (s *Service) tryLock(ctx context.Context, table catalog.ID) bool {
	s.mu.Lock()
	taken := s.compacting[table]
	s.compacting[table] = true
	s.mu.Unlock()
	if taken {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	self := s.config.Members.Self().ID
	rival := func(r transport.Response[bool]) bool { return r.Node.ID != self && r.Reply }
	if slices.ContainsFunc(isCompacting.CallAll(ctx, s.config.Transport, table), rival) {
		s.unlock(table)
		return false
	}
	return true
}

func (s *Service) lock(ctx context.Context, table catalog.ID) error {
	for tries := 0; !s.tryLock(ctx, table); tries++ {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(rand.N(5 * time.Millisecond << min(tries, 6))):
		}
	}
	return nil
}

func (s *Service) unlock(table catalog.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.compacting, table)
}
