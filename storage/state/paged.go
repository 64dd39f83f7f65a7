package state

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/catalog"
)

// pagedEntries is the lower tier of a snapshot: the pages of the checkpoint that it descends from, still compressed.
// An id in the snapshot's own tree hides the same one here. It never changes, but for what it remembers having decoded.
type pagedEntries struct {
	// slots are in the order of the pages.
	slots []slot
	byID  []*slot
	byKey []slotKey
	// schemas has just those, as they were at the checkpoint.
	schemas *Snapshot
	// last spares a walk from decompressing a page again for each entry.
	last atomic.Pointer[openPage]
	// reusable has the pages of the last checkpoint that was loaded, or made of any snapshot above this tier.
	reusable atomic.Pointer[[]madePage]
}

// slot is the place of one entry.
type slot struct {
	*pageMember
	page *page
	line int
	// entry is set once, since transactions tell by an entry's address whether it has changed.
	entry atomic.Pointer[Entry]
}

type slotKey struct {
	key string
	id  catalog.ID
}

type openPage struct {
	page  *page
	lines [][]byte
}

// addPages gives a snapshot that is being loaded its lower tier.
func (s *Snapshot) addPages(pages []*page) {
	const bytesPerSlot = 200
	p, count := &pagedEntries{schemas: Empty()}, 0
	for e := range s.unpaged() {
		if e.Kind == KindSchema {
			p.schemas.put(e)
		}
	}
	var loaded []madePage
	for _, each := range pages {
		loaded = append(loaded, madePage{each, make([]*Entry, len(each.Members))})
		count += len(each.Members)
		s.Resident += int64(len(each.Entries) + bytesPerSlot*len(each.Members))
	}
	p.slots, p.byID, p.byKey = make([]slot, 0, count), make([]*slot, 0, count), make([]slotKey, 0, count)
	for _, each := range pages {
		for line := range each.Members {
			m := &each.Members[line]
			p.slots = append(p.slots, slot{pageMember: m, page: each, line: line})
			p.byID = append(p.byID, &p.slots[len(p.slots)-1])
			p.byKey = append(p.byKey, slotKey{string(key(m.Parent, byName+m.Name)), m.ID})
			for _, needed := range m.Needs {
				p.byKey = append(p.byKey, slotKey{string(dependencyKey(needed, m.ID)), m.ID})
			}
		}
	}
	slices.SortFunc(p.byID, func(a, b *slot) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(p.byKey, func(a, b slotKey) int { return strings.Compare(a.key, b.key) })
	p.reusable.Store(&loaded)
	s.paged = p
}

// slotOf returns nil if no page has the id.
func (p *pagedEntries) slotOf(id catalog.ID) *slot {
	at, found := slices.BinarySearchFunc(p.byID, id, func(s *slot, id catalog.ID) int { return cmp.Compare(s.ID, id) })
	if !found {
		return nil
	}
	return p.byID[at]
}

// keysFrom returns the keys in order, from the first that is not below one.
func (p *pagedEntries) keysFrom(least []byte) []slotKey {
	at, _ := slices.BinarySearchFunc(p.byKey, string(least), func(k slotKey, least string) int { return strings.Compare(k.key, least) })
	return p.byKey[at:]
}

// get returns nil if no page has the id.
func (p *pagedEntries) get(id catalog.ID) *Entry {
	s := p.slotOf(id)
	if s == nil {
		return nil
	}
	if s.entry.Load() == nil {
		s.entry.CompareAndSwap(nil, p.decode(s))
	}
	return s.entry.Load()
}

// decode returns a copy of an entry that is not kept, so a walk of the store does not fill memory.
func (p *pagedEntries) decode(s *slot) *Entry {
	stored, err := decodeLine(p.lineOf(s))
	mustDecode(err)
	e, err := p.schemas.loadEntry(stored)
	mustDecode(err)
	return e
}

func (p *pagedEntries) lineOf(s *slot) []byte {
	open := p.last.Load()
	if open == nil || open.page != s.page {
		lines, err := s.page.lines()
		mustDecode(err)
		open = &openPage{s.page, lines}
		p.last.Store(open)
	}
	return open.lines[s.line]
}

// hides reports whether the entry of a slot has been changed or removed.
func (s *Snapshot) hides(paged *slot) bool {
	_, found := s.entries.Get(key(paged.ID, ""))
	return found
}

// unchangedSlots returns those that are as the checkpoint had them, in the order of their pages.
func (s *Snapshot) unchangedSlots() (unchanged []*slot) {
	for i := range s.paged.slots {
		if each := &s.paged.slots[i]; !s.hides(each) {
			unchanged = append(unchanged, each)
		}
	}
	return unchanged
}
