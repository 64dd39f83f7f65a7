package stream

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// pushArrays is push for calls that are all unnest. Their lengths are known beforehand, so it fills a column at a time and not a row.
func (u *unnester) pushArrays(b *vector.Batch) error {
	u.lengths = vector.Sized(u.lengths, b.Len)
	clear(u.lengths)
	for _, c := range u.calls {
		if arrays := c.args[0]; vector.CountMarks(arrays.Nulls) < b.Len {
			for row := range u.lengths {
				length, _ := elementsAt(arrays, row)
				u.lengths[row] = max(u.lengths[row], length)
			}
		}
	}
	for from := 0; from < b.Len; {
		to := u.takeRows(from)
		if to > from {
			for _, c := range u.calls {
				u.appendElements(c.results.Columns[0], c.args[0], from, to)
			}
		} else { // one row has more than a batch
			to++
			if err := u.expand(b, from); err != nil {
				return err
			}
		}
		if err := u.flush(b); err != nil {
			return err
		}
		from = to
	}
	return nil
}

func elementsAt(arrays *vector.Vector, row int) (length int, _ types.EncodedElements) {
	if arrays.IsNull(row) {
		return 0, ""
	}
	var room [types.MaxDimensions]types.Dimension
	dims, elements := types.CutDimensions(arrays.String(row), room[:0])
	length = min(len(dims), 1)
	for _, dim := range dims {
		length *= int(dim.Length)
	}
	return length, elements
}

// takeRows makes sources of as many rows, from one on, as fit in a batch, and returns the first that does not.
func (u *unnester) takeRows(row int) int {
	for ; row < len(u.lengths) && len(u.sources)+u.lengths[row] <= vector.BatchSize; row++ {
		for i := range u.lengths[row] {
			u.sources = append(u.sources, int32(row))
			if u.ordinality != nil {
				vector.Append(u.ordinality, int64(i+1))
			}
		}
	}
	return row
}

// appendElements fills an empty column from some rows' arrays, with nulls after each that is shorter than its row's longest.
func (u *unnester) appendElements(out *vector.Builder, arrays *vector.Vector, from, to int) {
	t := out.Type()
	if arrays.Nulls != nil && vector.CountMarks(arrays.Nulls[from:to]) == to-from {
		padTo(out, len(u.sources))
		return
	}
	asTexts := t.Layout() == types.LayoutBytes && !t.Is(types.KindNumeric)
	var nulls []int
	u.texts = u.texts[:0]
	for row := from; row < to; row++ {
		if u.lengths[row] == 0 {
			continue
		}
		_, rest := elementsAt(arrays, row)
		for range u.lengths[row] {
			value := types.Null
			if rest != "" {
				value = rest.Next(t)
			}
			if !asTexts {
				out.AppendValue(value)
				continue
			}
			if value.Null {
				nulls = append(nulls, len(u.texts))
			}
			u.texts = append(u.texts, value.Bytes)
		}
	}
	if asTexts {
		out.AppendStrings(u.texts)
	}
	for _, row := range nulls {
		out.Nulls()[row] = true
	}
}
