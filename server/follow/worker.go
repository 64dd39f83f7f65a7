package follow

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shoaldb/shoal/server/follow/mirror"
	"github.com/shoaldb/shoal/server/follow/source"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

const (
	// The pause after a failure doubles. It is the longer for a refusal, since trying again may mean copying a table.
	firstPause, longestPause, longestPauseAfterRefusal = 100 * time.Millisecond, 5 * time.Second, time.Minute
	// restShare is how many times as long as a look at the source's catalog has taken that the next one waits, up to longestRest.
	restShare, longestRest = 50, 10 * time.Second
)

// worker has one subscription, for as long as its options stay as they are. It runs an applier again whenever one fails.
type worker struct {
	*Service
	id      catalog.ID
	options catalog.SubscriptionOptions
	logger  *slog.Logger
	cancel  context.CancelFunc
	done    sync.WaitGroup
	// recopied has the times at which each table has lately been copied again for a change that did not fit it.
	recopied map[uint32][]time.Time

	// pendingLimit is the memory that changes may take before they are written. It is halved whenever an applier runs out.
	pendingLimit int64
	// logged is the last failure in the log, which is not told of every attempt.
	logged string

	// publishing is held while the publication is kept up. That was last done for the catalog with the fingerprint published.
	publishing sync.Mutex
	published  string

	statusMu    sync.Mutex
	status      catalog.SubscriptionStatus
	unpublished []string
}

func (s *Service) startWorker(ctx context.Context, sub *catalog.Subscription) *worker {
	w := &worker{Service: s, id: sub.ID, options: sub.Options, status: storedStatus(sub), recopied: map[uint32][]time.Time{}}
	w.status.Node, w.logger = s.members.Self().Name, s.engine.Logger.With("subscription", sub.Options.Name)
	w.pendingLimit = min(s.engine.Node.Budget.Limit()/pendingShare, maxPending)
	if m, err := mirror.Load(sub.Objects); err == nil { // if not, the applier reports it
		w.status.LeftOut = m.LeftOut()
	}
	ctx, w.cancel = context.WithCancel(ctx)
	w.done.Go(func() {
		for sleep(ctx, 0) {
			_ = w.watch(ctx) // the applier reports a source that is away
			w.report(func(s *catalog.SubscriptionStatus) { s.Retained = -1 })
			sleep(ctx, round)
		}
	})
	if sub.Options.Enabled {
		w.done.Go(func() { w.keepApplying(ctx) })
	}
	return w
}

func (w *worker) close() {
	w.cancel()
	w.done.Wait()
}

// sleep reports whether ctx has outlasted a time.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err() == nil
}

func (w *worker) report(change func(*catalog.SubscriptionStatus)) {
	w.statusMu.Lock()
	defer w.statusMu.Unlock()
	change(&w.status)
}

func (w *worker) describe() catalog.SubscriptionStatus {
	w.statusMu.Lock()
	defer w.statusMu.Unlock()
	status := w.status
	status.LeftOut = slices.Concat(w.unpublished, status.LeftOut)
	if status.Error != "" {
		status.State = catalog.Failed
	}
	return status
}

func (w *worker) keepApplying(ctx context.Context) {
	for pause := firstPause; ; pause *= 2 {
		a := &applier{worker: w}
		err := a.run(ctx)
		if ctx.Err() != nil {
			return
		} else if a.succeeded {
			pause = firstPause
		}
		if sqlerr.Is(err, sqlerr.OutOfMemory) {
			w.pendingLimit = max(w.pendingLimit/2, minPending)
		}
		pause = min(pause, longestPauseAfterRefusal)
		if !mirror.IsRefusal(err) || !a.copied {
			pause = min(pause, longestPause)
		}
		w.fail(sqlerr.From(err), pause)
		if !sleep(ctx, pause) {
			return
		}
	}
}

// fail shows an error until an applier has got past it. A conflict is shown only if it keeps coming.
func (w *worker) fail(err *sqlerr.Error, pause time.Duration) {
	conflict := err.Code == sqlerr.SerializationFailure || err.Code == sqlerr.DeadlockDetected || err.Code == sqlerr.LockNotAvailable
	parts := slices.DeleteFunc([]string{err.Message, err.Where, err.Detail, err.Hint}, func(part string) bool { return part == "" })
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(part, ".")
	}
	message, shown := strings.Join(parts, ". "), !conflict || pause >= longestPause
	w.report(func(s *catalog.SubscriptionStatus) {
		s.PID = 0
		if shown {
			s.Error = message
		}
	})
	if shown && (pause == firstPause || message != w.logged) {
		w.logged = message
		w.logger.Warn("a subscription has failed, and will try again", "code", err.Code, "error", err.Message, "stack", err.Stack)
	}
}

func (w *worker) locate(ctx context.Context) (*source.Database, error) {
	transactions := w.engine.Transactions
	connection, err := transactions.Connection(ctx, w.options)
	if err != nil {
		return nil, err
	}
	return source.Parse(connection, fmt.Sprintf("shoal %.12s %d", transactions.StoreID(), w.id))
}

// watch does what must not wait for an applier that is copying, failing or disabled. It measures the
// WAL that the source retains, and keeps the publication from having a table whose UPDATEs would fail.
func (w *worker) watch(ctx context.Context) (err error) {
	defer sqlerr.Recover(&err)
	database, err := w.locate(ctx)
	if err != nil {
		return err
	}
	conn, err := database.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for rest := time.Duration(0); sleep(ctx, rest); {
		slot, err := conn.Slot(ctx, w.options.Slot)
		if err != nil {
			return err
		}
		w.report(func(s *catalog.SubscriptionStatus) { s.Retained = slot.Retained })
		rest = round
		if !w.options.OwnsPublication {
			continue
		}
		start := time.Now()
		version, err := conn.Version(ctx)
		rest = max(rest, min(restShare*time.Since(start), longestRest))
		if err == nil {
			err = w.keepPublication(ctx, conn, version)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepPublication leaves a table that is locked for the next time.
func (w *worker) keepPublication(ctx context.Context, conn *source.Conn, version source.Version) error {
	w.publishing.Lock()
	defer w.publishing.Unlock()
	if !w.options.OwnsPublication || w.published == version.Fingerprint {
		return nil
	}
	sub := w.engine.Transactions.Head().Subscription(w.id)
	leftOut, err := conn.KeepPublication(ctx, w.options, func(oid uint32) bool { return sub != nil && mirror.HasTable(sub.Objects, oid) })
	if sqlerr.Is(err, sqlerr.LockNotAvailable) {
		return nil
	} else if err != nil {
		return err
	}
	w.published = version.Fingerprint
	w.statusMu.Lock()
	defer w.statusMu.Unlock()
	w.unpublished = leftOut
	return nil
}
