// Package member finds the other nodes of a store, tells which of them are alive,
// and makes the connections between them.
//
// A node registers its addresses under nodes/ in the store, and joins those that it finds there by
// gossip, which is memberlist's SWIM. Gossip only suggests who is alive; no answer depends on two
// nodes agreeing about it. Every connection is mutual TLS on which both ends have
// proved that they read the same live store, and is closed when its peer is declared
// dead, so that nothing waits for a frozen node. A Cluster is safe for concurrent use.
package member

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/memberlist"

	"github.com/shoaldb/shoal/cluster/network"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
)

// ID identifies one run of a node. It is never reused.
type ID string

// State is a node's state as system.nodes shows it.
type State string

// The states.
const (
	Alive       State = "alive"
	Draining    State = "draining"    // it takes no new work from others
	Unreachable State = "unreachable" // it is registered in the store, and is suspected or not found by gossip
)

// Member describes a node.
type Member struct {
	ID            ID     `json:"id"`
	Name          string `json:"name"`
	State         State  `json:"state"`
	SQLAddress    string `json:"sql_address"`
	PeerAddress   string `json:"peer_address"`
	GossipAddress string `json:"gossip_address"`
	Version       string `json:"version"`
	Cores         int    `json:"cores"`
	MemoryLimit   int64  `json:"memory_limit"`
	NodeGroup     string `json:"node_group,omitempty"`
}

// Group returns the node's node group. Release 0.1.0 announces none.
func (m Member) Group() string { return cmp.Or(m.NodeGroup, settings.DefaultGroup) }

// Config is what a node needs to join. Only Store is required.
type Config struct {
	Store object.Store
	// Network is the host's if nil.
	Network network.Network
	// Name is generated if it is empty.
	Name, SQLAddress, Version string
	NodeGroup                 string
	Cores                     int
	MemoryLimit               int64
	// GossipListen and PeerListen default to a free port of 127.0.0.1.
	GossipListen, PeerListen string
	// Advertise is the host that peers dial, if not the one listened on.
	Advertise string
	// Join lists gossip addresses to try beside those in the store.
	Join   []string
	Logger *slog.Logger
}

// Cluster is one node's membership.
type Cluster struct {
	id       ID
	log      *slog.Logger
	registry *registry
	guard    *guard
	peers    net.Listener
	gossip   *memberlist.Memberlist

	stop       context.CancelFunc
	background sync.WaitGroup
	closeOnce  sync.Once

	// These belong to Start, and then to keepJoined. unregistered is set while renewals fail.
	schedule     schedule
	unregistered bool

	mu   sync.Mutex
	self Member
	// live holds the other nodes that gossip reports, and registered those in the store.
	live       map[ID]Member
	registered []Member
	// listIsStale is set if a node has gone since registered was listed, or if that listing failed.
	listIsStale bool
	// suspected holds the live nodes that have failed to answer this one, until they do.
	suspected map[ID]bool
	// absences has the nodes that may be lost.
	absences absences
	// ordered is what Live returns, or nil after a change.
	ordered []Member
	// changed is closed and replaced when live or suspected changes.
	changed chan struct{}
	// joining holds the gossip addresses being dialed, and failing those whose failure has been logged.
	joining, failing map[string]bool
}

// Start registers a node in its store, and returns once it has joined the nodes that answer promptly.
func Start(ctx context.Context, config Config) (_ *Cluster, err error) {
	keys, err := loadSecrets(ctx, config.Store)
	if err != nil {
		return nil, err
	}
	id := ID(rand.Text())
	c := &Cluster{
		id: id, log: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)), registry: newRegistry(config.Store, id),
		live: map[ID]Member{}, suspected: map[ID]bool{}, absences: absences{},
		changed: make(chan struct{}), joining: map[string]bool{}, failing: map[string]bool{},
		self: Member{
			ID: id, Name: cmp.Or(config.Name, "node-"+strings.ToLower(string(id[:6]))), State: Alive,
			SQLAddress: config.SQLAddress, Version: config.Version, Cores: config.Cores, MemoryLimit: config.MemoryLimit, NodeGroup: config.NodeGroup,
		},
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	c.stop, c.guard = stop, newGuard(running, network.OrHost(config.Network), keys.tls, c.registry, c.log)
	defer func() {
		if err != nil {
			_ = c.Close()
		}
	}()
	if err := c.listenForPeers(config); err != nil {
		return nil, fmt.Errorf("could not listen for peers: %w", err)
	}
	if err := c.startGossip(config, keys.gossip); err != nil {
		return nil, fmt.Errorf("could not start gossip: %w", err)
	}
	// Of two nodes that start together, each registers before it looks, so one finds the other.
	// On a full disk the node runs alone until it can register, so that the store can still be read.
	err = c.register(ctx)
	if err != nil && !sqlerr.Is(err, sqlerr.DiskFull) {
		return nil, err
	}
	c.joinFirst(running, config.Join)
	c.background.Go(func() { c.keepJoined(running, config.Join) })
	return c, nil
}

func (c *Cluster) listenForPeers(config Config) error {
	address, err := net.ResolveTCPAddr("tcp", cmp.Or(config.PeerListen, anyLocalPort))
	if err != nil {
		return err
	}
	host, err := advertised(address, config.Advertise)
	if err != nil {
		return err
	}
	listener, err := c.guard.network.Listen(address.String())
	if err != nil {
		return err
	}
	c.peers = c.guard.listen(listener)
	c.self.PeerAddress = (&net.TCPAddr{IP: host, Port: listener.Addr().(*net.TCPAddr).Port}).String()
	return nil
}

const anyLocalPort = "127.0.0.1:0"

// advertised returns the host at which peers reach a listening address.
func advertised(listen *net.TCPAddr, advertise string) (net.IP, error) {
	if advertise != "" {
		host, err := net.ResolveIPAddr("ip", advertise)
		if err != nil {
			return nil, err
		}
		return host.IP, checkDialable(listen.IP, advertise, host.IP)
	}
	if listen.IP == nil || listen.IP.IsUnspecified() {
		return nil, errors.New("a wildcard address needs --advertise, the host that peers should dial")
	}
	return listen.IP, nil
}

// checkDialable refuses to advertise a loopback address by mistake. Debian's /etc/hosts, for one, gives the host's own name 127.0.1.1.
func checkDialable(listen net.IP, advertise string, resolved net.IP) error {
	deliberate := advertise == "localhost" || net.ParseIP(advertise) != nil
	listensThere := listen == nil || listen.IsUnspecified() || listen.IsLoopback()
	if !resolved.IsLoopback() || resolved.Equal(listen) || deliberate && listensThere {
		return nil
	}
	return fmt.Errorf("--advertise %s is the loopback address %s here, at which other nodes cannot reach this one: "+
		"give the IP address that they should dial, or correct the name in /etc/hosts", advertise, resolved)
}

// Self returns this node.
func (c *Cluster) Self() Member {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.self
}

// Live returns this node and those that gossip reports and it does not suspect, in an order that every node agrees on.
func (c *Cluster) Live() []Member {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ordered == nil {
		c.ordered = sorted(c.reachable())
	}
	return slices.Clone(c.ordered)
}

func (c *Cluster) reachable() []Member {
	return append(slices.DeleteFunc(slices.Collect(maps.Values(c.live)), func(peer Member) bool { return c.suspected[peer.ID] }), c.self)
}

// Suspect treats a peer as unreachable, whatever gossip says, until a new attempt to join it succeeds.
func (c *Cluster) Suspect(peer Member, why error) {
	c.change(func() {
		if _, live := c.live[peer.ID]; live && !c.suspected[peer.ID] {
			c.suspected[peer.ID] = true
			c.log.Warn("node does not answer", "peer", peer.Name, "address", peer.PeerAddress, "error", why)
		}
	})
}

// All returns the live nodes and the unreachable ones, except those that have been restarted under their name.
func (c *Cluster) All() []Member {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := c.reachable()
	for _, node := range slices.AppendSeq(slices.Clone(c.registered), maps.Values(c.live)) {
		if !slices.ContainsFunc(all, func(known Member) bool { return known.Name == node.Name }) {
			node.State = Unreachable
			all = append(all, node)
		}
	}
	return sorted(all)
}

func sorted(members []Member) []Member {
	slices.SortFunc(members, func(a, b Member) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return members
}

// Await returns once exactly so many nodes are live.
func (c *Cluster) Await(ctx context.Context, nodes int) error {
	for {
		c.mu.Lock()
		live, changed := len(c.reachable()), c.changed
		c.mu.Unlock()
		if live == nodes {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("waiting for %d nodes, with %d live: %w", nodes, live, context.Cause(ctx))
		}
	}
}

// Listener returns the connections that peers make to this node.
func (c *Cluster) Listener() net.Listener { return c.peers }

// Dial connects to a peer's Listener, and suspects it if that fails.
func (c *Cluster) Dial(ctx context.Context, peer Member) (_ net.Conn, err error) {
	defer func() {
		if err != nil && ctx.Err() == nil {
			c.Suspect(peer, err)
		}
	}()
	conn, err := c.guard.dial(ctx, peer.PeerAddress)
	if err != nil {
		return nil, err
	}
	if conn.peer != peer.ID {
		_ = conn.Close()
		return nil, fmt.Errorf("another node now has the address %s", peer.PeerAddress)
	}
	return conn, nil
}

// Drain asks the other nodes to give this one no new work.
func (c *Cluster) Drain() {
	c.change(func() { c.self.State = Draining })
	_ = c.gossip.UpdateNode(announceTime) // gossip goes on spreading it
}

// Close leaves the cluster and ends every connection.
func (c *Cluster) Close() (err error) {
	c.closeOnce.Do(func() {
		c.stop()
		c.background.Wait()
		err = c.registry.withdraw()
		if c.gossip != nil {
			_ = c.gossip.Leave(announceTime) // those that do not hear will find out
			err = errors.Join(err, c.gossip.Shutdown())
		}
		if c.peers != nil {
			_ = c.peers.Close() // whoever served it may have closed it
		}
		c.guard.close()
	})
	return err
}
