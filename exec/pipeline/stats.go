package pipeline

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Stats is one operator's part of a node's profile. It is safe for concurrent use.
type Stats struct {
	rowsOut atomic.Int64
	nanos   atomic.Int64
	waits   waitStats
	// account is that of the operator's latest run.
	account atomic.Pointer[memory.Account]

	mu    sync.Mutex
	named []namedMetric
}

// namedMetric is one of the few that an operator has, which are quicker to search than to hash.
type namedMetric struct {
	name  string
	value int64
}

// Add adds to a metric, which system.query_profile shows under that name.
func (s *Stats) Add(metric string, n int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*s.valueOf(metric) += n
}

// Max raises a metric to at least n.
func (s *Stats) Max(metric string, n int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	value := s.valueOf(metric)
	*value = max(*value, n)
}

func (s *Stats) valueOf(metric string) *int64 {
	for i := range s.named {
		if s.named[i].name == metric {
			return &s.named[i].value
		}
	}
	s.named = append(s.named, namedMetric{name: metric})
	return &s.named[len(s.named)-1].value
}

// Follow has the metrics show what an account holds, until it is called again. The account may be nil.
func (s *Stats) Follow(account *memory.Account) { s.account.Store(account) }

// Metrics returns every metric's value.
func (s *Stats) Metrics() map[string]int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	metrics := make(map[string]int64, len(s.named)+2)
	metrics["rows_out"], metrics["time_ns"] = s.rowsOut.Load(), s.nanos.Load()
	for _, m := range s.named {
		metrics[m.name] = m.value
	}
	s.waits.report(metrics)
	if held := s.account.Load().Used(); held > 0 {
		metrics["memory_bytes"] = held
	}
	return metrics
}

// Worker is one goroutine's run of a pipeline.
type Worker struct {
	// Morsel numbers the part of the source that the worker is pushing. A source
	// that has an order numbers its morsels in that order.
	Morsel int

	running             *Stats
	since               time.Duration
	flushes, morselEnds []func() error
	// turns is nil unless the source has several workers.
	turns *turns
}

// OnFlush is for a local sink that holds rows back only to send them in bulk.
func (w *Worker) OnFlush(flush func() error) { w.flushes = append(w.flushes, flush) }

// Flush has those local sinks send what they hold. A source calls it when more rows may be long in coming.
func (w *Worker) Flush() error {
	for _, flush := range w.flushes {
		if err := flush(); err != nil {
			return err
		}
	}
	return nil
}

var epoch = time.Now()

// enter charges the time since the last call to the operator that was running, and returns it.
func (w *Worker) enter(next *Stats) *Stats {
	now, previous := time.Since(epoch), w.running
	if previous != nil {
		previous.nanos.Add(int64(now - w.since))
	}
	w.running, w.since = next, now
	return previous
}

// Metered returns out as the edge from one operator to the next: it counts the
// producer's rows, charges the time beyond it to the consumer, gives way to other queries, and stops a canceled one.
func Metered(producer *Task, consumer *Stats, out Sink) Sink {
	return func(w *Worker) LocalSink { return &meter{w, producer, consumer, out(w)} }
}

type meter struct {
	worker   *Worker
	producer *Task
	consumer *Stats
	next     LocalSink
}

func (m *meter) Push(b *vector.Batch) error {
	if err := m.producer.Yield(); err != nil {
		return err
	}
	m.producer.Stats.rowsOut.Add(int64(b.Len))
	defer m.worker.enter(m.worker.enter(m.consumer))
	return m.next.Push(b)
}

func (m *meter) Close() error {
	defer m.worker.enter(m.worker.enter(m.consumer))
	return m.next.Close()
}
