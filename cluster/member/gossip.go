package member

import (
	"cmp"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"slices"
	"time"

	"github.com/hashicorp/memberlist"
)

const (
	gossipInterval = 100 * time.Millisecond
	// announceTime is how long a node waits for its own news to spread.
	announceTime = 5 * gossipInterval / 2
)

func (c *Cluster) startGossip(config Config, key []byte) error {
	address, err := net.ResolveTCPAddr("tcp", cmp.Or(config.GossipListen, anyLocalPort))
	if err != nil {
		return err
	}
	host, err := advertised(address, config.Advertise)
	if err != nil {
		return err
	}
	options := memberlist.DefaultLANConfig()
	options.Logger = slog.NewLogLogger(c.log.Handler(), slog.LevelDebug)
	transport, err := c.guard.listenForGossip(address)
	if err != nil {
		return err
	}
	options.AdvertiseAddr, options.AdvertisePort = host.String(), transport.port()
	c.self.GossipAddress = (&net.TCPAddr{IP: host, Port: options.AdvertisePort}).String()
	// Memberlist ignores for a long time a name that returns at a new address, so names are ids.
	options.Name, options.SecretKey, options.GossipInterval = string(c.id), key, gossipInterval
	options.Transport, options.Delegate, options.Events = transport, delegate{c}, delegate{c}
	options.EnableCompression = false
	if description := (delegate{c}).NodeMeta(0); len(description)+len(Draining) > memberlist.MetaMaxSize {
		err = errors.New("the node's name or group is too long")
	} else {
		c.gossip, err = memberlist.Create(options)
	}
	if err != nil {
		_ = transport.Shutdown()
	}
	return err
}

// delegate is how memberlist asks about this node and tells of the others.
type delegate struct{ *Cluster }

func (d delegate) NodeMeta(int) []byte {
	description, _ := json.Marshal(d.Self()) // strings and integers cannot fail
	return description
}

func (delegate) NotifyMsg([]byte)                {}
func (delegate) GetBroadcasts(int, int) [][]byte { return nil }
func (delegate) LocalState(bool) []byte          { return nil }
func (delegate) MergeRemoteState([]byte, bool)   {}

func (d delegate) NotifyJoin(node *memberlist.Node) { d.NotifyUpdate(node) }

func (d delegate) NotifyUpdate(node *memberlist.Node) {
	var peer Member
	if json.Unmarshal(node.Meta, &peer) != nil || peer.ID == d.id {
		return
	}
	d.log.Info("node is "+string(peer.State), "peer", peer.Name, "address", peer.PeerAddress)
	d.change(func() { d.live[peer.ID] = peer })
}

func (d delegate) NotifyLeave(node *memberlist.Node) {
	id := ID(node.Name)
	d.change(func() {
		if peer, known := d.live[id]; known {
			d.log.Info("node is gone", "peer", peer.Name)
		}
		delete(d.live, id)
		delete(d.suspected, id)
		// If it has died and not left, the next listing has it again.
		d.listIsStale = true
		d.registered = slices.DeleteFunc(d.registered, func(peer Member) bool { return peer.ID == id })
	})
	d.guard.disconnect(func(peer ID) bool { return peer == id })
}

func (c *Cluster) change(apply func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	apply()
	c.ordered = nil
	if len(c.absences) > 0 {
		c.absences.forget(c.reachable())
	}
	close(c.changed)
	c.changed = make(chan struct{})
}
