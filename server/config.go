package server

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/cluster/network"
	"github.com/shoaldb/shoal/storage/object"
)

// Config describes a node. Only its store is required.
type Config struct {
	// Store is a directory or s3://bucket/prefix. Nodes on one store form one cluster.
	Store string
	// Objects and Network, unless nil, are used in place of Store and of the host's network.
	Objects object.Store
	Network network.Network
	// S3Endpoint and S3PathStyle are as in object.Options.
	S3Endpoint  string
	S3PathStyle *bool
	// FilesDir, unless empty, is the only folder that paths in SQL may name.
	FilesDir string
	// NodeName is generated if empty.
	NodeName string
	// NodeGroup names the nodes that share this one's queries; by default it is "default".
	NodeGroup string

	// Listen is for clients; by default it is a free port of 127.0.0.1, and so is HTTPListen.
	Listen     string
	HTTPListen string
	// GossipListen and PeerListen are between nodes; by default they are free ports of Listen's host.
	GossipListen string
	PeerListen   string
	// Advertise is the host that peers dial; by default it is Listen's.
	Advertise string
	// Join lists gossip addresses, beside those found in the store.
	Join []string

	// MemoryLimit bounds queries and caches; by default it is DefaultMemoryLimit.
	MemoryLimit int64
	// TempDir holds up to TempLimit bytes of spill files; by default 80% of what is free in the system's folder, or another if that is in memory.
	TempDir   string
	TempLimit int64
	// CacheDir holds up to CacheLimit bytes of what was read from a store on S3; by default it is
	// TempDir, and takes half of the free space. A limit of NoDiskCache turns the cache off.
	CacheDir   string
	CacheLimit int64
	// Workers is how many goroutines compute at once; by default, one for each core.
	Workers int
	// MaxConnections is DefaultMaxConnections unless set.
	MaxConnections int
	// LoginTimeout is DefaultLoginTimeout unless set.
	LoginTimeout time.Duration

	// Password, unless empty, becomes that of the user shoal if it has none.
	Password string
	// Certificate, unless nil, is offered to clients and makes HTTP use TLS.
	Certificate *Certificate
	// HTTPHosts are names that the console answers to, beside those of HTTPListen, Advertise and Certificate.
	HTTPHosts []string
	// AllowPlaintext admits clients from other hosts without TLS.
	AllowPlaintext bool

	// Profiling serves Go's profiler over HTTP.
	Profiling bool
	// Logger is silent if nil.
	Logger *slog.Logger
	// SlowStatement, unless 0, has the statements logged that take at least so long.
	SlowStatement time.Duration
}

// NoDiskCache is the CacheLimit of a node that keeps no copies on disk.
const NoDiskCache = -1

// DefaultMaxConnections is how many clients may be logged in to a node at once.
const DefaultMaxConnections = 1000

// DefaultLoginTimeout is how long a client may take from connecting to being logged in.
const DefaultLoginTimeout = time.Minute

const freeLoopbackPort = "127.0.0.1:0"

func (c Config) withDefaults() (Config, error) {
	if runtime.GOOS == "windows" {
		return c, errors.New("a node cannot run on Windows, which lacks the file locks and folder syncs that it needs: use WSL 2 or a Linux container")
	}
	c.Listen, c.HTTPListen = cmp.Or(c.Listen, freeLoopbackPort), cmp.Or(c.HTTPListen, freeLoopbackPort)
	host, _, err := net.SplitHostPort(c.Listen)
	if err != nil {
		return c, fmt.Errorf("--listen: %w", err)
	}
	c.GossipListen = cmp.Or(c.GossipListen, net.JoinHostPort(host, "0"))
	c.PeerListen = cmp.Or(c.PeerListen, net.JoinHostPort(host, "0"))
	c.Advertise = cmp.Or(c.Advertise, host)
	if c.Advertise == "" || net.ParseIP(c.Advertise).IsUnspecified() {
		return c, fmt.Errorf("other nodes cannot dial %s: name this host with --advertise", c.Listen)
	}
	if c.Store == "" && c.Objects == nil {
		return c, fmt.Errorf("a store is required")
	}
	c.Network = network.OrHost(c.Network)
	c.NodeName = cmp.Or(c.NodeName, "node-"+strings.ToLower(rand.Text()[:6]))
	c.MemoryLimit = cmp.Or(c.MemoryLimit, DefaultMemoryLimit())
	c.Workers = cmp.Or(c.Workers, runtime.GOMAXPROCS(0))
	c.MaxConnections = cmp.Or(c.MaxConnections, DefaultMaxConnections)
	c.LoginTimeout = cmp.Or(c.LoginTimeout, DefaultLoginTimeout)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler)).With("node", c.NodeName)
	return c, nil
}

// checkExposure refuses to listen beyond loopback without the means to keep strangers out.
func (c Config) checkExposure(hasPassword bool) error {
	for _, address := range []string{c.Listen, c.HTTPListen, c.GossipListen, c.PeerListen} {
		if !hasPassword && !isLoopback(address) {
			return fmt.Errorf("cannot listen on %s while the user shoal has no password: set one with --password-file or SHOAL_PASSWORD", address)
		}
	}
	if !isLoopback(c.Listen) && c.Certificate == nil && !c.AllowPlaintext {
		return fmt.Errorf("cannot listen on %s without TLS: give --tls-cert and --tls-key, or --allow-plaintext", c.Listen)
	}
	if c.Profiling && !isLoopback(c.HTTPListen) {
		return fmt.Errorf("--pprof needs no login, so --http-listen must be a loopback address")
	}
	return nil
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// knownAs reports whether the node has been told that a host name is its own.
func (c Config) knownAs(host string) bool {
	listening, _, _ := net.SplitHostPort(c.HTTPListen)
	names := append([]string{listening, c.Advertise}, c.HTTPHosts...)
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, host) }) ||
		c.Certificate != nil && c.Certificate.covers(host)
}

// DefaultMemoryLimit is 75% of the machine's memory, or of the cgroup's if that is less.
func DefaultMemoryLimit() int64 { return machineMemory() / 4 * 3 }
