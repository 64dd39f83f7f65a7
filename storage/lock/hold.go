package lock

import "github.com/google/btree"

// hold is all that one owner has of a resource in one way.
type hold struct {
	holdKey
	owner *holder
	// whole is the serial of the request that took all of the resource, or 0.
	whole int
	// spans do not overlap. It is nil until there is one.
	spans *btree.BTreeG[heldSpan]
	// The serials of the spans lie between these.
	earliest, latest int
}

// holdKey is a Lock without its Set.
type holdKey struct {
	Resource
	mode                 Mode
	approximate, session bool
}

func keyOf(l Lock) holdKey { return holdKey{l.Resource, l.Mode, l.Approximate, l.Session} }

// heldSpan has the serial of the request that first took it.
type heldSpan struct {
	Span
	serial int
}

func startingAt(first uint64) heldSpan { return heldSpan{Span: Span{First: first}} }

func (h *hold) isEmpty() bool { return h.whole == 0 && (h.spans == nil || h.spans.Len() == 0) }

func (h *hold) each(visit func(heldSpan)) {
	if h.spans != nil {
		h.spans.Ascend(func(s heldSpan) bool { visit(s); return true })
	}
}

// within visits the spans that meet another, last first, for as long as visit returns true.
func (h *hold) within(span Span, visit func(heldSpan) bool) {
	h.spans.DescendLessOrEqual(startingAt(span.Last), func(s heldSpan) bool { return s.Last >= span.First && visit(s) })
}

// overlaps goes through whichever has fewer spans, since a large request may wait beside many small holds.
func (h *hold) overlaps(set Set) (found bool) {
	switch {
	case h.whole != 0 || set == nil:
		return true
	case h.spans.Len() < len(set):
		h.spans.Ascend(func(s heldSpan) bool { found = set.meets(s.Span); return !found })
	default:
		for i := 0; i < len(set) && !found; i++ {
			h.within(set[i], func(heldSpan) bool { found = true; return false })
		}
	}
	return found
}

// add takes those parts of a set that are not held already.
func (h *hold) add(set Set, serial int) {
	switch {
	case h.whole != 0 && h.whole <= serial:
		return
	case set == nil:
		h.whole = serial
		return
	case h.spans == nil:
		h.spans, h.earliest = btree.NewG(16, func(a, b heldSpan) bool { return a.First < b.First }), serial
	}
	h.latest = max(h.latest, serial)
	var gaps []Span
	for _, rest := range set {
		covered := false
		gaps = gaps[:0]
		h.within(rest, func(s heldSpan) bool {
			if s.Last < rest.Last {
				gaps = append(gaps, Span{s.Last + 1, rest.Last})
			}
			covered, rest.Last = s.First <= rest.First, s.First-1
			return !covered
		})
		if !covered {
			gaps = append(gaps, rest)
		}
		for _, gap := range gaps {
			h.spans.ReplaceOrInsert(heldSpan{gap, serial})
		}
	}
}

// release gives up what the requests from a serial on have taken.
func (h *hold) release(since int) {
	if h.whole >= since {
		h.whole = 0
	}
	if h.earliest >= since {
		h.spans = nil
	} else if h.latest >= since {
		var later []heldSpan
		h.each(func(s heldSpan) {
			if s.serial >= since {
				later = append(later, s)
			}
		})
		for _, s := range later {
			h.spans.Delete(s)
		}
		h.latest = since - 1
	}
}

// entries describes the hold, or each key of an advisory one.
func (h *hold) entries(all []Entry) []Entry {
	entry := Entry{Owner: h.owner.Owner, Lock: Lock{Resource: h.Resource, Mode: h.mode}}
	if h.Kind != Advisory {
		return append(all, entry)
	}
	// A key that both the session and its transaction hold is one lock.
	twin := h.owner.holds[holdKey{Resource: h.Resource, mode: h.mode, session: true}]
	h.each(func(s heldSpan) {
		entry.Set = Set{s.Span}
		if twin == nil || twin == h || !twin.overlaps(entry.Set) {
			all = append(all, entry)
		}
	})
	return all
}
