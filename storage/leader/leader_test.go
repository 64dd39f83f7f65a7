package leader

import (
	"testing"
	"time"
)

func TestTheStepsOfANodeThatLosesItsLeader(t *testing.T) {
	now := time.Unix(1000, 0)
	e := NewElection("a", Term{})
	expect := func(inDoubt uint64, want Action, pause time.Duration) {
		t.Helper()
		if got := e.Next(inDoubt, now); got.Action != want || got.Pause != pause {
			t.Fatalf("the step is %+v, want %v after %v", got, want, pause)
		}
	}
	expect(0, TakeOver, 0)
	e.Observe(Term{5, now.Add(-MinTenure / 4), "b"}, now)
	expect(0, Forward, 0)
	e.Suspect(4)
	expect(0, Forward, 0)
	e.Suspect(5)
	expect(0, Wait, MinTenure*3/4)
	expect(5, Wait, MinTenure*3/4)
	now = now.Add(MinTenure)
	expect(0, TakeOver, 0)
	expect(5, Fence, 0)

	e.Observe(Term{9, now, "a"}, now)
	e.Observe(Term{5, now, "b"}, now)
	expect(5, Search, 0)
	expect(0, Lead, 0)
	e.Suspect(9)
	expect(0, Wait, MinTenure)

	e.Observe(Term{12, now.Add(time.Hour), "c"}, now)
	expect(5, Search, 0)
	expect(0, Forward, 0)
	expect(12, Wait, MinTenure)
}

func TestWhatATermAdmits(t *testing.T) {
	ours, theirs := Term{Epoch: 7, Node: "a"}, Term{Epoch: 7, Node: "b"}
	for _, c := range []struct {
		term               Term
		action             Action
		epoch              uint64
		admitted, takeOver bool
	}{
		{theirs, Race, 0, true, false},
		{ours, Lead, 3, true, false},
		{theirs, Lead, 7, false, false},
		{ours, Relay, 7, true, false},
		{ours, Relay, 3, false, false},
		{theirs, Relay, 7, false, false},
		{theirs, TakeOver, 7, true, true},
		{theirs, TakeOver, 3, false, false},
		{ours, TakeOver, 3, true, false},
		{ours, TakeOver, 7, true, true},
		{theirs, Fence, 7, true, true},
		{Term{}, TakeOver, 0, true, true},
	} {
		admitted, takeOver := c.term.Admit("a", Step{Action: c.action, Term: Term{Epoch: c.epoch}})
		if admitted != c.admitted || takeOver != c.takeOver {
			t.Errorf("%+v gives %v, %v", c, admitted, takeOver)
		}
	}
}
