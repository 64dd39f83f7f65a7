package upkeep

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/sql/catalog"
)

// claimPatience is how long a peer has to answer before it is taken to have no claim.
const claimPatience = 2 * time.Second

// isCompacting asks a node whether it has claimed a table.
var isCompacting = transport.Method[catalog.ID, bool]{Name: "upkeep.IsCompacting"}

func (s *Service) isCompacting(_ context.Context, table catalog.ID) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.claimed[table], nil
}

// claim reports whether this node is now the only one to compact a table. It
// claims before it asks, so of two nodes that try together at least one gives way.
func (s *Service) claim(ctx context.Context, table catalog.ID) bool {
	s.mu.Lock()
	taken := s.claimed[table]
	s.claimed[table] = true
	s.mu.Unlock()
	if taken {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, claimPatience)
	defer cancel()
	self := s.config.Members.Self().ID
	rival := func(r transport.Response[bool]) bool { return r.Node.ID != self && r.Reply }
	if slices.ContainsFunc(isCompacting.CallAll(ctx, s.config.Transport, table), rival) {
		s.release(table)
		return false
	}
	return true
}

func (s *Service) awaitClaim(ctx context.Context, table catalog.ID) error {
	for tries := 0; !s.claim(ctx, table); tries++ {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(rand.N(5 * time.Millisecond << min(tries, 6))):
		}
	}
	return nil
}

func (s *Service) release(table catalog.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.claimed, table)
}
