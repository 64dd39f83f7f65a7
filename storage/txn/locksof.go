package txn

import (
	"cmp"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/lock"
	"github.com/shoaldb/shoal/storage/state"
)

type relationLock struct {
	id   catalog.ID
	mode lock.Mode
}

// locksOf returns the locks that keep others from committing what would conflict with some steps, whose deletes name rows as s does.
// Only what s has needs any: nobody else can see the rest.
func locksOf(steps []step, s *state.Snapshot, rowMode lock.Mode) (locks []lock.Lock) {
	relations, rows := map[relationLock]bool{}, map[catalog.ID]rowSet{}
	take := func(mode lock.Mode, ids ...catalog.ID) {
		for _, id := range ids {
			if !relations[relationLock{id, mode}] && s.Get(id) != nil {
				relations[relationLock{id, mode}], locks = true, append(locks, OnRelation(id, mode))
			}
		}
	}
	write := func(ids ...catalog.ID) {
		for _, id := range ids {
			for e := s.Get(id); e != nil && !relations[relationLock{e.ID, lock.RowExclusive}]; e = s.Get(e.PartitionOf) {
				take(lock.RowExclusive, e.ID)
			}
		}
	}
	for _, c := range steps {
		switch d := cmp.Or(c.Create, c.Replace); {
		case c.Append != nil:
			write(c.Append.Table)
			for _, tablet := range c.Append.Tablets {
				write(tablet.Partition)
			}
		case c.Delete != nil && c.Delete.Own == nil:
			write(c.Delete.Table)
			if h := s.Segment(c.Delete.Table, c.Delete.Segment); h != nil {
				write(h.PartitionsOf(c.Delete)...)
				rows[c.Delete.Table] = rows[c.Delete.Table].with(h.FirstBlock, c.Delete.Blocks)
			}
		case c.Drop != nil:
			take(lock.AccessExclusive, c.Drop...)
		case c.Truncate != 0:
			take(lock.AccessExclusive, c.Truncate)
		case c.Secure != nil && s.Get(c.Secure.ID) != nil:
			locks = append(locks, lock.Lock{Resource: lock.Resource{Kind: lock.Rights, Object: c.Secure.ID}, Mode: lock.Exclusive})
		case c.Advance != nil:
			take(lock.ShareRowExclusive, c.Advance.Sequence)
		case d != nil && !c.Automatic: // two writers may make one automatic partition
			locks = append(locks, definitionLocks(d, s, take)...)
		}
	}
	for table, ids := range rows {
		set, exact := ids.set()
		locks = append(locks, lock.Lock{Resource: lock.Resource{Kind: lock.Rows, Object: table}, Mode: rowMode, Set: set, Approximate: !exact})
	}
	return locks
}

// definitionLocks takes the relations that a new or changed definition concerns, and returns the lock on its name if that is new.
func definitionLocks(d *state.Definition, s *state.Snapshot, take func(lock.Mode, ...catalog.ID)) []lock.Lock {
	old := s.Get(d.ID)
	if old != nil && d.OnlyComments(old.Definition) {
		take(lock.ShareUpdateExclusive, d.ID)
		return nil
	}
	take(lock.AccessExclusive, d.ID)
	take(lock.AccessShare, d.Needs()...)
	take(lock.ShareRowExclusive, s.NewlyKeyed(d)...)
	if d.Index != nil && old == nil {
		take(lock.Share, d.BelongsTo)
	}
	if table := s.Get(d.PartitionOf); table != nil {
		take(lock.ShareUpdateExclusive, table.ID)
		if rest := table.Partitioning().Default(); rest != nil && (old == nil || old.Partition == nil) {
			take(lock.AccessExclusive, rest.ID)
		}
	}
	if old != nil && old.Parent == d.Parent && old.Name == d.Name {
		return nil
	}
	if parent := s.Get(d.Parent); parent == nil && d.Kind != state.KindRole && d.Kind != state.KindDatabase {
		return nil
	} else if parent != nil && parent.Kind == state.KindSchema {
		take(lock.AccessShare, d.Parent)
	}
	name := fnv.New64a()
	name.Write([]byte(d.Name))
	return []lock.Lock{{Resource: lock.Resource{Kind: lock.Names, Object: d.Parent}, Mode: lock.Exclusive, Set: lock.One(name.Sum64())}}
}

// keyLocks returns the locks of some claims. Adding a value conflicts only with adding it, so those have a resource to themselves.
func (t *Txn) keyLocks(claims []claim) (locks []lock.Lock) {
	for _, c := range claims {
		if !t.IsCommitted(c.On) {
			continue
		}
		l := lock.Lock{Resource: lock.Resource{Kind: lock.Keys, Object: c.On}, Mode: lock.Exclusive}
		switch c.Use {
		case catalog.KeyAdded:
			l.Part = 1
		case catalog.KeyReferenced:
			l.Mode = lock.Share
		}
		l.Approximate = len(c.keys.Hashes) == 0 // there were too many to list
		if !l.Approximate {
			var values lock.Builder
			for _, hash := range c.keys.Hashes {
				values.Add(lock.Span{First: hash, Last: hash})
			}
			l.Set, _ = values.Set()
		}
		locks = append(locks, l)
	}
	return locks
}

// rowSet has rows by the number of their block.
type rowSet map[int64]*roaring.Bitmap

// with returns the set, which may be nil, with some rows of a segment.
func (r rowSet) with(firstBlock int64, blocks []state.Deletion) rowSet {
	if r == nil {
		r = rowSet{}
	}
	for _, d := range blocks {
		r.of(firstBlock + int64(d.Place)).Or(d.Rows.Bitmap)
	}
	return r
}

func (r rowSet) of(number int64) *roaring.Bitmap {
	if r[number] == nil {
		r[number] = roaring.New()
	}
	return r[number]
}

// set returns the rows' ids, and whether there are no others among them.
func (r rowSet) set() (_ lock.Set, exact bool) {
	var ids lock.Builder
	for _, number := range slices.Sorted(maps.Keys(r)) {
		first := uint64(number) << catalog.RowIDShift
		for from, to := range r[number].Ranges() {
			ids.Add(lock.Span{First: first + uint64(from), Last: first + to - 1})
		}
	}
	return ids.Set()
}

// movedBy returns the function from the ids of rows before a compaction to those that it gave them.
func movedBy(c *state.Compaction) func(lock.Set) lock.Set {
	sizes := c.AllSizes()
	read := slices.Sorted(maps.Keys(sizes))
	return func(ids lock.Set) lock.Set {
		before, after := rowSet{}, rowSet{}
		for _, span := range ids {
			at, _ := slices.BinarySearch(read, int64(span.First>>catalog.RowIDShift))
			for ; at < len(read) && read[at] <= int64(span.Last>>catalog.RowIDShift); at++ {
				first := uint64(read[at]) << catalog.RowIDShift
				before.of(read[at]).AddRange(max(span.First, first)-first, min(span.Last-first+1, uint64(sizes[read[at]])))
			}
		}
		for number, rows := range before {
			went, _ := c.Loaded.Follow(number, block.Bitmap{Bitmap: rows})
			for _, to := range went {
				after.of(c.Into[to.Segment].FirstBlock + int64(to.Place)).Or(to.Rows.Bitmap)
			}
		}
		set, _ := after.set()
		return set
	}
}
