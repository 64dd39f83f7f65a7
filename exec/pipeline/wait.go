package pipeline

import (
	"sync/atomic"
	"time"
)

// Wait is something other than a core that an operator can be held up by.
type Wait uint8

// The waits.
const (
	ForStore Wait = iota
	// ForInput is for a user's files, the client's COPY data, or a system table's rows.
	ForInput
	ForDynamicFilter
	// ForSender and ForReceiver are for the other end of an exchange.
	ForSender
	ForReceiver
)

// Waits names each Wait. An operator's metrics have the time that it has spent on one under
// that name and WaitTime, and while it runs, the workers that are waiting under the name and WaitCount.
var Waits = [...]string{"store", "input", "dynamic_filter", "sender", "receiver"}

// The endings of those metrics' names.
const (
	WaitTime  = "_wait_ns"
	WaitCount = "_waiters"
)

// waitStats counts one operator's waits of each kind.
type waitStats [len(Waits)]struct{ nanos, waiters atomic.Int64 }

func (w *waitStats) report(metrics map[string]int64) {
	for kind, name := range Waits {
		if nanos := w[kind].nanos.Load(); nanos > 0 {
			metrics[name+WaitTime] = nanos
		}
		if waiters := w[kind].waiters.Load(); waiters > 0 {
			metrics[name+WaitCount] = waiters
		}
	}
}

// Wait is Pool.Block for a wait that the profile should show.
func (t *Task) Wait(kind Wait, wait func() error) error {
	return t.Pool.Block(func() error {
		stats, start := &t.Stats.waits[kind], time.Now()
		stats.waiters.Add(1)
		defer func() {
			stats.waiters.Add(-1)
			stats.nanos.Add(int64(time.Since(start)))
		}()
		return wait()
	})
}
