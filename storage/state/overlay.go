package state

import (
	"maps"
	"slices"
	"sync"

	"github.com/shoaldb/shoal/sql/catalog"
)

// maxJournal is about how many edits a snapshot remembers. Advance cannot cross more.
const maxJournal = 2048

// journal lists the entries whose rows or counters the latest records have changed.
type journal struct {
	// It is complete for the records after this one, none of which has changed anything else.
	after  uint64
	edits  *list[journalEdit]
	length int
}

type journalEdit struct {
	record uint64
	id     catalog.ID
}

func (j *journal) note(record uint64, id catalog.ID) {
	if j.edits != nil && j.edits.value.id == id {
		j.edits, j.length = j.edits.earlier, j.length-1
	}
	j.edits, j.length = j.edits.with(journalEdit{record, id}), j.length+1
	if j.length == 2*maxJournal {
		all := j.edits.oldestFirst()
		*j = journal{after: max(j.after, all[maxJournal-1].record), edits: listOf(all[maxJournal:]), length: maxJournal}
	}
}

// Defined returns a record since which no definition has changed.
func (s *Snapshot) Defined() uint64 { return s.journal.after }

// HasEntriesOf reports whether s is other, or an overlay of it that has changed nothing.
func (s *Snapshot) HasEntriesOf(other *Snapshot) bool {
	return s.entries == other.entries && s.index == other.index && s.paged == other.paged
}

// onlyEdits reports whether the journal's edits are all that c does to the catalog.
func (c Change) onlyEdits() bool {
	return c.Append != nil || c.Delete != nil || c.Compact != nil || c.Claim != nil || c.Advance != nil || c.ReserveBelow != 0 || c.Horizon != 0 ||
		c.Subscribe != nil
}

// Overlay returns a working snapshot: a draft of s, with entries that the log does not have,
// to which one transaction applies its changes.
func (s *Snapshot) Overlay(entries []*Entry) *Snapshot {
	working := s.Draft()
	working.base = s
	for _, e := range entries {
		working.addUnlisted(e)
	}
	return working
}

// Advance moves a working snapshot onto a later base, in a time that depends only on what others have committed.
// It returns nil if they may have conflicted with the transaction, or renumbered what it refers to; then Rebase must.
//
// Entries that only others have changed are taken as they are. A table that the transaction has only appended to
// gets their rows, and its own are put after those when somebody reads the table.
func (s *Snapshot) Advance(base *Snapshot) *Snapshot {
	if s.base == nil || base.journal.after > s.base.Number || s.subscriptions != s.base.subscriptions {
		return nil
	}
	next := base.Overlay(nil)
	next.entries, next.index, next.paged, next.defaults = s.entries, s.index, s.paged, s.defaults
	next.workloads = s.workloads
	next.Footprint, next.deferring = s.Footprint, s.deferring
	for edits := base.journal.edits; edits != nil && edits.value.record > s.base.Number; edits = edits.earlier {
		id := edits.value.id
		was, ours, theirs := s.base.Get(id), s.Get(id), base.Get(id)
		switch {
		case next.Get(id) != ours: // done already
		// Whatever the transaction has done to a partition's rows, it has done to its table's too.
		case ours == was, ours != nil && ours.Partition != nil && ours.Definition == was.Definition:
			next.put(theirs)
		case ours != nil && ours.appended != nil:
			next.put(deferring(theirs, ours.appended, ours.Rows.InlineBytes-was.Rows.InlineBytes))
			if !slices.Contains(next.deferring, id) {
				next.deferring = append(slices.Clip(next.deferring), id)
			}
		default:
			return nil
		}
	}
	return next
}

// deferring returns a committed table with appends that have yet to be numbered, and that have so many bytes of inline rows.
func deferring(committed *Entry, appended *list[*Addition], inline int64) *Entry {
	rows := &Rows{Footprint: committed.Rows.withInline(inline), summary: committed.Rows.summary}
	rows.deferred = sync.OnceValues(func() (*Rows, Locations) {
		table, locations := *committed, Locations{}
		for _, added := range appended.oldestFirst() {
			table.Rows = table.Rows.with(added.numbered(&table, locations).StoredSegment)
		}
		return table.Rows, locations
	})
	rows.Contents = func() *catalog.Contents { return rows.resolved().Contents() }
	e := *committed
	e.Rows, e.appended = rows, appended
	return &e
}

// resolved returns r with its deferred appends in place.
func (r *Rows) resolved() *Rows {
	if r.deferred != nil {
		r, _ = r.deferred()
	}
	return r
}

// Locate brings up to date where the transaction's appends to the table are.
func (r *Rows) Locate(locations Locations) {
	if r.deferred != nil {
		_, found := r.deferred()
		maps.Copy(locations, found)
	}
}

// applyOwn is Apply for a working snapshot.
func (s *Snapshot) applyOwn(c Change, locations Locations) (Change, error) {
	if c.Append == nil {
		s.resolveFor(c, locations)
		return s.apply(c, locations)
	}
	table, err := s.Table(c.Append.Table)
	if err != nil {
		return c, err
	}
	committed, appended := s.base.Get(table.ID), table.appended.with(c.Append)
	if table.Rows.deferred != nil {
		if _, err := s.partitionsOf(table, c.Append.Tablets); err != nil {
			return c, err
		}
		s.put(deferring(committed, appended, table.Rows.InlineBytes-committed.Rows.InlineBytes+int64(len(c.Append.Inline))))
		return c, nil
	}
	c, err = s.apply(c, locations)
	if err == nil && (table == committed || table.appended != nil) {
		s.edit(table.ID, func(e *Entry) { e.appended = appended })
	}
	return c, err
}

// resolveFor numbers the deferred appends of the tables that a change may touch.
func (s *Snapshot) resolveFor(c Change, locations Locations) {
	var left []catalog.ID
	for _, id := range s.deferring {
		if c.onlyEdits() && c.Subject() != id {
			left = append(left, id)
			continue
		}
		e := *s.Get(id)
		e.Rows.Locate(locations)
		e.Rows = e.Rows.resolved()
		s.put(&e)
	}
	s.deferring = left
}
