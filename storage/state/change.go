package state

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/leader"
)

// IDsPerReservation is how many ids a node takes from the log at a time.
const IDsPerReservation = 256

// Transaction is a transaction as the log has it.
type Transaction struct {
	// ID is set if the transaction was forwarded to the leader. Its own node can then find it without an answer.
	ID       string     `json:"id,omitempty"`
	Database catalog.ID `json:"database,omitempty"`
	User     string     `json:"user,omitempty"`
	Summary  string     `json:"summary"`
	Changes  []Change   `json:"changes"`
}

// Change is one step from a snapshot to the next. Exactly one field is set. The same code
// applies it to its transaction's working snapshot, validates it at commit, and replays it on every node.
type Change struct {
	// ReserveBelow gives the writer the ids that were still free, up to this one.
	ReserveBelow catalog.ID  `json:"reserve_below,omitempty"`
	Create       *Definition `json:"create,omitempty"`
	// Replace takes the place of the definition that has its id. That is also how partitions are attached and detached.
	Replace  *Definition  `json:"replace,omitempty"`
	Drop     []catalog.ID `json:"drop,omitempty"`
	Truncate catalog.ID   `json:"truncate,omitempty"`
	// Append adds a segment, or if it has the numbers of an inline one, adds rows to that.
	Append  *Addition   `json:"append,omitempty"`
	Delete  *Removal    `json:"delete,omitempty"`
	Compact *Compaction `json:"compact,omitempty"`
	// Advance moves a sequence, and Claim says which values of keys a transaction has used.
	Advance *Counter  `json:"advance,omitempty"`
	Claim   *KeyClaim `json:"claim,omitempty"`
	// Secure changes an owner or privileges.
	Secure *RightsChange `json:"secure,omitempty"`
	// Configure changes a setting's default.
	Configure *DefaultChange `json:"configure,omitempty"`
	// Workload changes a workload group.
	Workload *WorkloadChange `json:"workload_group,omitempty"`
	// Subscribe defines, advances or drops a subscription.
	Subscribe *SubscriptionChange `json:"subscribe,omitempty"`
	// Horizon gives up the snapshots before this one.
	Horizon uint64 `json:"horizon,omitempty"`
	// Format raises the store's format.
	Format int `json:"format,omitempty"`
	// Lead names the node that takes over as leader.
	Lead string `json:"lead,omitempty"`
	// Restore is the first change of a store that is a backup of another.
	Restore *Checkpoint `json:"restore,omitempty"`

	// The rest is for the rebase. It is not stored, and does not count as the one field. Encode must carry all of it.

	// Automatic marks a partition that a write creates.
	Automatic bool `json:"-"`
	// Inspected is set if a replacement is valid only for the rows that were there, as SET NOT NULL is.
	Inspected bool `json:"-"`
	// Moved has the tables whose rows the transaction had renumbered before a delete.
	Moved []catalog.ID `json:"-"`
	// From is the counter that Advance was worked out from, if it was.
	From *Counter `json:"-"`
}

// Addition is a segment that a write adds to a table.
type Addition struct {
	Table catalog.ID `json:"table"`
	StoredSegment
}

// numbered returns c with the numbers that it gets if it comes next after s. The log has
// them, so that the rules for choosing them can change without changing what old records mean.
func (c Change) numbered(s *Snapshot, locations Locations) (Change, error) {
	switch {
	case c.ReserveBelow != 0 && s.nextID > catalog.IDLimit-IDsPerReservation:
		return c, sqlerr.New(sqlerr.ProgramLimitExceeded, "the store has run out of object ids")
	case c.ReserveBelow != 0:
		c.ReserveBelow = s.nextID + IDsPerReservation
	case c.Append != nil:
		table, err := s.Table(c.Append.Table)
		if err != nil {
			return c, err
		}
		c.Append = c.Append.numbered(table, locations)
		s.fitFormat(&c.Append.Written)
	case c.Claim != nil:
		c.Claim = c.Claim.logged(s.Format)
	case c.Delete != nil:
		c.Delete = c.Delete.resolved(locations)
	case c.Compact != nil:
		table, err := s.Table(c.Compact.Table)
		if err != nil {
			return c, err
		}
		c.Compact = c.Compact.numbered(table)
		for i := range c.Compact.Into {
			s.fitFormat(&c.Compact.Into[i].Written)
		}
	}
	return c, nil
}

// numbered returns the addition as it comes next for its table, and notes where that is.
func (a *Addition) numbered(table *Entry, locations Locations) *Addition {
	numbered := *a
	numbered.Segment, numbered.FirstBlock = table.Rows.nextSegment, table.Rows.nextBlock
	locations[a] = Location{Segment: numbered.Segment}
	if open := table.Rows.openFor(&a.Written, table.RowsPerBlock); open != nil && !table.ManualCompaction && len(a.Deleted) == 0 {
		numbered.Segment, numbered.FirstBlock, locations[a] = open.Segment, open.FirstBlock, Location{open.Segment, open.Rows}
	}
	return &numbered
}

// Apply numbers a change and applies it. locations has its transaction's earlier appends.
func (s *Snapshot) Apply(c Change, locations Locations) (Change, error) {
	if s.base != nil {
		return s.applyOwn(c, locations)
	}
	return s.apply(c, locations)
}

func (s *Snapshot) apply(c Change, locations Locations) (Change, error) {
	c, err := c.numbered(s, locations)
	if err != nil {
		return c, err
	}
	return c, s.replay(c)
}

// replay changes a draft. After an error the draft is of no use.
func (s *Snapshot) replay(c Change) error {
	if c.Horizon != 0 {
		s.moveHorizon(c.Horizon)
		return nil
	}
	if c.Lead != "" {
		s.Term = leader.Term{Epoch: s.Number, Started: s.Time, Node: c.Lead}
		return nil
	}
	s.Changed = s.Number
	if !c.onlyEdits() {
		s.journal = journal{after: s.Number}
	}
	switch {
	case c.ReserveBelow != 0:
		s.nextID = c.ReserveBelow
		return nil
	case c.Create != nil:
		return s.define(c.Create)
	case c.Replace != nil && s.Get(c.Replace.ID) == nil:
		return ErrGone(c.Replace.ID)
	case c.Replace != nil:
		return s.define(c.Replace)
	case c.Drop != nil:
		return s.drop(c.Drop)
	case c.Truncate != 0:
		return s.truncate(c.Truncate)
	case c.Append != nil:
		return s.append(c.Append)
	case c.Delete != nil:
		return s.delete(c.Delete)
	case c.Advance != nil:
		return s.advance(c.Advance)
	case c.Claim != nil:
		return s.claim(c.Claim)
	case c.Secure != nil:
		return s.secure(c.Secure)
	case c.Configure != nil:
		return s.configure(c.Configure)
	case c.Workload != nil:
		return s.changeWorkload(c.Workload)
	case c.Subscribe != nil:
		return s.subscribe(c.Subscribe)
	case c.Format != 0:
		s.Format = max(s.Format, c.Format)
		return nil
	case c.Restore != nil:
		return s.restore(c.Restore)
	case c.Compact != nil:
		return s.compact(c.Compact)
	default:
		return sqlerr.Internal("a change is empty")
	}
}

// ErrGone is the error for an id that means nothing any more.
func ErrGone(id catalog.ID) error {
	return sqlerr.New(sqlerr.UndefinedObject, "the object with OID %d does not exist", id)
}

// Table returns a table or partition, or ErrGone.
func (s *Snapshot) Table(id catalog.ID) (*Entry, error) {
	if e := s.Get(id); e != nil && e.Rows != nil {
		return e, nil
	}
	return nil, ErrGone(id)
}

// write gives an entry that exists its next rows.
func (s *Snapshot) write(id catalog.ID, next *Rows) {
	s.edit(id, func(e *Entry) { e.Rows, e.Written = next, s.Number })
}

func (s *Snapshot) truncate(id catalog.ID) error {
	e, err := s.Table(id)
	if err != nil {
		return err
	}
	s.write(id, e.Rows.emptied().finished())
	for p := range e.Partitioning().All() {
		s.notePartitionWritten(p.ID)
	}
	if e.Partition != nil {
		s.emptyPartition(e)
	}
	return nil
}

func (s *Snapshot) append(added *Addition) error {
	table, err := s.Table(added.Table)
	if err != nil {
		return err
	}
	partitions, err := s.partitionsOf(table, added.Tablets)
	if err != nil {
		return err
	}
	for _, p := range partitions {
		s.notePartitionWritten(p.ID)
	}
	if !table.Rows.canTake(added.StoredSegment) {
		return sqlerr.Internal("segment %d reuses a number", added.Segment)
	}
	s.write(table.ID, table.Rows.with(added.StoredSegment))
	s.noteArrival(added.Path)
	if len(added.Deleted) > 0 { // it is being restored
		for _, path := range s.Get(table.ID).Rows.get(added.Segment).Described().DeleteFiles() {
			s.noteArrival(path)
		}
	}
	return nil
}

// partitionsOf returns the partition of each tablet, if the table has any. It fails if the table lacks one of the tablets.
func (s *Snapshot) partitionsOf(table *Entry, tablets []block.Tablet) (partitions []*Entry, _ error) {
	for _, t := range tablets {
		target := table
		if table.Strategy != "" {
			target = s.Get(t.Partition)
			partitions = append(partitions, target)
		}
		if target == nil || table.Partition != nil || target.Strategy != "" || s.Root(target).ID != table.ID || int(t.Bucket) >= target.Buckets {
			return nil, sqlerr.New(sqlerr.UndefinedObject, "%s has no bucket %d of partition %d", table.Label(), t.Bucket, t.Partition)
		}
	}
	return partitions, nil
}

func (s *Snapshot) define(d *Definition) error {
	if taken := s.Child(d.Parent, d.indexName()); taken != nil && taken.ID != d.ID {
		return ErrDuplicate(taken)
	}
	for _, read := range d.Needs() {
		if s.Get(read) == nil {
			return ErrGone(read)
		}
	}
	s.Definitions++
	for _, id := range s.NewlyKeyed(d) {
		s.edit(id, func(e *Entry) { e.Defined, e.shaped = s.Number, 0 })
	}
	old := s.Get(d.ID)
	if old != nil {
		d = d.WithRights(old.Rights)
	}
	d = s.withOwnerOfTable(d)
	e, err := s.newEntry(d)
	if err == nil && (old == nil || d.Kind == KindRole) {
		err = s.checkRoles(d)
	}
	if err != nil {
		return err
	}
	if old != nil {
		s.remove(old)
		e.Rows, e.stamps = old.Rows, old.stamps
		e.Defined = s.Number
		if d.OnlyComments(old.Definition) {
			e.shaped = old.shapedAt()
		}
		e.Counter, e.claims = old.Counter, old.claims
		if d.Strategy != "" {
			e.Partitioning().SetPartitions(old.Partitioning().Partitions)
		}
	}
	if e.Partition != nil {
		err = s.checkPartition(e)
		s.edit(d.PartitionOf, func(parent *Entry) { parent.Repartitioned = s.Number })
	} else if d.ColocateWith != "" {
		err = s.checkGroup(e)
	}
	if err != nil {
		return err
	}
	s.add(e)
	if old != nil {
		s.moveRows(old, e)
	}
	if old != nil && d.Kind == KindSchema && old.Name != d.Name {
		return s.renameChildren(d.ID)
	}
	return nil
}

// ErrDuplicate is the error for a name that an entry has already.
func ErrDuplicate(taken *Entry) error {
	switch taken.Kind {
	case KindDatabase:
		return sqlerr.New(sqlerr.DuplicateDatabase, `database "%s" already exists`, taken.Name)
	case KindRole:
		return sqlerr.New(sqlerr.DuplicateObject, `role "%s" already exists`, taken.Name)
	case KindExtension:
		return sqlerr.New(sqlerr.DuplicateObject, `extension "%s" already exists`, taken.Name)
	case kindRoutine:
		return sqlerr.New(sqlerr.DuplicateFunction, `function "%s" already exists with same argument types`, taken.Name)
	case KindSchema:
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, taken.Name)
	default:
		return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, taken.Name)
	}
}

// drop removes the entries together, since views may read each other in a circle.
func (s *Snapshot) drop(ids []catalog.ID) error {
	for _, id := range ids {
		e := s.Get(id)
		if e == nil {
			return ErrGone(id)
		}
		if e.Kind == KindRole {
			if err := s.checkUnused(e); err != nil {
				return err
			}
		} else if err := s.checkUnsubscribed(e); err != nil {
			return err
		}
		s.remove(e)
		if e.Partition != nil {
			s.emptyPartition(e)
		}
	}
	for _, id := range ids {
		// A 0.1.0 node does not know what a partition's defaults and checks use, and may have dropped that.
		left := slices.DeleteFunc(s.Dependents(id), func(e *Entry) bool {
			return e.Partition != nil && e.PartitionOf != id && e.Parent != id || e.OnlyRefersTo(id)
		})
		left = append(left, s.WithPoliciesUsing(id)...)
		if len(left) > 0 {
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "%s depends on what is being dropped", left[0].Label())
		}
	}
	return nil
}

// Subject returns the id of the object that a change acts on. For a drop, which has several, it is 0.
func (c Change) Subject() catalog.ID {
	switch {
	case c.Create != nil:
		return c.Create.ID
	case c.Replace != nil:
		return c.Replace.ID
	case c.Secure != nil:
		return c.Secure.ID
	case c.Append != nil:
		return c.Append.Table
	case c.Delete != nil:
		return c.Delete.Table
	case c.Advance != nil:
		return c.Advance.Sequence
	case c.Claim != nil:
		return c.Claim.Table
	default:
		return c.Truncate
	}
}
