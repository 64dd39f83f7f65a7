package lock

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Table has the locks of one epoch. It is not safe for concurrent use.
type Table struct {
	// holders has the owners that hold or await something.
	holders map[Owner]*holder
	holds   map[Resource][]*hold
	// queue has those that wait, in order of arrival.
	queue []*holder
	wake  func(Owner)
}

type holder struct {
	Owner
	holds map[holdKey]*hold
	// request is nil unless it waits.
	request *Request
}

// NewTable returns an empty table, which calls wake whenever an owner stops waiting.
func NewTable(wake func(Owner)) *Table {
	return &Table{holders: map[Owner]*holder{}, holds: map[Resource][]*hold{}, wake: wake}
}

// Knows reports whether an owner holds or awaits anything.
func (t *Table) Knows(owner Owner) bool { return t.holders[owner] != nil }

// IsWaiting reports whether an owner's request has yet to be granted.
func (t *Table) IsWaiting(owner Owner) bool { return t.Knows(owner) && t.holders[owner].request != nil }

// Owners lists those that it knows.
func (t *Table) Owners() []Owner { return slices.Collect(maps.Keys(t.holders)) }

// Acquire takes the request of an owner that is not waiting. With Deadlocked come the PIDs of the cycle, from the owner's own.
func (t *Table) Acquire(owner Owner, request Request) (_ Status, cycle []int32) {
	h := t.holders[owner]
	if h == nil {
		h = &holder{Owner: owner, holds: map[holdKey]*hold{}}
		t.holders[owner] = h
	}
	defer t.tidy(h)
	h.request = &request
	if !t.isBlocked(h) {
		t.grant(h)
		return Granted, nil
	} else if request.NoWait {
		h.request = nil
		return Refused, nil
	}
	cycle = t.path(h, h, onlyHard, map[*holder]bool{})
	if cycle != nil {
		h.request = nil
		return Deadlocked, cycle
	}
	t.queue = append(t.queue, h)
	t.advance() // its edges may have put soft ones on a cycle
	if h.request == nil {
		return Granted, nil
	}
	return Waiting, nil
}

// Release gives up the locks of some kinds that an owner's transaction has asked for from a serial on.
// With AnyKind it also withdraws a request that waits.
func (t *Table) Release(owner Owner, since int, kinds Kind) {
	h := t.holders[owner]
	if h == nil {
		return
	}
	if kinds == AnyKind {
		t.dequeue(h)
	}
	for _, held := range h.holds {
		if held.Kind&kinds != 0 && !held.session {
			held.release(since)
			t.prune(held)
		}
	}
	t.tidy(h)
	t.advance()
}

// Unlock gives up locks that outlast transactions, and withdraws a request that waits. Each must be as it was requested.
func (t *Table) Unlock(owner Owner, locks []Lock) {
	h := t.holders[owner]
	if h == nil {
		return
	}
	t.dequeue(h)
	for _, l := range locks {
		if held := h.holds[keyOf(l)]; held != nil {
			held.spans.Delete(heldSpan{Span: l.Set[0]})
			t.prune(held)
		}
	}
	t.tidy(h)
	t.advance()
}

// Evict forgets an owner.
func (t *Table) Evict(owner Owner) {
	h := t.holders[owner]
	if h == nil {
		return
	}
	t.dequeue(h)
	for _, held := range h.holds {
		held.whole, held.spans = 0, nil
		t.prune(held)
	}
	t.tidy(h)
	t.advance()
}

// Extend has those that hold some of a resource also hold what that has become, as rows do when they are compacted.
// successors returns nil if a set has none.
func (t *Table) Extend(resource Resource, successors func(Set) Set) {
	for _, held := range t.holds[resource] {
		bySerial := map[int]Set{}
		held.each(func(s heldSpan) { bySerial[s.serial] = append(bySerial[s.serial], s.Span) })
		for _, serial := range slices.Sorted(maps.Keys(bySerial)) {
			if more := successors(bySerial[serial]); more != nil {
				held.add(more, serial)
			}
		}
	}
}

// Taken returns the spans of a resource that an owner could not have in a mode without waiting, in order. They may overlap.
func (t *Table) Taken(owner Owner, resource Resource, mode Mode) (spans []Span) {
	everything := Span{0, math.MaxUint64}
	for _, held := range t.holds[resource] {
		if held.owner.Owner == owner || !mode.Conflicts(held.mode) {
			continue
		} else if held.whole != 0 {
			spans = append(spans, everything)
		}
		held.each(func(s heldSpan) { spans = append(spans, s.Span) })
	}
	for _, h := range t.queue {
		for _, l := range h.request.Locks {
			if l.Resource != resource || !mode.Conflicts(l.Mode) {
				continue
			} else if l.Set == nil {
				spans = append(spans, everything)
			}
			spans = append(spans, l.Set...)
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	return spans
}

// Entries describes every lock.
func (t *Table) Entries() (all []Entry) {
	for _, h := range t.holders {
		for _, held := range h.holds {
			all = held.entries(all)
		}
	}
	for _, h := range t.queue {
		var blockers []int32
		for other := range t.blockers(h, hardOrSoft) {
			blockers = append(blockers, other.PID)
		}
		slices.Sort(blockers)
		blockers = slices.Compact(blockers)
		for _, l := range h.request.Locks {
			if l.Kind != Advisory {
				l.Set = nil
			}
			all = append(all, Entry{h.Owner, l, blockers})
		}
	}
	return all
}

// advance grants whatever no longer has to wait.
func (t *Table) advance() {
	for i := 0; i < len(t.queue); i++ {
		if h := t.queue[i]; !t.isBlocked(h) {
			t.queue = slices.Delete(t.queue, i, i+1)
			t.grant(h)
			t.wake(h.Owner)
			i--
		}
	}
}

func (t *Table) grant(h *holder) {
	for _, l := range h.request.Locks {
		held := h.holds[keyOf(l)]
		if held == nil {
			held = &hold{holdKey: keyOf(l), owner: h}
			h.holds[held.holdKey], t.holds[l.Resource] = held, append(t.holds[l.Resource], held)
		}
		held.add(l.Set, h.request.Serial)
	}
	h.request = nil
}

func (t *Table) dequeue(h *holder) {
	if h.request != nil {
		h.request, t.queue = nil, slices.DeleteFunc(t.queue, func(other *holder) bool { return other == h })
		t.wake(h.Owner)
	}
}

// prune drops a hold that has nothing left, and tidy a holder.
func (t *Table) prune(held *hold) {
	if !held.isEmpty() {
		return
	}
	delete(held.owner.holds, held.holdKey)
	t.holds[held.Resource] = slices.DeleteFunc(t.holds[held.Resource], func(other *hold) bool { return other == held })
	if len(t.holds[held.Resource]) == 0 {
		delete(t.holds, held.Resource)
	}
}

func (t *Table) tidy(h *holder) {
	if len(h.holds) == 0 && h.request == nil {
		delete(t.holders, h.Owner)
	}
}
