package member

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	rejoinInterval = 2 * time.Second
	// firstJoinTime bounds how long a node that does not answer can delay another's start.
	firstJoinTime = time.Second
)

func (c *Cluster) joinFirst(ctx context.Context, extra []string) {
	c.listRegistered(ctx)
	joins, done := c.joinMissing(ctx, extra), make(chan struct{})
	c.background.Go(func() {
		joins.Wait()
		close(done)
	})
	select {
	case <-done:
	case <-time.After(firstJoinTime):
	}
}

// keepJoined renews this node's registration and heals partitions, which gossip alone does not.
func (c *Cluster) keepJoined(ctx context.Context, extra []string) {
	ticker := time.NewTicker(rejoinInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		renew, list := c.schedule.due(time.Now(), c.isSettled())
		if renew {
			_ = c.register(ctx) // it is logged, and due again at the next tick
		}
		if list {
			c.listRegistered(ctx)
		}
		c.joinMissing(ctx, extra)
	}
}

// isSettled reports whether all nodes that are known are live.
func (c *Cluster) isSettled() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	missing := func(peer Member) bool {
		_, live := c.live[peer.ID]
		return !live
	}
	return !c.listIsStale && len(c.suspected) == 0 && !slices.ContainsFunc(c.registered, missing)
}

func (c *Cluster) register(ctx context.Context) error {
	now := time.Now()
	err := c.registry.renew(ctx, c.Self())
	if err == nil {
		c.schedule.renewed = now
	} else if !c.unregistered && ctx.Err() == nil {
		c.log.Warn("could not renew this node's registration", "error", err)
	}
	c.unregistered = err != nil
	return err
}

func (c *Cluster) listRegistered(ctx context.Context) {
	now := time.Now()
	c.change(func() { c.listIsStale = false })
	registered, err := c.registry.others(ctx)
	if err == nil {
		c.schedule.listed = now
	} else if ctx.Err() == nil {
		c.log.Warn("could not read the nodes in the store", "error", err)
	}
	c.change(func() {
		c.registered, c.listIsStale = registered, c.listIsStale || err != nil
		if err == nil {
			c.absences.note(registered, now)
		}
	})
}

// joinMissing starts to dial, all at once, the known addresses at which no node is live.
func (c *Cluster) joinMissing(ctx context.Context, extra []string) *sync.WaitGroup {
	c.mu.Lock()
	defer c.mu.Unlock()
	wanted, live := slices.Clone(c.registered), c.reachable()
	for _, address := range extra {
		wanted = append(wanted, Member{GossipAddress: address})
	}
	var joins sync.WaitGroup
	for _, missing := range wanted {
		address := missing.GossipAddress
		if c.joining[address] || slices.ContainsFunc(live, func(peer Member) bool { return peer.GossipAddress == address }) {
			continue
		}
		c.joining[address] = true
		joins.Add(1)
		c.background.Go(func() {
			defer joins.Done()
			c.join(ctx, missing)
		})
	}
	return &joins
}

func (c *Cluster) join(ctx context.Context, peer Member) {
	address := peer.GossipAddress
	_, err := c.gossip.Join([]string{address})
	c.change(func() {
		delete(c.joining, address)
		if err == nil {
			if c.suspected[peer.ID] {
				c.log.Info("node answers again", "peer", peer.Name)
			}
			delete(c.failing, address)
			delete(c.suspected, peer.ID)
		} else if !c.failing[address] && ctx.Err() == nil {
			c.failing[address] = true
			c.log.Warn("could not reach a node", "peer", peer.Name, "address", address, "error", err)
		}
	})
}
