package window

import (
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const pageRows = vector.BatchSize

// pagedTable holds rows that are written once and then read by number. Its full pages spill.
type pagedTable struct {
	spiller *spill.Spiller
	columns []types.Type
	pages   []*spill.Chunk
	spilled int // how many leading pages are on disk
	tail    *vector.Table
	slicer  vector.BatchPicker
}

func (t *pagedTable) len() int32 { return int32(len(t.pages)*pageRows + t.tail.Len) }

// append adds n rows.
func (t *pagedTable) append(n int, columns ...*vector.Vector) error {
	for from := 0; from < n; {
		to := min(n, from+pageRows-t.tail.Len)
		t.tail.Append(t.slicer.Slice(columns, from, to))
		from = to
		if t.tail.Len == pageRows {
			if err := t.turnPage(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *pagedTable) turnPage() error {
	t.pages, t.tail = append(t.pages, t.spiller.NewChunk(t.columns, t.tail)), t.spiller.NewTable(t.columns)
	wanted, err := t.spiller.Wanted()
	for ; wanted && err == nil && t.spilled < len(t.pages); t.spilled++ {
		err = t.pages[t.spilled].Spill()
	}
	return err
}

func (t *pagedTable) free() {
	for _, page := range t.pages {
		page.Free()
	}
	t.tail.Free()
}

// reader reads the rows of a paged table that will not change. It keeps a few pages open,
// which is enough to follow the edges of a frame.
type reader struct {
	pagedTable *pagedTable
	open       [4]openPage // the last used first
}

type openPage struct {
	number int32
	rows   *vector.Batch
	done   func()
}

// pageOf returns the page in which a row is at row%pageRows. It lasts until the next call.
func (r *reader) pageOf(row int32) (*vector.Batch, error) {
	if last := &r.open[0]; last.number == row/pageRows && last.rows != nil {
		return last.rows, nil
	}
	return r.turnTo(row / pageRows)
}

func (r *reader) turnTo(number int32) (_ *vector.Batch, err error) {
	slot := 0
	for slot < len(r.open)-1 && r.open[slot].number != number {
		slot++
	}
	page := r.open[slot]
	if page.number != number || page.rows == nil {
		page.close()
		page = (openPage{number: number})
		if int(number) < len(r.pagedTable.pages) {
			page.rows, page.done, err = r.pagedTable.pages[number].Open()
		} else {
			page.rows = r.pagedTable.tail.Batch()
		}
	}
	copy(r.open[1:], r.open[:slot])
	r.open[0] = page
	return page.rows, err
}

// number reads an integer column.
func (r *reader) number(row int32, column int) (int32, error) {
	page, err := r.pageOf(row)
	if err != nil {
		return 0, err
	}
	return vector.Values[int32](page.Columns[column])[row%pageRows], nil
}

// gather appends the listed rows of the first column to out. It overwrites the list.
func (r *reader) gather(rows []int32, out *vector.Builder) error {
	for len(rows) > 0 {
		page, err := r.pageOf(rows[0])
		if err != nil {
			return err
		}
		n := 0
		for number := rows[0] / pageRows; n < len(rows) && rows[n]/pageRows == number; n++ {
			rows[n] %= pageRows
		}
		out.AppendRows(page.Columns[0], rows[:n])
		rows = rows[n:]
	}
	return nil
}

func (p openPage) close() {
	if p.done != nil {
		p.done()
	}
}
