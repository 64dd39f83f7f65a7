package catalog

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/value/types"
)

// Contents is a table's rows in one snapshot.
type Contents struct {
	// Segments are in the order that they were committed.
	Segments []*Segment
	// Rows leaves out those that have been deleted, which the counts of segments and tablets do not.
	Rows   int64
	Blocks int
	// Stats lacks the columns of which nothing is known.
	Stats map[ColumnID]ColumnStats
}

// StatsOf returns the statistics of a column, if c is not nil and has them.
func (c *Contents) StatsOf(id ColumnID) (ColumnStats, bool) {
	if c == nil {
		return ColumnStats{}, false
	}
	stats, known := c.Stats[id]
	return stats, known
}

// ColumnStats summarizes a column for the planner. No row of an answer may depend on it.
type ColumnStats struct {
	Min, Max types.Value // null if unknown
	Nulls    int64
	Distinct float64
	Width    float64 // the average bytes of a value
	// Paths describes the frequent paths of a jsonb column, by shred.NameOf.
	Paths map[string]PathStats
}

// PathStats summarizes the scalars at a path, in those blocks where it is frequent.
type PathStats struct {
	Min, Max        types.Value // numerics, or null
	Distinct, Width float64
	// Present is the fraction of the rows that have one.
	Present float64
	// These say that every block is described, and has nothing else at the path.
	OnlyNumbers, OnlyIntegers bool
}

// Segment locates the blocks of one write. It is all that a node needs to read them.
type Segment struct {
	// Number counts the table's segments, and FirstBlock its blocks, from 0. A block
	// keeps its number when others go, so only the segment's index gives each one's.
	Number     int64
	FirstBlock int64
	// Tablets says which of the blocks that were written are in the segment, and whose
	// they are now. Blocks, Rows and Bytes count those alone.
	Tablets []Tablet
	Blocks  int
	Rows    int64
	Bytes   int64 // as stored
	// Gone lists, in order, the places of the blocks that compaction has taken out of the Tablets.
	Gone []int32
	// Unused counts the rows that its files hold in blocks that it no longer has.
	Unused int64
	// Deleted is in the order of the blocks.
	Deleted []Deleted
	// Path names the object that lists the blocks. It is empty if Inline is not.
	Path string
	// Bounds, which may be empty, is for block.SegmentBounds.
	Bounds []byte
	// Inline is the rows of small writes, which the commit log holds in place of files.
	// They make one block, which later snapshots may have with more rows at its end.
	Inline []byte
}

// Deleted is the rows that have been deleted from one block.
type Deleted struct {
	// Place is the block's number less the segment's FirstBlock. Slot and Bucket are those of its tablet.
	Place, Slot, Bucket int32
	// Rows is a Roaring bitmap in its portable form, of the places in the block that are not Filed. Count has both.
	Rows  []byte
	Filed Filed
	Count int32
}

// Filed is a block of a delete file, which marks Count rows. The zero value is none.
type Filed struct {
	Path  string `json:"path"`
	Block int32  `json:"block"`
	Count int32  `json:"count"`
}

// DeleteFiles returns the paths of those that the segment's blocks have.
func (s *Segment) DeleteFiles() (paths []string) {
	for _, d := range s.Deleted {
		if d.Filed.Path != "" && !slices.Contains(paths, d.Filed.Path) {
			paths = append(paths, d.Filed.Path)
		}
	}
	return paths
}

// LiveRows returns the number of rows that have not been deleted.
func (s *Segment) LiveRows() int64 {
	rows := s.Rows
	for _, d := range s.Deleted {
		rows -= int64(d.Count)
	}
	return rows
}

// DeletedFrom returns what has been deleted from the block that has the number, or nil.
func (s *Segment) DeletedFrom(number int64) *Deleted {
	if at, found := slices.BinarySearchFunc(s.Deleted, number-s.FirstBlock, func(d Deleted, place int64) int {
		return cmp.Compare(int64(d.Place), place)
	}); found {
		return &s.Deleted[at]
	}
	return nil
}

// Tablet is what one bucket of one partition has in a segment, or in a whole table.
type Tablet struct {
	// Slot is what the segment's index calls the partition. The index never changes, and partitions do.
	Slot      int32
	Partition ID // 0 in a table that has none
	Bucket    int32
	Blocks    int32
	Rows      int64
}

// Keeping returns the part of s that is in some tablets, or nil if that is nothing.
func (s *Segment) Keeping(keep func(Tablet) bool) *Segment {
	if !slices.ContainsFunc(s.Tablets, func(t Tablet) bool { return !keep(t) }) {
		return s
	}
	kept := *s
	kept.Tablets, kept.Blocks, kept.Rows = nil, 0, 0
	for _, t := range s.Tablets {
		if keep(t) {
			kept.Tablets, kept.Blocks, kept.Rows = append(kept.Tablets, t), kept.Blocks+int(t.Blocks), kept.Rows+t.Rows
		}
	}
	if kept.Rows == 0 {
		return nil
	}
	kept.Deleted = slices.DeleteFunc(slices.Clone(s.Deleted), func(d Deleted) bool {
		return !slices.ContainsFunc(kept.Tablets, func(t Tablet) bool { return t.Slot == d.Slot && t.Bucket == d.Bucket })
	})
	kept.Bytes = int64(float64(s.Bytes) * float64(kept.Rows) / float64(s.Rows))
	return &kept
}

// Keeping returns the part of c that is in some tablets, with the statistics of the whole cut down to its size.
func (c *Contents) Keeping(keep func(Tablet) bool) *Contents {
	kept := &Contents{Stats: make(map[ColumnID]ColumnStats, len(c.Stats))}
	for _, segment := range c.Segments {
		if part := segment.Keeping(keep); part != nil {
			kept.Segments, kept.Blocks, kept.Rows = append(kept.Segments, part), kept.Blocks+part.Blocks, kept.Rows+part.LiveRows()
		}
	}
	for id, stats := range c.Stats {
		stats.Nulls = int64(float64(stats.Nulls) * float64(kept.Rows) / float64(max(c.Rows, 1)))
		stats.Distinct = min(stats.Distinct, float64(kept.Rows-stats.Nulls))
		kept.Stats[id] = stats
	}
	return kept
}

// InPartitions is Keeping for the partitions that have some ids, which must be in order.
func (c *Contents) InPartitions(ids []ID) *Contents {
	near := Contents{Rows: c.Rows, Stats: c.Stats}
	if len(ids) > 0 {
		// This is all that a point query does for each segment of its table, so it is kept to two comparisons.
		least, greatest := ids[0], ids[len(ids)-1]
		for _, segment := range c.Segments {
			for i := range segment.Tablets {
				if id := segment.Tablets[i].Partition; least <= id && id <= greatest {
					near.Segments = append(near.Segments, segment)
					break
				}
			}
		}
	}
	return near.Keeping(func(t Tablet) bool {
		_, found := slices.BinarySearch(ids, t.Partition)
		return found
	})
}

// Put adds a segment, or replaces the one that has its number. It is for contents that are not shared yet.
func (c *Contents) Put(segment *Segment) {
	at, found := len(c.Segments), false
	if at > 0 && segment.Number <= c.Segments[at-1].Number {
		at, found = slices.BinarySearchFunc(c.Segments, segment.Number, func(s *Segment, number int64) int { return cmp.Compare(s.Number, number) })
	}
	if found {
		c.Rows, c.Blocks = c.Rows-c.Segments[at].LiveRows(), c.Blocks-c.Segments[at].Blocks
		c.Segments[at] = segment
	} else {
		c.Segments = slices.Insert(c.Segments, at, segment)
	}
	c.Rows, c.Blocks = c.Rows+segment.LiveRows(), c.Blocks+segment.Blocks
}

// Tablets totals the tablets that have rows, in order of partition and bucket.
func (c *Contents) Tablets() (totals []Tablet) {
	places := map[Tablet]int{}
	for _, segment := range c.Segments {
		for _, t := range segment.Tablets {
			identity := Tablet{Partition: t.Partition, Bucket: t.Bucket}
			place, seen := places[identity]
			if !seen {
				place, places[identity], totals = len(totals), len(totals), append(totals, identity)
			}
			totals[place].Blocks += t.Blocks
			totals[place].Rows += t.Rows
		}
	}
	slices.SortFunc(totals, func(a, b Tablet) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Bucket, b.Bucket))
	})
	return totals
}
