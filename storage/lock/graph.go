package lock

import (
	"iter"
	"slices"
)

// edges chooses among those of the waits-for graph.
type edges bool

const onlyHard, hardOrSoft edges = false, true

// blockers yields those that a holder's request waits for, some of them more than once. The graph is never stored.
func (t *Table) blockers(h *holder, which edges) iter.Seq[*holder] {
	return func(yield func(*holder) bool) {
		if h.request == nil {
			return
		}
		for _, l := range h.request.Locks {
			for _, held := range t.holds[l.Resource] {
				soft := l.Approximate || held.approximate || l.Kind == Turn
				if held.owner != h && (!soft || which == hardOrSoft) && l.Mode.Conflicts(held.mode) && held.overlaps(l.Set) && !yield(held.owner) {
					return
				}
			}
			if which == hardOrSoft && !t.yieldEarlier(h, l, yield) {
				return
			}
		}
	}
}

// yieldEarlier yields those that come before a holder for a lock without having it: who has the Turn, and who is ahead in the queue.
func (t *Table) yieldEarlier(h *holder, l Lock, yield func(*holder) bool) bool {
	if l.Kind&(Rows|Keys) != 0 && !h.request.NoWait {
		for _, turn := range t.holds[Resource{Kind: Turn, Object: l.Object}] {
			if turn.owner != h && !yield(turn.owner) {
				return false
			}
		}
	}
	for _, other := range t.queue {
		if other == h {
			break
		} else if slices.ContainsFunc(other.request.Locks, l.conflictsWith) && !yield(other) {
			return false
		}
	}
	return true
}

// isBlocked reports whether a holder's request has a hard edge, or a soft one that is on no cycle.
func (t *Table) isBlocked(h *holder) bool {
	for range t.blockers(h, onlyHard) {
		return true
	}
	for other := range t.blockers(h, hardOrSoft) {
		if t.path(other, h, hardOrSoft, map[*holder]bool{}) == nil {
			return true
		}
	}
	return false
}

// path returns the PIDs along some way from one holder to another, less the last, or nil if there is none.
func (t *Table) path(from, to *holder, which edges, visited map[*holder]bool) []int32 {
	visited[from] = true
	for next := range t.blockers(from, which) {
		if next == to {
			return []int32{from.PID}
		} else if visited[next] {
			continue
		}
		if rest := t.path(next, to, which, visited); rest != nil {
			return append([]int32{from.PID}, rest...)
		}
	}
	return nil
}
