package pipeline

import (
	"slices"
	"sync"
)

// turns lets the workers of one source do something in the order of their morsels, and all else in parallel.
type turns struct {
	mu sync.Mutex
	// next is the first morsel that has not passed its turn on, and passed has the later ones that have.
	next   int
	passed map[int]bool
	// waiting has a channel for each morsel whose worker waits.
	waiting map[int]chan struct{}
}

// OnMorselEnd is for a local sink that holds rows back until it has all of a morsel's. Not every source has morsels, so Close must send them too.
func (w *Worker) OnMorselEnd(end func() error) { w.morselEnds = append(w.morselEnds, end) }

func (w *Worker) endMorsel() error {
	// A local sink is opened after the one that it pushes to.
	for _, end := range slices.Backward(w.morselEnds) {
		if err := end(); err != nil {
			return err
		}
	}
	return nil
}

// AwaitTurn returns once every earlier morsel has ended or called PassTurn.
func (w *Worker) AwaitTurn(task *Task) error {
	t := w.turns
	if t == nil {
		return nil
	}
	t.mu.Lock()
	if w.Morsel <= t.next {
		t.mu.Unlock()
		return nil
	}
	ready := make(chan struct{})
	t.waiting[w.Morsel] = ready
	t.mu.Unlock()
	return task.Await(ready)
}

// PassTurn lets the next morsel have its turn before this one has ended.
func (w *Worker) PassTurn() {
	t := w.turns
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if w.Morsel >= t.next {
		t.passed[w.Morsel] = true
	}
	for t.passed[t.next] {
		delete(t.passed, t.next)
		t.next++
		if ready := t.waiting[t.next]; ready != nil {
			delete(t.waiting, t.next)
			close(ready)
		}
	}
}
