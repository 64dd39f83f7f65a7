package vector

import "github.com/shoaldb/shoal/sql/value/memory"

// coder collects strings as codes into a list of entries. Of a small dictionary it copies each entry
// once, when a row first has it. Any other row gets an entry of its own.
type coder struct {
	entries *Builder
	rows    int
	// codes is empty until a small dictionary comes, and nulls stops at the last row that needed it.
	codes []int32
	nulls []bool
	// places has, for each entry of the latest dictionary, one more than its code here, or 0.
	dictionary DictionaryID
	places     []int32
	// repeated is what the rows that share an entry would take beyond their codes, if they were spelled out.
	repeated int

	view Vector
}

// append adds the listed rows of src, or all of them if rows is nil.
func (c *coder) append(src *Vector, rows []int32) {
	if rows == nil && src.Codes == nil && src.Nulls == nil && len(c.codes) == 0 {
		c.entries.AppendVector(src)
		c.rows += src.Len
		return
	} else if rows == nil {
		rows = AllRows(src.Len)
	}
	account, first := c.entries.account, c.rows
	c.rows += len(rows)
	if src.Nulls != nil {
		c.nulls = memory.ResizeZeroed(account, c.nulls, c.rows)
		Gather(c.nulls[first:], src.Nulls, rows)
	}
	// A few rows do not repay a place for every entry.
	const entriesPerRow = 16
	if src.HasSmallDictionary() && (src.Dictionary == c.dictionary || len(src.Offsets) <= min(entriesPerRow*len(rows), BatchSize)) {
		c.numberUpTo(first)
		c.codes = memory.Resize(account, c.codes, c.rows)
		c.recode(src, rows, c.codes[first:])
		return
	}
	c.entries.appendEntries(src, rows, src.Codes)
	if len(c.codes) > 0 {
		c.numberUpTo(c.rows)
	}
}

// numberUpTo gives codes to the rows before end that lack them, which have the last entries.
func (c *coder) numberUpTo(end int) {
	first := len(c.codes)
	c.codes = memory.Resize(c.entries.account, c.codes, end)
	for row := first; row < end; row++ {
		c.codes[row] = int32(c.entries.Len() - end + row)
	}
}

func (c *coder) recode(src *Vector, rows, codes []int32) {
	if c.dictionary != src.Dictionary {
		c.dictionary, c.places = src.Dictionary, memory.ResizeZeroed(c.entries.account, c.places[:0], len(src.Offsets)-1)
	}
	const spelledOffset = 8 - 4
	for i, row := range rows {
		entry := src.Codes[row]
		if c.places[entry] == 0 {
			c.entries.AppendString(src.Entry(int(entry)))
			c.places[entry] = int32(c.entries.Len())
		} else {
			c.repeated += spelledOffset + int(src.Offsets[entry+1]-src.Offsets[entry])
		}
		codes[i] = c.places[entry] - 1
	}
}

// vector returns the rows so far. The view lasts until c next changes.
func (c *coder) vector() *Vector {
	c.view = *c.entries.Vector()
	if c.view.Len < c.rows {
		c.view.Len, c.view.Codes, c.view.Dictionary = c.rows, c.codes, NewDictionaryID()
	}
	if len(c.nulls) > 0 {
		c.nulls = memory.ResizeZeroed(c.entries.account, c.nulls, c.rows)
		c.view.Nulls = c.nulls
	}
	return &c.view
}

func (c *coder) size() int { return c.entries.Size() + 4*len(c.codes) + len(c.nulls) + c.repeated }

func (c *coder) free() {
	memory.Free(c.entries.account, c.codes)
	memory.Free(c.entries.account, c.nulls)
	memory.Free(c.entries.account, c.places)
	c.entries.Free()
	*c = coder{entries: c.entries}
}
