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
	renew, rejoin := time.NewTicker(renewInterval), time.NewTicker(rejoinInterval)
	defer renew.Stop()
	defer rejoin.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-rejoin.C:
			c.joinMissing(ctx, extra)
		case <-renew.C:
			if err := c.registry.renew(ctx, c.Self()); err != nil && ctx.Err() == nil {
				c.log.Warn("could not renew this node's registration", "error", err)
			}
		}
	}
}

// joinMissing starts to dial, all at once, the known addresses at which gossip has no node.
func (c *Cluster) joinMissing(ctx context.Context, extra []string) *sync.WaitGroup {
	registered, err := c.registry.others(ctx)
	if err != nil && ctx.Err() == nil {
		c.log.Warn("could not read the nodes in the store", "error", err)
	}
	wanted := slices.Clone(extra)
	for _, peer := range registered {
		wanted = append(wanted, peer.GossipAddress)
	}
	live := c.Live()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.registered = registered
	var joins sync.WaitGroup
	for _, address := range wanted {
		if c.joining[address] || slices.ContainsFunc(live, func(peer Member) bool { return peer.GossipAddress == address }) {
			continue
		}
		c.joining[address] = true
		joins.Add(1)
		c.background.Go(func() {
			defer joins.Done()
			c.join(ctx, address)
		})
	}
	return &joins
}

func (c *Cluster) join(ctx context.Context, address string) {
	_, err := c.gossip.Join([]string{address})
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.joining, address)
	if err == nil {
		delete(c.failing, address)
	} else if !c.failing[address] && ctx.Err() == nil {
		c.failing[address] = true
		c.log.Warn("could not reach a node", "address", address, "error", err)
	}
}
