package block

import (
	"math"
	"slices"
	"unsafe"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Summary describes some rows, column by column, for the planner's estimates. It is immutable.
type Summary []ColumnSummary

// ColumnSummary describes one column of some rows.
type ColumnSummary struct {
	Field
	// Path, of format 2, names a part of a jsonb column. The rest then describes its integers, its numerics, or its scalars as text.
	Path string `json:"path,omitempty"`
	// Range is the least and the greatest value, each of which is null if unknown.
	Range  []byte `json:"range"`
	Rows   int64  `json:"rows"`
	Values int64  `json:"values"` // the rows that are not null
	Bytes  int64  `json:"bytes"`  // that the values take when decoded
	Sketch Sketch `json:"sketch"`
}

func (c *ColumnSummary) bounds(t types.Type) (least, greatest types.Value) {
	in := cursor{rest: c.Range}
	return in.value(t), in.value(t)
}

// find returns the place of what describes the same as other, or -1. A path is described once for each type.
func (s Summary) find(other *ColumnSummary) int {
	same := func(c ColumnSummary) bool {
		return c.ID == other.ID && c.Path == other.Path && (c.Path == "" || c.OID == other.OID)
	}
	if at := expr.Locate(len(s), other.ID, func(i int) catalog.ColumnID { return s[i].ID }); at < 0 || same(s[at]) {
		return at
	}
	return slices.IndexFunc(s, same)
}

// Merge returns the summary of the rows of both.
func (s Summary) Merge(other Summary) Summary {
	merged := slices.Clone(s)
	for _, theirs := range other {
		i := s.find(&theirs)
		t, err := theirs.Type()
		if i < 0 {
			if theirs.Path == "" || merged.paths() < maxDescribedPaths {
				merged = append(merged, theirs)
			}
			continue
		}
		if mine := &s[i]; err == nil && mine.OID == theirs.OID {
			myLeast, myGreatest := mine.bounds(t)
			least, greatest := theirs.bounds(t)
			theirs.Range = appendValue(appendValue(nil, t, outer(t, myLeast, least, -1)), t, outer(t, myGreatest, greatest, 1))
			theirs.Rows += mine.Rows
			theirs.Values += mine.Values
			theirs.Bytes += mine.Bytes
			theirs.Sketch = mine.Sketch.union(theirs.Sketch)
		}
		merged[i] = theirs
	}
	for i := range merged {
		merged[i].Sketch = merged[i].Sketch.shortest()
	}
	return merged
}

// Sparse returns s with each sketch in its shorter form.
func (s Summary) Sparse() Summary { return s.withSketches(Sketch.shortest) }

// Dense returns s with all the registers of each sketch.
func (s Summary) Dense() Summary { return s.withSketches(Sketch.dense) }

func (s Summary) withSketches(convert func(Sketch) Sketch) Summary {
	s = slices.Clone(s)
	for i := range s {
		s[i].Sketch = convert(s[i].Sketch)
	}
	return s
}

// Size returns about the bytes that s keeps alive.
func (s Summary) Size() (bytes int64) {
	for i := range s {
		bytes += int64(unsafe.Sizeof(s[i])) + int64(len(s[i].Path)+len(s[i].Range)+len(s[i].Sketch))
	}
	return bytes
}

// outer returns whichever known value lies further in the direction, -1 or 1.
func outer(t types.Type, a, b types.Value, direction int) types.Value {
	if a.Null || !b.Null && types.Compare(t, b, a) == direction {
		return b
	}
	return a
}

// Stats returns the statistics of a table that has so many rows now. Some of those that s describes may be gone.
func (s Summary) Stats(rows int64) map[catalog.ColumnID]catalog.ColumnStats {
	all := make(map[catalog.ColumnID]catalog.ColumnStats, len(s))
	for _, c := range s {
		t, err := c.Type()
		if err != nil || c.Path != "" {
			continue
		}
		nulls := math.Round(float64(c.Rows-c.Values) * float64(rows) / float64(max(c.Rows, 1)))
		stats := catalog.ColumnStats{Nulls: int64(nulls), Width: float64(c.Bytes) / float64(max(c.Values, 1))}
		stats.Min, stats.Max = c.bounds(t)
		stats.Distinct = min(math.Round(c.Sketch.distinct()), float64(rows)-nulls)
		if (t.IsInteger() || t.Is(types.KindDate)) && c.Values > 0 {
			stats.Distinct = min(stats.Distinct, float64(uint64(stats.Max.Int-stats.Min.Int))+1)
		}
		if t.Is(types.KindJSONB) {
			stats.Paths = s.pathStats(&c)
		}
		all[c.ID] = stats
	}
	return all
}
