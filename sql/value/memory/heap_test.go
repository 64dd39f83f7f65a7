package memory

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

const megabyte = 1 << 20

// govern divides 256 MB, so that the heap may reach 184 MB for a large request and 208 for a small one.
func govern(t *testing.T) *Budget {
	budget := NewBudget(192 * megabyte)
	t.Cleanup(GovernHeap(budget, 64*megabyte))
	return budget
}

func wantRefusal(t *testing.T, what string, err error) {
	t.Helper()
	if !sqlerr.Is(err, sqlerr.OutOfMemory) {
		t.Errorf("%s: got %v, want 53200", what, err)
	}
}

func TestTheHeapBorrowsFromTheBudgetAndRepays(t *testing.T) {
	budget := govern(t)
	if err := ClaimHeap(150 * megabyte); err != nil {
		t.Fatal(err)
	}
	held := make([]byte, 150*megabyte)
	if room := budget.Room(); room > (256-150)*megabyte {
		t.Errorf("the budget still has %d bytes of room", room)
	}
	wantRefusal(t, "a large request beside it", RequireHeap(40*megabyte))
	if err := RequireHeap(16 * megabyte); err != nil {
		t.Errorf("a small request beside it: %v", err)
	}
	runtime.KeepAlive(held)
	if err := RequireHeap(150 * megabyte); err != nil {
		t.Errorf("once it is garbage: %v", err)
	}
	for deadline := time.Now().Add(time.Minute); budget.Used() > 0; time.Sleep(tick) {
		if time.Now().After(deadline) {
			t.Fatalf("%d bytes are still on loan", budget.Used())
		}
	}
}

func TestALoanForGarbageRefusesNoOperator(t *testing.T) {
	operator := govern(t).Child("an operator", 0)
	defer operator.Close()
	if err := RequireHeap(150 * megabyte); err != nil {
		t.Fatal(err)
	}
	if err := operator.Require(150 * megabyte); err != nil {
		t.Error(err)
	}
}

func TestTheHeapCannotBorrowWhatOperatorsHold(t *testing.T) {
	operator := govern(t).Child("an operator", 0)
	defer operator.Close()
	Make[byte](operator, 192*megabyte)
	wantRefusal(t, "a large request", RequireHeap(100*megabyte))
}

func TestAnAbandonedCallKeepsItsReservation(t *testing.T) {
	govern(t)
	ctx, cancel := context.WithCancel(t.Context())
	finish := make(chan struct{})
	err := RunDetached(ctx, 100*megabyte, func() error { cancel(); <-finish; return nil })
	if _, reserved := HeapUse(); !errors.Is(err, context.Canceled) || reserved != 100*megabyte {
		t.Errorf("got %v, with %d bytes reserved", err, reserved)
	}
	if _, err := Reserve(ctx, 100*megabyte); !errors.Is(err, context.Canceled) {
		t.Errorf("a second one did not wait: %v", err)
	}
	_, err = Reserve(t.Context(), 200*megabyte)
	wantRefusal(t, "one that could never fit", err)
	time.AfterFunc(tick, func() { close(finish) })
	if err := RunDetached(t.Context(), 100*megabyte, func() error { return nil }); err != nil {
		t.Errorf("after the first has ended: %v", err)
	}
}

func TestLargeHoldingsLeaveRoomForSmallOnes(t *testing.T) {
	govern(t)
	var sessions [8]Holding
	var parts [len(sessions)]Part
	for i := range sessions[1:] {
		for size := megabyte + 1; sessions[i].Resize(&parts[i], size) == nil; {
			size += megabyte
		}
	}
	last, part := &sessions[len(sessions)-1], &parts[len(sessions)-1]
	wantRefusal(t, "one more large holding", last.Resize(part, 2*megabyte))
	if err := last.Resize(part, megabyte); err != nil {
		t.Errorf("a small holding: %v", err)
	}
	sessions[0].Close()
	if err := last.Resize(part, 40*megabyte); err != nil {
		t.Errorf("once the largest has gone: %v", err)
	}
}
