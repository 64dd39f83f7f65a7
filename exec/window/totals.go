package window

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// totals answers for an aggregate that adds integers exactly, as count and most sums
// do: the result of a span is the difference between the running totals at its ends.
type totals struct {
	// Row i of the paged table has the sum of the rows before i, and how many of them had a value.
	// The sums may wrap, since their differences are still right if those fit.
	starts, ends *reader
	// Every value has this scale, and at most so many bits beside its sign.
	scale  uint8
	width  int
	valued bool // whether any row had a value
	// nullIfEmpty is set for a sum, and not for a count.
	nullIfEmpty bool

	counts []int32
}

// hasTotals builds the totals when they are first wanted, and reports whether they serve frames of so many rows.
func (a *aggregation) hasTotals(rows int32) bool {
	if a.totals == nil && !a.totalless {
		// As with the tree, an error that is real comes up again.
		var err error
		a.totals, err = a.buildTotals()
		a.totalless = err != nil
	}
	return !a.totalless && a.totals.width+bits.Len32(uint32(rows)) < 64
}

// buildTotals fails unless the results for single rows are all in int64 at one scale.
func (a *aggregation) buildTotals() (*totals, error) {
	a.direct.begin(1)
	empty, err := a.direct.results(1)
	if err != nil {
		return nil, err
	}
	running := a.newPagedTable(types.Int8, types.Int4)
	t := &totals{starts: a.newReader(running), ends: a.newReader(running), nullIfEmpty: empty.IsNull(0)}
	var sums []int64
	var counts []int32
	sum, count := int64(0), int32(0)
	err = a.direct.reduce(1, func(values *vector.Vector) error {
		if !t.admit(values) {
			return errIrregular
		}
		sums, counts = vector.Sized(sums, values.Len), vector.Sized(counts, values.Len)
		for i, value := range vector.Values[int64](values) {
			sums[i], counts[i] = sum, count
			if !values.IsNull(i) {
				sum, count = sum+value, count+1
			}
		}
		return running.append(values.Len, vector.Of(types.Int8, sums), vector.Of(types.Int4, counts))
	})
	if err != nil {
		return nil, err
	}
	return t, running.append(1, vector.Of(types.Int8, []int64{sum}), vector.Of(types.Int4, []int32{count}))
}

var errIrregular = errors.New("window: the values are not in int64 at one scale")

// admit notes the form of some values, and reports whether it agrees with that of the others.
func (t *totals) admit(values *vector.Vector) bool {
	if values.Layout != types.LayoutInt64 || values.Shown != nil {
		return false
	}
	if vector.CountMarks(values.Nulls) == values.Len {
		return true
	}
	if !t.valued {
		t.valued, t.scale = true, values.Scale
	}
	t.width = max(t.width, kernel.Width(vector.Values[int64](values)))
	return values.Scale == t.scale
}

// over makes the result for each frame the contents of out.
func (t *totals) over(frames []frame, out *vector.Builder) error {
	out.SetForm(types.LayoutInt64, t.scale)
	sums := vector.Extend[int64](out, len(frames))
	t.counts = vector.Sized(t.counts, len(frames))
	clear(sums)
	clear(t.counts)
	for part := range len(frame{}) {
		starts, ends := totalsCursor{reader: t.starts}, totalsCursor{reader: t.ends}
		for i := range frames {
			s := frames[i][part]
			if s.to <= s.from {
				continue
			}
			if !starts.holds(s.from) || !ends.holds(s.to) {
				if err := cmp.Or(starts.turnTo(s.from), ends.turnTo(s.to)); err != nil {
					return err
				}
			}
			from, to := s.from-starts.first, s.to-ends.first
			sums[i] += ends.sums[to] - starts.sums[from]
			t.counts[i] += ends.counts[to] - starts.counts[from]
		}
	}
	if t.nullIfEmpty && slices.Contains(t.counts, 0) {
		for i, nulls := 0, out.Nulls(); i < len(nulls); i++ {
			nulls[i] = t.counts[i] == 0
		}
	}
	return nil
}

// totalsCursor is one open page of running totals.
type totalsCursor struct {
	reader *reader
	first  int32
	sums   []int64
	counts []int32
}

func (c *totalsCursor) holds(row int32) bool { return uint(row-c.first) < uint(len(c.sums)) }

func (c *totalsCursor) turnTo(row int32) error {
	page, err := c.reader.pageOf(row)
	if err == nil {
		c.first, c.sums, c.counts = row-row%pageRows, vector.Values[int64](page.Columns[0]), vector.Values[int32](page.Columns[1])
	}
	return err
}
