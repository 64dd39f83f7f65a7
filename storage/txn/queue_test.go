package txn

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// groupSizes has clients join a queue for a simulated second, each pausing between its commits. A record takes 4 ms.
func groupSizes(clients int, pause time.Duration) (sizes []int) {
	var c commitQueue
	var running sync.WaitGroup
	writing, end := make(mutex, 1), time.Now().Add(time.Second)
	for client := range clients {
		running.Go(func() {
			for time.Sleep(time.Duration(client) * time.Millisecond); time.Now().Before(end); time.Sleep(pause) {
				q := &queued{done: make(chan struct{})}
				c.add(q)
				select {
				case <-q.done:
				case writing <- struct{}{}:
					group := c.take()
					time.Sleep(4 * time.Millisecond)
					sizes = append(sizes, len(group))
					c.release(group, nil, 4*time.Millisecond)
					writing.unlock()
				}
			}
		})
	}
	running.Wait()
	return sizes
}

func TestClientsThatCommitBackToBackShareEachRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if sizes := groupSizes(8, time.Millisecond); sizes[len(sizes)/2] != 8 {
			t.Errorf("the records had %v commits", sizes)
		}
	})
}

func TestALoneClientIsNotDelayed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if records := len(groupSizes(1, time.Millisecond)); records != 200 {
			t.Errorf("%d records of 4 ms, each with a pause of 1 ms, took a second", records)
		}
	})
}
