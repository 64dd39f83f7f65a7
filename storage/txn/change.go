package txn

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// idsPerReservation is how many ids a node takes from the log at a time.
const idsPerReservation = 256

// transaction is a transaction as the log holds it.
type transaction struct {
	Database catalog.ID `json:"database,omitempty"`
	User     string     `json:"user,omitempty"`
	Summary  string     `json:"summary"`
	Changes  []change   `json:"changes"`
}

// change is one step from a snapshot to the next. Exactly one field is set. The same code
// applies it to its transaction's overlay, validates it at commit, and replays it on every node.
type change struct {
	// ReserveBelow gives the writer the ids that were still free, up to this one.
	ReserveBelow catalog.ID  `json:"reserve_below,omitempty"`
	Create       *definition `json:"create,omitempty"`
	// Replace takes the place of the definition that has its id. That is also how partitions are attached and detached.
	Replace  *definition  `json:"replace,omitempty"`
	Drop     []catalog.ID `json:"drop,omitempty"`
	Truncate catalog.ID   `json:"truncate,omitempty"`
	// Append adds a segment, or if it has the numbers of an inline one, adds rows to that.
	Append  *tableSegment `json:"append,omitempty"`
	Delete  *removal      `json:"delete,omitempty"`
	Compact *compaction   `json:"compact,omitempty"`
	// Advance moves a sequence, and Claim says which keys an upsert has inserted.
	Advance *counter  `json:"advance,omitempty"`
	Claim   *keyClaim `json:"claim,omitempty"`
	// Secure changes an owner or privileges.
	Secure *securing `json:"secure,omitempty"`
	// Configure changes a setting's default.
	Configure *configuration `json:"configure,omitempty"`
	// Horizon gives up the snapshots before this one.
	Horizon uint64 `json:"horizon,omitempty"`
	// Restore is the first change of a store that is a backup of another.
	Restore *checkpoint `json:"restore,omitempty"`

	// These are not stored, and do not count as the one field. automatic is the key of a partition that
	// a write creates, and inspected is set if a replacement holds only for the rows that were there.
	automatic []types.Value
	inspected bool
	// moved, which is not stored either, has the tables whose rows the transaction had renumbered before a delete.
	moved []catalog.ID
	// from, also not stored, is the counter that Advance was worked out from, if it was.
	from *counter
}

type tableSegment struct {
	Table catalog.ID `json:"table"`
	storedSegment
}

// numbered returns c with the numbers that it gets if it comes next after s. The log holds
// them, so that the rules for choosing them can change without changing what old records mean.
func (c change) numbered(s *snapshot, landed landings) (change, error) {
	switch {
	case c.ReserveBelow != 0 && s.nextID > catalog.IDLimit-idsPerReservation:
		return c, sqlerr.New(sqlerr.ProgramLimitExceeded, "the store has run out of object ids")
	case c.ReserveBelow != 0:
		c.ReserveBelow = s.nextID + idsPerReservation
	case c.Append != nil:
		table, err := s.table(c.Append.Table)
		if err != nil {
			return c, err
		}
		numbered := *c.Append
		numbered.Segment, numbered.FirstBlock = table.rows.nextSegment, table.rows.nextBlock
		at := landing{segment: numbered.Segment}
		if open := table.rows.openFor(&numbered.Written, table.RowsPerBlock); open != nil && !table.ManualCompaction && len(numbered.Deleted) == 0 {
			numbered.Segment, numbered.FirstBlock, at = open.Segment, open.FirstBlock, landing{open.Segment, open.Rows}
		}
		landed[c.Append], c.Append = at, &numbered
	case c.Delete != nil:
		c.Delete = c.Delete.resolved(landed)
	case c.Compact != nil:
		table, err := s.table(c.Compact.Table)
		if err != nil {
			return c, err
		}
		c.Compact = c.Compact.numbered(table)
	}
	return c, nil
}

// perform numbers a change and applies it. landed has its transaction's earlier appends.
func (s *snapshot) perform(c change, landed landings) (change, error) {
	c, err := c.numbered(s, landed)
	if err != nil {
		return c, err
	}
	return c, s.apply(c)
}

// apply changes a draft. After an error the draft is of no use.
func (s *snapshot) apply(c change) error {
	if c.Horizon != 0 {
		s.moveHorizon(c.Horizon)
		return nil
	}
	s.changed = s.number
	switch {
	case c.ReserveBelow != 0:
		s.nextID = c.ReserveBelow
		return nil
	case c.Create != nil:
		return s.define(c.Create)
	case c.Replace != nil && s.get(c.Replace.ID) == nil:
		return errGone(c.Replace.ID)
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
	case c.Restore != nil:
		return s.restore(c.Restore)
	case c.Compact != nil:
		return s.compact(c.Compact)
	default:
		return sqlerr.Internal("a change is empty")
	}
}

func errGone(id catalog.ID) error {
	return sqlerr.New(sqlerr.UndefinedObject, "the object with OID %d does not exist", id)
}

func (s *snapshot) table(id catalog.ID) (*entry, error) {
	if e := s.get(id); e != nil && e.rows != nil {
		return e, nil
	}
	return nil, errGone(id)
}

// write gives an entry that exists its next rows.
func (s *snapshot) write(id catalog.ID, next *rows) {
	s.edit(id, func(e *entry) { e.rows, e.Written = next, s.number })
}

func (s *snapshot) truncate(id catalog.ID) error {
	e, err := s.table(id)
	if err != nil {
		return err
	}
	if s.write(id, e.rows.emptied().finished()); e.partition != nil {
		s.emptyPartition(e)
	}
	return nil
}

func (s *snapshot) append(added *tableSegment) error {
	table, err := s.table(added.Table)
	if err != nil {
		return err
	}
	partitions, err := s.holdersOf(table, added.Tablets)
	if err != nil {
		return err
	}
	for _, p := range partitions {
		if s.get(p.ID).Written != s.number {
			s.write(p.ID, p.rows)
		}
	}
	next, err := table.rows.appended(added.storedSegment)
	if err == nil {
		s.write(table.ID, next)
		s.noteArrival(added.Path)
	}
	return err
}

// holdersOf returns the partition of each tablet, if the table has any. It fails if the table lacks one of the tablets.
func (s *snapshot) holdersOf(table *entry, tablets []block.Tablet) (partitions []*entry, _ error) {
	for _, t := range tablets {
		holder := table
		if table.Strategy != "" {
			holder = s.get(t.Partition)
			partitions = append(partitions, holder)
		}
		if holder == nil || table.partition != nil || holder != table && holder.PartitionOf != table.ID || int(t.Bucket) >= holder.Buckets {
			return nil, sqlerr.New(sqlerr.UndefinedObject, "%s has no bucket %d of partition %d", table.label(), t.Bucket, t.Partition)
		}
	}
	return partitions, nil
}

func (s *snapshot) define(d *definition) error {
	if taken := s.child(d.Parent, d.Name); taken != nil && taken.ID != d.ID {
		return errDuplicate(taken)
	}
	for _, read := range d.needs() {
		if s.get(read) == nil {
			return errGone(read)
		}
	}
	old := s.get(d.ID)
	if old != nil {
		d = d.withRights(old.Rights)
	}
	d = s.withOwnerOfTable(d)
	e, err := s.newEntry(d)
	if err == nil && (old == nil || d.Kind == kindRole) {
		err = s.checkRoles(d)
	}
	if err != nil {
		return err
	}
	if old != nil {
		s.remove(old)
		e.rows, e.stamps = old.rows, old.stamps
		e.Defined = s.number
		e.counter, e.claims = old.counter, old.claims
		if d.Strategy != "" {
			e.table().Partitioning.Partitions = old.table().Partitioning.Partitions
		}
	}
	if e.partition != nil {
		err = s.checkPartition(e)
		s.edit(d.PartitionOf, func(parent *entry) { parent.Repartitioned = s.number })
	} else if d.ColocateWith != "" {
		err = s.checkGroup(e)
	}
	if err != nil {
		return err
	}
	if s.add(e); old != nil {
		s.moveRows(old, e)
	}
	if old != nil && d.Kind == kindSchema && old.Name != d.Name {
		return s.renameChildren(d.ID)
	}
	return nil
}

func errDuplicate(taken *entry) error {
	switch taken.Kind {
	case kindDatabase:
		return sqlerr.New(sqlerr.DuplicateDatabase, `database "%s" already exists`, taken.Name)
	case kindRole:
		return sqlerr.New(sqlerr.DuplicateObject, `role "%s" already exists`, taken.Name)
	case kindSchema:
		return sqlerr.New(sqlerr.DuplicateSchema, `schema "%s" already exists`, taken.Name)
	default:
		return sqlerr.New(sqlerr.DuplicateTable, `relation "%s" already exists`, taken.Name)
	}
}

// drop removes the entries together, since views may read each other in a circle.
func (s *snapshot) drop(ids []catalog.ID) error {
	for _, id := range ids {
		e := s.get(id)
		if e == nil {
			return errGone(id)
		}
		if e.Kind == kindRole {
			if err := s.checkUnused(e); err != nil {
				return err
			}
		}
		if s.remove(e); e.partition != nil && s.get(e.PartitionOf) != nil {
			s.emptyPartition(e)
		}
	}
	for _, id := range ids {
		// A 0.1.0 node does not know what a partition's defaults and checks use, and may have dropped that.
		left := slices.DeleteFunc(s.dependents(id), func(e *entry) bool { return e.partition != nil && e.PartitionOf != id && e.Parent != id })
		if len(left) > 0 {
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "%s depends on what is being dropped", left[0].label())
		}
	}
	return nil
}
