package admission

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
)

func TestGateKeepsOrderAndSkipsTheCanceled(t *testing.T) {
	gate := NewGate(func() int { return 1 })
	leave, err := gate.Enter(t.Context(), func() { t.Error("the first had to wait") })
	if err != nil {
		t.Fatal(err)
	}
	impatient, giveUp := context.WithCancel(t.Context())
	gaveUp := make(chan error)
	var order []int
	var waiters sync.WaitGroup
	for i, ctx := range []context.Context{t.Context(), impatient, t.Context(), t.Context()} {
		queued := make(chan struct{})
		waiters.Go(func() {
			leave, err := gate.Enter(ctx, func() { close(queued) })
			if err != nil {
				gaveUp <- err
				return
			}
			order = append(order, i)
			leave()
			leave()
		})
		<-queued
	}
	giveUp()
	if err := <-gaveUp; !errors.Is(err, context.Canceled) || gate.Waiting() != 3 {
		t.Errorf("canceling gave %v and left %d waiting", err, gate.Waiting())
	}
	leave()
	waiters.Wait()
	if want := []int{0, 2, 3}; !slices.Equal(order, want) || gate.inside != 0 {
		t.Errorf("admitted %v, want %v; %d places are still taken", order, want, gate.inside)
	}
}
