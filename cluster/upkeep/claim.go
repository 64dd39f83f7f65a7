package upkeep

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/sql/catalog"
)

const (
	claimQuestion = "compacting %d"
	// claimPatience is how long a peer has to answer before it is taken to have no claim.
	claimPatience = 2 * time.Second
)

// Answer replies to a peer's question, and reports whether it was one for this package.
func (s *Service) Answer(question string) (answer []byte, ours bool) {
	var table catalog.ID
	if _, err := fmt.Sscanf(question, claimQuestion, &table); err != nil {
		return nil, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.claimed[table] {
		return []byte("yes"), true
	}
	return nil, true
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
	rival := func(r coordinator.Reply) bool { return r.Member.ID != self && len(r.Answer) > 0 }
	if slices.ContainsFunc(s.peers.AskAll(ctx, fmt.Sprintf(claimQuestion, table)), rival) {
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
