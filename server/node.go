// Package server wires the parts of Shoal into one running node.
//
// Nodes share nothing but their store, so several may run in one process. Each part
// is started after those that it uses, and stopped before them.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/cluster/forward"
	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/cluster/upkeep"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/workload"
	"github.com/shoaldb/shoal/server/admission"
	"github.com/shoaldb/shoal/server/auth"
	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/server/follow"
	"github.com/shoaldb/shoal/server/metrics"
	"github.com/shoaldb/shoal/server/pgwire"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/server/syscat"
	"github.com/shoaldb/shoal/server/web"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/diskcache"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/txn"
)

// Node is a running node. Its methods are safe for concurrent use.
type Node struct {
	config    Config
	sql, http net.Listener

	objects   *object.Client
	logins    *auth.Logins
	cache     *cache.Cache
	diskCache *diskcache.Cache
	exec      exec.Node
	members   *member.Cluster
	engine    engine.Engine
	follow    *follow.Service
	metrics   *metrics.Registry
	clients   *pgwire.Server

	storeCheck storeCheck
	draining   atomic.Bool
	// stops undo the start, and are called last first.
	stops    []func() error
	stopOnce sync.Once
	stopErr  error
}

// startTimeout bounds the requests to the store and to peers that starting takes.
const startTimeout = time.Minute

// Start returns once the node has joined its cluster and accepts queries.
func Start(config Config) (*Node, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	n := &Node{config: config, metrics: metrics.New()}
	for _, step := range []func(context.Context) error{n.openStore, n.openDisks, n.secure, n.listen, n.join} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, n.stop())
		}
	}
	// Only a node that has come up may shut the older versions out.
	n.engine.Transactions.KeepUpgrading(ctx, config.Logger)
	n.follow.Start()
	n.onStop(n.follow.Close)
	n.serve()
	config.Logger.Info("ready", "sql", n.sql.Addr().String(), "http", n.HTTPAddress(), "store", config.Store, "version", settings.Release)
	return n, nil
}

func (n *Node) onStop(stop func()) { n.stops = append(n.stops, func() error { stop(); return nil }) }

func (n *Node) openStore(ctx context.Context) (err error) {
	n.objects = object.NewClient(object.Options{S3Endpoint: n.config.S3Endpoint, S3PathStyle: n.config.S3PathStyle})
	store := n.config.Objects
	if store == nil {
		store, err = n.objects.Open(ctx, n.config.Store)
	}
	if err == nil {
		err = n.config.checkStoreMount()
	}
	if err == nil {
		store = n.metrics.Meter(store)
		n.storeCheck.ping = func(ctx context.Context) error { return commitlog.Ping(ctx, store) }
		n.engine.Transactions, err = txn.Open(ctx, store)
	}
	if err != nil {
		return fmt.Errorf("cannot open the store %s: %w", n.config.Store, err)
	}
	n.onStop(n.engine.Transactions.Close)
	n.keepBallast()

	budget := memory.NewBudget(n.config.MemoryLimit)
	n.onStop(budget.Trim)
	n.engine.Transactions.ChargeTo(budget.Child("inline rows and delete bitmaps", 0))
	n.engine.Transactions.KeepLease(ctx, n.config.NodeName, n.config.Logger)
	n.cache = cache.New(budget)
	n.onStop(n.cache.Close)
	n.exec = exec.Node{
		Pool: pipeline.NewPool(n.config.Workers), Budget: budget,
		Store: store, Blocks: block.NewReader(store, n.cache), Files: datafile.NewAccess(n.config.FilesDir, n.objects),
	}
	return nil
}

func (n *Node) secure(ctx context.Context) error {
	n.logins = auth.NewLogins(n.exec.Store, n.engine.Transactions)
	if n.config.Password != "" {
		if err := n.logins.SetFirstPassword(ctx, n.config.Password); err != nil {
			return err
		}
	}
	hasPassword, err := n.logins.HasPassword(ctx)
	if err != nil {
		return err
	}
	return n.config.checkExposure(hasPassword)
}

func (n *Node) listen(context.Context) (err error) {
	if n.sql, err = n.bind(n.config.Listen); err != nil {
		return err
	}
	n.http, err = n.bind(n.config.HTTPListen)
	return err
}

func (n *Node) bind(address string) (net.Listener, error) {
	listener, err := n.config.Network.Listen(address)
	if err == nil {
		n.onStop(func() { _ = listener.Close() }) // its server has done so, if it got one
	}
	return listener, err
}

func (n *Node) join(ctx context.Context) (err error) {
	c := &n.config
	n.members, err = member.Start(ctx, member.Config{
		Store: n.exec.Store, Network: c.Network, Name: c.NodeName, NodeGroup: c.NodeGroup, SQLAddress: n.SQLAddress(), Version: settings.Release,
		Cores: c.Workers, MemoryLimit: c.MemoryLimit, GossipListen: c.GossipListen, PeerListen: c.PeerListen,
		Advertise: c.Advertise, Join: c.Join, Logger: c.Logger,
	})
	if err != nil {
		return fmt.Errorf("cannot join the cluster: %w", err)
	}
	n.stops = append(n.stops, n.members.Close)

	e := &n.engine
	e.Transport = transport.New(n.members)
	forward.Connect(e.Transactions, n.members, e.Transport)
	e.Log = querylog.New(c.NodeName, n.statementEnded)
	e.System = &syscat.Schema{Members: n.members, Transport: e.Transport, Node: &n.exec, Cache: n.cache, Transactions: e.Transactions, Log: e.Log, OwnSessions: e.Activity}
	e.System.History = n.startHistory()
	e.Node, e.Logger, e.MaxSessions, e.Started = &n.exec, c.Logger, c.MaxConnections, time.Now()
	e.Gate = admission.NewGate(e.System.PlacesElsewhere)
	e.System.Gate = e.Gate
	n.exec.Workloads = workload.New(workload.Resources{Pool: n.exec.Pool, Budget: n.exec.Budget, Disk: n.exec.Disk, Cached: n.cache.Held})
	e.Upkeep = upkeep.New(upkeep.Config{
		Transactions: e.Transactions, Node: &n.exec, Members: n.members, Transport: e.Transport, Logger: c.Logger, Expire: e.ExpirePartitions,
	})
	e.Coordinator = coordinator.New(coordinator.Config{Members: n.members, Transport: e.Transport, Node: &n.exec, Blocks: n.exec.Blocks, Logger: c.Logger})
	n.follow = follow.New(e, n.members)
	e.System.SubscriptionStatuses = n.follow.Statuses
	e.System.HandleCalls()
	e.HandleCalls()
	e.Transport.Serve()
	n.onStop(e.Transport.Close)
	n.onStop(e.System.History.Close)
	e.Upkeep.Start()
	n.onStop(e.Upkeep.Close)
	return nil
}

func (n *Node) serve() {
	c := &n.config
	n.measure()
	n.clients = pgwire.Serve(n.sql, pgwire.Config{
		Engine: &n.engine, Logins: n.logins, TLS: c.Certificate.tlsConfig(), RequireTLS: !c.AllowPlaintext, LoginTimeout: c.LoginTimeout, Logger: c.Logger,
	})
	routes := web.Routes{Metrics: n.metrics.Handler(), Ready: n.ready, Profiling: c.Profiling}
	routes.Console = &web.Console{
		Door: web.Door{Logins: n.logins, Roles: n.engine.Transactions, KnownAs: c.knownAs, RequireTLS: !c.AllowPlaintext},
		Node: c.NodeName, System: n.engine.System, Logger: c.Logger,
	}
	site := &http.Server{
		Handler: routes.Handler(), TLSConfig: c.Certificate.tlsConfig(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(c.Logger.Handler(), slog.LevelDebug),
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		// Both return only once the listener is closed.
		if c.Certificate != nil {
			_ = site.ServeTLS(n.http, "", "")
		} else {
			_ = site.Serve(n.http)
		}
	})
	n.onStop(serving.Wait)
	n.stops = append(n.stops, site.Close)
}

// Name returns the node's name in system.nodes.
func (n *Node) Name() string { return n.config.NodeName }

// ID identifies this run of the node, as the log names its leader.
func (n *Node) ID() member.ID { return n.members.Self().ID }

// SQLAddress returns the host and port for PostgreSQL clients.
func (n *Node) SQLAddress() string {
	address := n.sql.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		return net.JoinHostPort(n.config.Advertise, fmt.Sprint(address.Port))
	}
	return address.String()
}

// Engine runs statements for work that has no connection.
func (n *Node) Engine() *engine.Engine { return &n.engine }

// Budget returns the memory of the node's queries and caches.
func (n *Node) Budget() *memory.Budget { return n.exec.Budget }

// URL returns what psql needs to connect as the superuser, apart from any password.
func (n *Node) URL() string {
	return "postgres://" + auth.Superuser + "@" + n.SQLAddress() + "/" + txn.DefaultDatabase
}

// HTTPAddress returns the host and port of /metrics and the console.
func (n *Node) HTTPAddress() string { return n.http.Addr().String() }

// AwaitCluster returns once the node sees exactly so many live nodes, itself included.
func (n *Node) AwaitCluster(ctx context.Context, nodes int) error { return n.members.Await(ctx, nodes) }

// Reload reads the TLS certificate and the credentials for S3 again. Whichever cannot be read stays as it was.
func (n *Node) Reload(ctx context.Context) error {
	var err error
	if n.config.Certificate != nil {
		err = n.config.Certificate.reload()
	}
	return errors.Join(err, n.objects.ReloadCredentials(ctx))
}

// Shutdown drains the node: it takes no new work, and lets what is running go on until ctx ends. Then it closes.
func (n *Node) Shutdown(ctx context.Context) error {
	if ctx.Err() == nil && !n.draining.Swap(true) {
		n.config.Logger.Info("draining", "connections", n.engine.Sessions())
		n.members.Drain()
	}
	n.follow.Close()
	n.clients.Shutdown(ctx)
	n.engine.Coordinator.AwaitIdle(ctx)
	return n.stop()
}

// Close ends all work, leaves the cluster, and frees everything. Closing twice is harmless.
func (n *Node) Close() error {
	now, cancel := context.WithCancel(context.Background())
	cancel()
	return n.Shutdown(now)
}

func (n *Node) stop() error {
	n.stopOnce.Do(func() {
		for _, stop := range slices.Backward(n.stops) {
			n.stopErr = errors.Join(n.stopErr, stop())
		}
	})
	return n.stopErr
}
