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

// joinMissing starts to dial, all at once, the known addresses at which no node is live.
func (c *Cluster) joinMissing(ctx context.Context, extra []string) *sync.WaitGroup {
	registered, err := c.registry.others(ctx)
	if err != nil && ctx.Err() == nil {
		c.log.Warn("could not read the nodes in the store", "error", err)
	}
	wanted := slices.Clone(registered)
	for _, address := range extra {
		wanted = append(wanted, Member{GossipAddress: address})
	}
	live := c.Live()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.registered = registered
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
			if c.doubted[peer.ID] {
				c.log.Info("node answers again", "peer", peer.Name)
			}
			delete(c.failing, address)
			delete(c.doubted, peer.ID)
		} else if !c.failing[address] && ctx.Err() == nil {
			c.failing[address] = true
			c.log.Warn("could not reach a node", "peer", peer.Name, "address", address, "error", err)
		}
	})
}
