package lock

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func owner(pid int32) Owner { return Owner{ID: uint64(pid), PID: pid} }

func onRows(mode Mode, spans ...Span) Lock {
	return Lock{Resource: Resource{Kind: Rows, Object: 1}, Mode: mode, Set: spans}
}

// play is a table whose requests are checked as they are made.
type play struct {
	*Table
	t      *testing.T
	serial int
	woken  []int32
}

func newPlay(t *testing.T) *play {
	p := &play{t: t}
	p.Table = NewTable(func(o Owner) { p.woken = append(p.woken, o.PID) })
	return p
}

func (p *play) ask(pid int32, l Lock, want Status) (cycle []int32) {
	p.t.Helper()
	p.serial++
	got, cycle := p.Acquire(owner(pid), Request{Locks: []Lock{l}, Serial: p.serial, NoWait: want == Refused})
	if got != want {
		p.t.Fatalf("%d asked for %+v, and got %d, not %d", pid, l, got, want)
	}
	return cycle
}

func (p *play) expectWoken(want ...int32) {
	p.t.Helper()
	if !slices.Equal(p.woken, want) {
		p.t.Fatalf("%v were woken, not %v", p.woken, want)
	}
	p.woken = nil
}

func TestOnlyACycleOfHoldersIsADeadlock(t *testing.T) {
	p := newPlay(t)
	p.ask(1, onRows(Share, Span{1, 1}), Granted)
	p.ask(2, onRows(Exclusive, Span{1, 1}), Waiting)
	p.ask(3, onRows(Exclusive, Span{3, 3}), Granted)
	p.ask(3, onRows(Share, Span{1, 1}), Waiting)
	p.ask(1, onRows(Share, Span{3, 3}), Waiting)
	p.expectWoken(3) // it has passed 2, which waits for it by way of 1
	if cycle := p.ask(3, onRows(Exclusive, Span{0, 9}), Deadlocked); !slices.Equal(cycle, []int32{3, 1}) {
		t.Errorf("the cycle is %v", cycle)
	}
	p.Evict(owner(3))
	p.expectWoken(1)
	p.Release(owner(1), 1, AnyKind)
	p.expectWoken(2)
}

func TestATurnHoldsBackAllButThoseThatItWaitsFor(t *testing.T) {
	p := newPlay(t)
	p.ask(1, onRows(Exclusive, Span{1, 1}), Granted)
	p.ask(2, Lock{Resource: Resource{Kind: Turn, Object: 1}, Mode: Exclusive}, Granted)
	p.ask(1, onRows(Exclusive, Span{2, 2}), Waiting)
	p.ask(3, onRows(Exclusive, Span{100, 100}), Waiting)
	p.ask(2, onRows(Exclusive, Span{1, 50}), Waiting)
	p.expectWoken(1)
	p.Release(owner(2), 1, Turn)
	p.expectWoken(3)
}

func TestApproximateLocksWaitButNeverDeadlock(t *testing.T) {
	p, all := newPlay(t), onRows(Exclusive)
	all.Approximate = true
	p.ask(1, onRows(Exclusive, Span{1, 1}), Granted)
	p.ask(2, onRows(Exclusive, Span{2, 2}), Granted)
	p.ask(1, all, Waiting)
	p.ask(2, all, Granted)
	p.ask(3, onRows(Exclusive, Span{3, 3}), Waiting)
	p.Release(owner(2), 1, AnyKind)
	p.expectWoken(1)
}

func TestLocksFollowTheirRows(t *testing.T) {
	p := newPlay(t)
	p.ask(1, onRows(Exclusive, Span{1, 1}), Granted)
	p.ask(1, onRows(Exclusive, Span{2, 2}), Granted)
	p.Extend(Resource{Kind: Rows, Object: 1}, func(s Set) Set { return One(s[0].First + 100) })
	p.ask(2, onRows(Share, Span{102, 102}), Refused)
	p.Release(owner(1), 2, AnyKind)
	p.ask(2, onRows(Share, Span{102, 102}), Granted)
	p.ask(2, onRows(Share, Span{101, 101}), Refused)
}

// Owners ask and roll back at random. What they were granted must never conflict, and somebody must always be able to go on.
func TestRandomHistories(t *testing.T) {
	const owners = 5
	for seed := range uint64(100) {
		luck, table := rand.New(rand.NewPCG(seed, 0)), NewTable(func(Owner) {})
		var asked [owners][]Request
		granted := func(pid int32) []Request {
			if table.IsWaiting(owner(pid)) {
				return asked[pid][:len(asked[pid])-1]
			}
			return asked[pid]
		}
		taken := func(by int32, l Lock) (is bool) {
			for pid := range int32(owners) {
				is = is || pid != by && slices.ContainsFunc(granted(pid), func(r Request) bool { return r.Locks[0].conflictsWith(l) })
			}
			return is
		}
		for serial := 1; serial < 300; serial++ {
			pid, first := luck.Int32N(owners), luck.Uint64N(30)
			request := Request{Locks: []Lock{onRows(Mode(1+luck.IntN(8)), Span{first, first + luck.Uint64N(4)}, Span{first + 6, first + 7})}, Serial: serial}
			if len(asked[pid]) > 0 && luck.IntN(4) == 0 {
				from := luck.IntN(len(asked[pid]))
				table.Release(owner(pid), asked[pid][from].Serial, AnyKind)
				asked[pid] = asked[pid][:from]
			} else if !table.IsWaiting(owner(pid)) {
				if status, _ := table.Acquire(owner(pid), request); status != Deadlocked {
					asked[pid] = append(asked[pid], request)
				}
			}
			for pid := range int32(owners) {
				if slices.ContainsFunc(granted(pid), func(r Request) bool { return taken(pid, r.Locks[0]) }) || table.Knows(owner(pid)) != (len(asked[pid]) > 0) {
					t.Fatalf("seed %d, step %d: %d has %v, and the table %v", seed, serial, pid, asked[pid], table.Entries())
				}
			}
		}
		for len(table.Owners()) > 0 {
			running := slices.DeleteFunc(table.Owners(), table.IsWaiting)
			if len(running) == 0 {
				t.Fatalf("seed %d: all wait: %v", seed, table.Entries())
			}
			table.Release(running[0], 1, AnyKind)
		}
		if len(table.holds) > 0 {
			t.Fatalf("seed %d: holds are left over", seed)
		}
	}
}

func TestABuilderFillsTheNarrowestGaps(t *testing.T) {
	var b Builder
	for i := range uint64(MaxSpans) {
		b.Add(Span{100 * i, 100 * i})
		b.Add(Span{100*i + 3, 100*i + 3})
	}
	if set, exact := b.Set(); exact || len(set) != MaxSpans || set[7] != (Span{700, 703}) {
		t.Errorf("it has %d spans, of which one is %v", len(set), set[7])
	}
}
