package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/value/memory"
)

type serveOptions struct {
	server.Config
	passwordFile      string
	certFile, keyFile string
	drainTimeout      time.Duration
	log               logOptions
}

func newServeCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Run one node",
		Long:    "Run one node. Nodes on the same store form one cluster.\nEach flag can also be given as a variable: SHOAL_STORE for --store, and so on.",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return applyEnvironment(cmd.Flags()) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			var err error
			if o.Logger, err = o.log.open(cmd.ErrOrStderr()); err != nil {
				return err
			}
			if o.CacheLimit == 0 && cmd.Flags().Changed("cache-limit") {
				o.CacheLimit = server.NoDiskCache
			}
			slog.SetDefault(o.Logger) // for the libraries, and the store's background work
			return o.serve(cmd.Context())
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&o.Store, "store", "./shoal-data", "a directory, or s3://bucket/prefix")
	addS3Flags(f, &o.S3Endpoint, &o.S3PathStyle)
	f.StringVar(&o.Listen, "listen", loopback(usualSQLPort), "the address for PostgreSQL clients")
	f.StringVar(&o.HTTPListen, "http-listen", "", "the address of the console, /metrics, /healthz and /readyz (default "+loopback(usualHTTPPort)+", or a free port)")
	f.StringSliceVar(&o.HTTPHosts, "http-host", nil, "other host names under which browsers reach the console")
	f.StringVar(&o.GossipListen, "gossip-listen", "", "the address for gossip (default a free port of --listen's host)")
	f.StringVar(&o.PeerListen, "peer-listen", "", "the address for other nodes' queries (default a free port of --listen's host)")
	f.StringVar(&o.Advertise, "advertise", "", "the host that other nodes dial (default --listen's)")
	f.StringSliceVar(&o.Join, "join", nil, "gossip addresses, beside those found in the store")
	f.StringVar(&o.NodeName, "node-name", "", "the node's name (default a generated one)")
	f.StringVar(&o.NodeGroup, "node-group", settings.DefaultGroup, "the nodes that share this node's queries")
	f.Var((*byteSize)(&o.MemoryLimit), "memory-limit", "the memory of the process, such as 8GB (default 75% of the machine or cgroup)")
	f.StringVar(&o.TempDir, "temp-dir", "", "the folder for spill files (default the system's, or /var/tmp if that is in memory)")
	f.Var((*byteSize)(&o.TempLimit), "temp-limit", "the total size of spill files (default 80% of the free space)")
	f.StringVar(&o.CacheDir, "cache-dir", "", "the folder for a local copy of what is read from a store on S3 (default --temp-dir)")
	f.Var((*byteSize)(&o.CacheLimit), "cache-limit", "the size of that copy; 0 keeps none (default half of the free space)")
	f.StringVar(&o.FilesDir, "files-dir", "", "the only folder that paths in SQL may name (default none)")
	f.IntVar(&o.MaxConnections, "max-connections", server.DefaultMaxConnections, "how many clients may be connected at once")
	f.StringVar(&o.passwordFile, "password-file", "", "a file with the password to give the user shoal if it has none (or SHOAL_PASSWORD)")
	f.StringVar(&o.certFile, "tls-cert", "", "the certificate for clients and HTTP, as PEM")
	f.StringVar(&o.keyFile, "tls-key", "", "the certificate's key, as PEM")
	f.BoolVar(&o.AllowPlaintext, "allow-plaintext", false, "admit clients from other hosts without TLS")
	f.DurationVar(&o.drainTimeout, "drain-timeout", 25*time.Second, "how long running work may go on after SIGTERM")
	f.DurationVar(&o.LoginTimeout, "login-timeout", server.DefaultLoginTimeout, "how long a client may take to log in")
	f.StringVar(&o.log.format, "log-format", "text", "text or json")
	f.TextVar(&o.log.level, "log-level", slog.LevelInfo, "debug, info, warn or error; debug logs every statement")
	f.DurationVar(&o.SlowStatement, "log-slow", 10*time.Second, "log the statements that take at least so long; 0 logs none")
	f.BoolVar(&o.Profiling, "pprof", false, "serve Go's profiler at /debug/pprof/")
	return cmd
}

func (o *serveOptions) serve(ctx context.Context) error {
	if err := o.readSecrets(); err != nil {
		return err
	}
	if o.HTTPListen == "" {
		o.HTTPListen = loopbackIfFree(usualHTTPPort)
	}
	process := cmp.Or(o.MemoryLimit, server.DefaultMemoryLimit())
	if process < minMemoryLimit {
		return fmt.Errorf("--memory-limit must be at least %dMB", minMemoryLimit>>20)
	}
	o.MemoryLimit, o.Workers = limitMemory(process), divideProcessors()
	if !o.Profiling {
		runtime.MemProfileRate = 0 // nobody could read the samples
	}

	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)
	node, err := server.Start(o.Config)
	if err != nil {
		return err
	}
	defer memory.GovernHeap(node.Budget(), heapShare(process))()
	o.reloadOnSignal(ctx, node, hangUps)
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), o.drainTimeout)
	defer cancel()
	return node.Shutdown(deadline)
}

// reloadOnSignal returns when ctx ends.
func (o *serveOptions) reloadOnSignal(ctx context.Context, node *server.Node, signals <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
		}
		err := node.Reload(ctx)
		if err != nil {
			o.Logger.Error("could not reload", "node", node.Name(), "error", err)
		} else {
			o.Logger.Info("reloaded", "node", node.Name())
		}
	}
}

// divideProcessors returns the number of workers, one for each core, and gives Go a processor more.
// With all of them computing, Go would look at the network only every 10 ms, for each hop of a request.
var divideProcessors = sync.OnceValue(func() int {
	cores := runtime.GOMAXPROCS(0)
	runtime.GOMAXPROCS(cores + 1)
	return cores
})

func (o *serveOptions) readSecrets() error {
	o.Password = os.Getenv("SHOAL_PASSWORD")
	if o.passwordFile != "" {
		text, err := os.ReadFile(o.passwordFile)
		if err != nil {
			return fmt.Errorf("--password-file: %w", err)
		}
		o.Password = strings.TrimRight(string(text), "\r\n")
		if o.Password == "" {
			return fmt.Errorf("--password-file: %s is empty", o.passwordFile)
		}
	}
	if o.certFile == "" && o.keyFile == "" {
		return nil
	}
	var err error
	o.Certificate, err = server.LoadCertificate(o.certFile, o.keyFile)
	return err
}
