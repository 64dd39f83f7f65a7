package txn

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/shoaldb/shoal/storage/lock"
)

const (
	// auditInterval is how often the leader asks the nodes whose sessions have locks whether those still want them.
	auditInterval = 500 * time.Millisecond
	// A node loses its sessions' locks when it has not answered for auditPatience. Their commits are fenced off.
	auditPatience = 5 * time.Second
)

// Disowned returns those of some ids under which no session of this node holds locks any more.
func (m *Manager) Disowned(ids []uint64) (gone []uint64) {
	for _, id := range ids {
		if _, owned := m.owners.Load(id); !owned {
			gone = append(gone, id)
		}
	}
	return gone
}

// keepAuditing frees the locks of dead nodes, and those whose release was lost on its way.
func (c *cluster) keepAuditing() {
	m := c.manager
	var silentSince map[string]time.Time
	for {
		select {
		case <-m.alive.Done():
			return
		case <-time.After(auditInterval):
			silentSince = c.audit(silentSince)
		}
	}
}

// audit takes and returns the time since which each node has failed to answer.
func (c *cluster) audit(silentSince map[string]time.Time) map[string]time.Time {
	m, start, stillSilent := c.manager, time.Now(), map[string]time.Time{}
	var mu sync.Mutex
	var doomed []lock.Owner
	var calls sync.WaitGroup
	for node, owners := range m.locks.ownersByNode(m.Head().Term.Epoch) {
		calls.Go(func() {
			gone, err := c.disowned(node, owners)
			mu.Lock()
			defer mu.Unlock()
			if since, was := silentSince[node]; err != nil && !was {
				stillSilent[node] = start
			} else if err != nil && time.Since(since) < auditPatience {
				stillSilent[node] = since
			} else {
				doomed = append(doomed, slices.DeleteFunc(owners, func(o lock.Owner) bool { return err == nil && !slices.Contains(gone, o.ID) })...)
			}
		})
	}
	calls.Wait()
	m.evict(doomed)
	return stillSilent
}

func (c *cluster) disowned(node string, owners []lock.Owner) ([]uint64, error) {
	ids := make([]uint64, len(owners))
	for i, owner := range owners {
		ids[i] = owner.ID
	}
	if node == c.name() {
		return c.manager.Disowned(ids), nil
	}
	ctx, cancel := context.WithTimeout(c.manager.alive, pollTime)
	defer cancel()
	return c.peers.Disowned(ctx, node, ids)
}

// ownersByNode also drops the table of an epoch that has ended.
func (s *lockService) ownersByNode(epoch uint64) map[string][]lock.Owner {
	s.mu.Lock()
	defer s.mu.Unlock()
	if epoch > s.epoch {
		s.drop()
	}
	if s.table == nil {
		return nil
	}
	byNode := map[string][]lock.Owner{}
	for _, owner := range s.table.Owners() {
		if owner.ID != 0 { // or it has only what a commit wanted
			byNode[owner.Node] = append(byNode[owner.Node], owner)
		}
	}
	return byNode
}

// evict waits until no record is being written, since one that has passed the fence may have a commit of theirs.
func (m *Manager) evict(owners []lock.Owner) {
	if len(owners) == 0 || m.writing.lock(m.alive) != nil {
		return
	}
	defer m.writing.unlock()
	s := &m.locks
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; i < len(owners) && s.table != nil; i++ {
		s.table.Evict(owners[i])
	}
}
