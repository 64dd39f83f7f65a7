// Package upkeep keeps a store in shape without an operator: it compacts tables, and deletes what history no longer needs.
//
// Compaction is size-tiered, and clean-up is package gc's mark and sweep. A node looks after the tables that it has seen
// change, so an idle one asks the store nothing. Nodes avoid doing the same work with advisory locks, on which nothing
// depends: the commit log settles any race. A Service is safe for concurrent use.
package upkeep

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/gc"
	"github.com/shoaldb/shoal/storage/txn"
)

const (
	tick = 500 * time.Millisecond
	// Clean-up runs at a quarter of history_retention, and at least this often.
	slowestCleanUp = 15 * time.Minute
)

// Config is the parts of a node that a Service uses.
type Config struct {
	Transactions *txn.Manager
	Node         *exec.Node
	Members      *member.Cluster
	Transport    *transport.Transport
	Logger       *slog.Logger
	// Expire, unless nil, drops the partitions that have outlived their retention.
	Expire func(context.Context) error
}

// Service is one node's upkeep.
type Service struct {
	config Config
	Counts Counts

	stop    context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// compacting has the tables that this node is compacting, or about to.
	compacting map[catalog.ID]bool
}

// Counts is what a node's upkeep has done since it started.
type Counts struct {
	Compactions, CompactionFailures, BlocksCompacted, RowsCompacted, BytesWritten atomic.Int64
	CleanUps, CleanUpFailures, FilesDeleted, BytesDeleted, RecordsTrimmed         atomic.Int64
}

// New returns a service that answers its peers, and does nothing else until Start.
func New(config Config) *Service {
	s := &Service{config: config, compacting: map[catalog.ID]bool{}}
	isCompacting.Handle(config.Transport, s.isCompacting)
	return s
}

// Start begins the work in the background.
func (s *Service) Start() {
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.running.Go(func() { every(ctx, (&watcher{Service: s}).look) })
	s.running.Go(func() { every(ctx, s.cleaner()) })
	if s.config.Expire != nil {
		s.running.Go(func() { every(ctx, s.expirer()) })
	}
}

// Close stops the work in the background, and waits for that. Closing twice is harmless.
func (s *Service) Close() {
	s.stop()
	s.running.Wait()
}

func every(ctx context.Context, work func(context.Context)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(tick):
			work(ctx)
		}
	}
}

// guarded keeps a fault in the background from ending the process.
func guarded(work func() error) (err error) {
	defer sqlerr.Recover(&err)
	return work()
}

// expirer returns what runs Expire, with a pause after a failure.
func (s *Service) expirer() func(context.Context) {
	var notBefore time.Time
	return func(ctx context.Context) {
		if time.Now().Before(notBefore) {
			return
		}
		if err := guarded(func() error { return s.config.Expire(ctx) }); err != nil {
			notBefore = time.Now().Add(time.Minute)
			s.config.Logger.Warn("expired partitions could not be dropped", "error", err)
		}
	}
}

// cleaner returns what runs a round of clean-up when one is due, and this node has the first name of those alive.
func (s *Service) cleaner() func(context.Context) {
	transactions, members := s.config.Transactions, s.config.Members
	collector, last := gc.New(transactions, s.config.Node.Blocks), time.Now()
	return func(ctx context.Context) {
		if time.Since(last) < min(transactions.Retention()/4, slowestCleanUp) || members.Live()[0].Name != members.Self().Name {
			return
		}
		var done gc.Collected
		err := guarded(func() error {
			// Another node may have just lengthened the retention.
			system, err := transactions.SystemSettings(ctx)
			if err == nil {
				done, err = collector.Collect(ctx, system.Values().HistoryRetention)
			}
			return err
		})
		last = time.Now()
		s.Counts.FilesDeleted.Add(done.Files)
		s.Counts.BytesDeleted.Add(done.Bytes)
		s.Counts.RecordsTrimmed.Add(done.Records)
		if err == nil {
			s.Counts.CleanUps.Add(1)
		} else if ctx.Err() == nil {
			s.Counts.CleanUpFailures.Add(1)
			s.config.Logger.Warn("clean-up failed", "error", err)
		}
	}
}
