package block

import (
	"cmp"
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// maxDescribedPaths bounds what a table's paths add to its summary, which the log holds.
const maxDescribedPaths = 64

// pathKey names the tally of the scalars at a path, in the blocks that hold them as one type.
type pathKey struct {
	column catalog.ColumnID
	name   string
	typ    types.Type
}

// describePart adds a part that has only scalars to its path's tally, and returns its bounds: numerics, or what ->> gives.
func (e *Encoder) describePart(column catalog.ColumnID, name string, rows int, values, distinct *vector.Vector) (least, greatest types.Value) {
	switch {
	case !values.IsScaled():
		texts := e.spare(types.Text)
		texts.Reserve(distinct.Len, len(distinct.Data))
		for row := range distinct.Len {
			text, _ := jsontext.Text(distinct.Entry(row)) // canonical JSON has no bad escape
			texts.AppendString(text)
		}
		distinct = texts.Vector()
	case values.Scale == 0:
		distinct = vector.Of(types.Int8, vector.Values[int64](distinct))
	}
	key := pathKey{column, name, distinct.Type}
	total := e.paths[key]
	if total == nil {
		total = &newTallies([]catalog.Column{{ID: column, Type: key.typ}})[0]
		if len(e.paths) < maxDescribedPaths {
			e.paths[key] = total
		}
	}
	d := e.describer.describe(total, rows, values, distinct)
	return widened(key.typ, d.least), widened(key.typ, d.greatest)
}

// widened makes a numeric of an integer, and leaves other values as they are.
func widened(t types.Type, v types.Value) types.Value {
	if t != types.Int8 || v.Null {
		return v
	}
	return types.NewDecimal(v.Int, 0).Value()
}

func (e *Encoder) pathSummary() (s Summary) {
	for key, total := range e.paths {
		s = append(s, total.summary(key.name))
	}
	slices.SortFunc(s, func(a, b ColumnSummary) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Path, b.Path), cmp.Compare(a.OID, b.OID))
	})
	return s
}

// paths counts those that s describes.
func (s Summary) paths() (count int) {
	for i := range s {
		count += vector.Bit(s[i].Path != "")
	}
	return count
}

// pathStats returns the statistics of a jsonb column's paths.
func (s Summary) pathStats(of *ColumnSummary) map[string]catalog.PathStats {
	all, numbered := map[string]catalog.PathStats{}, map[string]int64{}
	for _, c := range s {
		t, err := c.Type()
		if c.ID != of.ID || c.Path == "" || err != nil {
			continue
		}
		stats, seen := all[c.Path]
		if !seen {
			stats.Min, stats.Max = types.Null, types.Null
		}
		if t == types.Int8 || t == types.Numeric {
			least, greatest := c.bounds(t)
			stats.Min, stats.Max = outer(types.Numeric, stats.Min, widened(t, least), -1), outer(types.Numeric, stats.Max, widened(t, greatest), 1)
			numbered[c.Path] += c.Rows
			stats.OnlyNumbers, stats.OnlyIntegers = numbered[c.Path] == of.Rows, t == types.Int8 && c.Rows == of.Rows
		}
		stats.Distinct = max(stats.Distinct, math.Round(c.Sketch.distinct()))
		stats.Width = max(stats.Width, float64(c.Bytes)/float64(max(c.Values, 1)))
		stats.Present = min(stats.Present+float64(c.Values)/float64(max(of.Rows, 1)), 1)
		all[c.Path] = stats
	}
	return all
}
