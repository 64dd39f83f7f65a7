// Package history keeps the statements that have ended, in the store, for system.query_history and pg_stat_statements.
//
// It is outside the commit log, so no transaction, snapshot or backup knows of it. A node gathers its statements
// into batches, and every few seconds writes its newest object again with the batches that are new. So a quiet
// hour is one object, nothing has to be merged, and an idle node writes nothing. A reader also asks the
// nodes for what they have yet to write. A History is safe for concurrent use.
package history

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/object"
)

const (
	flushInterval = 5 * time.Second
	// lastFlushTimeout keeps a store that is away from holding up a node that stops.
	lastFlushTimeout = 3 * time.Second
	// An object takes no more batches once it has so many bytes, as stored or when expanded, or is so old.
	objectBytes, objectExpandedBytes, objectSpan = 256 << 10, 4 << 20, time.Hour
)

// Config is the parts of a node that a History uses.
type Config struct {
	Store object.Store
	// Run is the query log's.
	Run string
	// Retention returns query_history_retention.
	Retention func() time.Duration
	// Sweeps reports whether this is the node that deletes what has expired. If so, it brings Retention up to date.
	Sweeps func(context.Context) bool
	Logger *slog.Logger
}

// History is one node's part in the cluster's.
type History struct {
	config Config
	codec  codec
	// Dropped counts the statements that came too fast to be kept.
	Dropped atomic.Int64

	stop    context.CancelFunc
	running sync.WaitGroup

	// mu is all that a statement waits for, and is never held for long.
	mu         sync.Mutex
	pending    gathering
	allowances allowances

	// sealing guards the rest. objects has those that are not yet written whole, and the newest.
	sealing sync.Mutex
	last    Batch
	objects []*ownObject
}

// ownObject is one that this node is writing. So many of its batches are in the store.
type ownObject struct {
	name                string
	opened              time.Time
	batches             []Batch
	written             int
	bytes, expandedSize int
}

// Start returns a history that writes in the background until it is closed.
func Start(config Config) *History {
	ctx, stop := context.WithCancel(context.Background())
	h := &History{config: config, codec: newCodec(), allowances: fullAllowances(), stop: stop}
	h.running.Go(func() { h.keepWriting(ctx) })
	return h
}

// Close writes what is left.
func (h *History) Close() {
	h.stop()
	h.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), lastFlushTimeout)
	defer cancel()
	if err := h.flush(ctx); err != nil {
		h.config.Logger.Warn("could not write the query history", "error", err)
	}
}

func (h *History) keepWriting(ctx context.Context) {
	ticker, sweeper, failing := time.NewTicker(flushInterval), sweeper{config: h.config}, false
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			err := cmp.Or(h.flush(ctx), sweeper.sweepIfDue(ctx, now))
			if err != nil && !failing && ctx.Err() == nil {
				h.config.Logger.Warn("could not write the query history", "error", err)
			}
			failing = err != nil
		}
	}
}

// Add takes a statement that has ended. Its record must not change.
func (h *History) Add(r *querylog.Record) {
	fingerprint := querylog.Fingerprint(r.Text)
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.pending.add(r, fingerprint, &h.allowances) {
		h.Dropped.Add(1)
	}
}

// seal makes a batch of the pending statements, if there are any. h.sealing must be held.
func (h *History) seal() error {
	h.mu.Lock()
	gathered := h.pending
	h.pending = gathering{}
	h.mu.Unlock()
	if gathered.isEmpty() {
		return nil
	}
	batch, size, err := gathered.encode(h.codec)
	if err != nil {
		return err
	}
	// Readers rely on the order of these times, whatever the clock does.
	batch.Run, batch.Number = h.config.Run, h.last.Number+1
	batch.Sealed = slices.MaxFunc([]time.Time{batch.Sealed, time.Now().Round(0), h.last.Sealed.Add(time.Microsecond)}, time.Time.Compare)
	h.last = Batch{Number: batch.Number, Sealed: batch.Sealed}

	if len(h.objects) == 0 || h.objects[len(h.objects)-1].isFull(batch.Sealed, h.config.Retention()) {
		name := objectName{opened: batch.Sealed, run: batch.Run, near: gathered.highest}
		h.objects = append(h.objects, &ownObject{name: name.String(), opened: batch.Sealed})
	}
	o := h.objects[len(h.objects)-1]
	o.batches, o.bytes, o.expandedSize = append(o.batches, batch), o.bytes+batch.bytes(), o.expandedSize+size
	return nil
}

// isFull goes by the retention too, since an object is deleted only when its last statement has expired.
func (o *ownObject) isFull(now time.Time, retention time.Duration) bool {
	return o.bytes >= objectBytes || o.expandedSize >= objectExpandedBytes || now.Sub(o.opened) >= min(objectSpan, retention/4)
}

// flush is called by one goroutine at a time. After a failure it writes the same object again, so no batch is ever stored twice.
func (h *History) flush(ctx context.Context) error {
	h.sealing.Lock()
	err := h.seal()
	if len(h.objects) > 0 && h.config.Retention() == 0 {
		h.objects = nil
	}
	objects := slices.Clone(h.objects)
	h.sealing.Unlock()
	for _, o := range objects {
		if err == nil {
			err = h.write(ctx, o)
		}
	}
	if err != nil {
		return err
	}
	// Only now is there room for more, so a store that is away cannot fill the node's memory.
	h.mu.Lock()
	defer h.mu.Unlock()
	h.allowances.refill()
	return nil
}

func (h *History) write(ctx context.Context, o *ownObject) error {
	h.sealing.Lock()
	content, stale := stored{o.batches}, o.written < len(o.batches)
	h.sealing.Unlock()
	if stale {
		sealed, err := envelope.Seal(objectKind, &content)
		if err == nil {
			err = h.config.Store.Put(ctx, o.name, sealed)
		}
		if err != nil {
			return err
		}
	}
	h.sealing.Lock()
	defer h.sealing.Unlock()
	o.written = len(content.Batches)
	if h.objects[0] == o && len(h.objects) > 1 && o.written == len(o.batches) {
		h.objects = slices.Delete(h.objects, 0, 1)
	}
	return nil
}

// Unwritten returns this node's statements that may not be in the store yet.
func (h *History) Unwritten() (batches []Batch, _ error) {
	h.sealing.Lock()
	defer h.sealing.Unlock()
	err := h.seal()
	for _, o := range h.objects {
		batches = append(batches, o.batches[o.written:]...)
	}
	return batches, err
}

// sweeper deletes the objects that have expired.
type sweeper struct {
	config Config
	// last is when it last looked, and retention what that was then.
	last      time.Time
	retention time.Duration
}

func (s *sweeper) sweepIfDue(ctx context.Context, now time.Time) error {
	retention, interval := s.config.Retention(), objectSpan
	if retention > 0 {
		interval = min(max(retention/4, time.Minute), objectSpan)
	}
	if retention == s.retention && now.Sub(s.last) < interval || !s.config.Sweeps(ctx) {
		return nil
	}
	retention = s.config.Retention()
	s.last, s.retention = now, retention
	listed, err := s.config.Store.List(ctx, folder, "")
	for _, info := range listed {
		if err == nil && (retention == 0 || now.Sub(info.Modified) > retention) {
			err = s.config.Store.Delete(ctx, info.Name)
		}
	}
	return err
}
