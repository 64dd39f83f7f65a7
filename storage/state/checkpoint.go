package state

import (
	"slices"
	"time"

	iradix "github.com/hashicorp/go-immutable-radix/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/leader"
)

// restore makes s the state of another store, whose record numbers mean nothing here.
func (s *Snapshot) restore(contents *Checkpoint) error {
	restored, err := contents.Load()
	if err != nil {
		return err
	}
	s.nextID, s.Format, s.defaults, s.Inherited = restored.nextID, restored.Format, restored.defaults, restored.Generation()
	s.workloads = restored.workloads
	s.entries, s.index, s.paged, s.Footprint = iradix.New[*Entry](), iradix.New[catalog.ID](), &pagedEntries{}, Footprint{}
	s.subscriptions = restored.subscriptions
	adopt := func(e Entry) {
		e.stamps = stamps{Defined: s.Number}
		s.addUnlisted(&e)
	}
	for e := range restored.unpaged() {
		adopt(*e)
	}
	for _, paged := range restored.unchangedSlots() {
		adopt(*restored.paged.decode(paged))
	}
	return nil
}

// Checkpoint is the stored form of a snapshot. An entry comes after its parent, and a partition after its table.
type Checkpoint struct {
	Number    uint64            `json:"number"`
	Time      time.Time         `json:"time"`
	Format    int               `json:"format,omitempty"` // absent in format 1
	Term      leader.Term       `json:"leader,omitzero"`
	NextID    catalog.ID        `json:"next_id"`
	Entries   []storedEntry     `json:"entries"`
	Pages     []*page           `json:"pages,omitempty"`
	Defaults  []catalog.Default `json:"defaults,omitempty"`
	Horizon   uint64            `json:"horizon,omitempty"`
	Arrivals  []arrival         `json:"arrivals,omitempty"`
	Inherited uint64            `json:"inherited,omitempty"`

	WorkloadGroups map[string]groupOptions `json:"workload_groups,omitempty"`
	Subscriptions  []*catalog.Subscription `json:"subscriptions,omitempty"`
}

type storedEntry struct {
	Definition *Definition `json:"definition"`
	stamps
	Counter     *Counter        `json:"counter,omitempty"`
	Segments    []StoredSegment `json:"segments,omitempty"`
	Open        []int64         `json:"open,omitempty"`
	Summary     block.Summary   `json:"summary,omitempty"`
	NextSegment int64           `json:"next_segment,omitempty"`
	NextBlock   int64           `json:"next_block,omitempty"`
}

// Checkpoint returns the stored form of s.
func (s *Snapshot) Checkpoint() *Checkpoint {
	c := &Checkpoint{Number: s.Number, Time: s.Time, Term: s.Term, NextID: s.nextID, Defaults: s.LiveDefaults()}
	c.Horizon, c.Arrivals, c.Inherited = s.Horizon, s.arrivals.oldestFirst(), s.Inherited
	c.WorkloadGroups = s.workloads.stored
	c.Subscriptions = s.Subscriptions()
	if s.Format > envelope.OldestFormat {
		c.Format = s.Format
	}
	s.writeEntries(c)
	slices.SortStableFunc(c.Entries, func(a, b storedEntry) int { return s.loadRank(a.Definition) - s.loadRank(b.Definition) })
	return c
}

// loadOrder puts each kind after those that an entry of it cannot be decoded without. The rest have 0.
var loadOrder = map[Kind]int{KindRole: -3, KindDatabase: -2, KindSchema: -1}

// loadRank is loadOrder, and for a partition its depth.
func (s *Snapshot) loadRank(d *Definition) int {
	if d.PartitionOf != 0 {
		return 1 + s.loadRank(s.Get(d.PartitionOf).Definition)
	}
	return loadOrder[d.Kind]
}

func (s *Snapshot) stored(e *Entry) storedEntry {
	stored := storedEntry{Definition: e.Definition, stamps: e.stamps, Counter: e.Counter}
	if r := e.Rows; r != nil {
		stored.Summary, stored.NextSegment, stored.NextBlock = s.storedSummary(r.WholeSummary()), r.nextSegment, r.nextBlock
		stored.Open = valuesOf(r.open)
		for _, h := range r.All() {
			stored.Segments = append(stored.Segments, h.Whole())
		}
	}
	return stored
}

// Load returns the snapshot that c is the stored form of.
func (c *Checkpoint) Load() (_ *Snapshot, err error) {
	defer blameObject(commitlog.CheckpointName(c.Number), &err)
	s := Empty()
	s.Number, s.Time, s.Term, s.nextID = c.Number, c.Time, c.Term, c.NextID
	s.Format, s.defaults = max(s.Format, c.Format), newDefaults(c.Defaults)
	if s.workloads, err = newWorkloads(c.WorkloadGroups); err != nil {
		return nil, envelope.Damaged(commitlog.CheckpointName(c.Number), "A workload group is invalid: %s.", err)
	}
	s.lineage = lineage{Horizon: c.Horizon, arrivals: listOf(c.Arrivals), Changed: c.Number, Inherited: c.Inherited}
	s.subscriptions = newSubscriptions(c.Subscriptions)
	partitions := map[catalog.ID][]catalog.ID{}
	for _, stored := range c.Entries {
		e, err := s.loadEntry(stored)
		if sqlerr.Is(err, sqlerr.FeatureNotSupported) {
			return nil, err
		} else if err != nil {
			return nil, envelope.Damaged(commitlog.CheckpointName(c.Number), "Its contents are inconsistent: %s.", err)
		}
		s.addUnlisted(e)
		if e.Partition != nil {
			partitions[e.PartitionOf] = append(partitions[e.PartitionOf], e.ID)
		}
	}
	for id := range partitions {
		if s.Get(id).Partition == nil {
			s.listAll(id, partitions)
		}
	}
	s.addPages(c.Pages)
	s.journal = journal{after: c.Number}
	return s, nil
}

func (s *Snapshot) loadEntry(stored storedEntry) (*Entry, error) {
	e, err := s.newEntry(stored.Definition)
	if err != nil {
		return nil, err
	}
	e.stamps, e.Counter = stored.stamps, stored.Counter
	if e.Rows != nil {
		e.Rows = stored.rows()
	}
	return e, nil
}

func (e *storedEntry) rows() *Rows {
	r, open := Rows{nextSegment: e.NextSegment, nextBlock: e.NextBlock}.emptied(), map[int64]bool{}
	for _, number := range e.Open {
		open[number] = true
	}
	for _, segment := range e.Segments {
		r.set(newSegment(segment, nil))
		if open[segment.Segment] {
			r.open, _, _ = r.open.Insert(tabletKey(segment.Tablets[0]), segment.Segment)
		}
	}
	r.summary = e.Summary.Sparse()
	return r.finished()
}
