package csv

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

const (
	windowBytes   = 256 << 10
	maxChunkBytes = 64 << 20
	maxRowBytes   = 512 << 20 // keeps every offset in a chunk, scratch included, within 32 bits
)

const byteOrderMark = "\ufeff"

// Source is an input to read, and what for.
type Source struct {
	Input io.Reader
	// Table is the name that errors give.
	Table string
	// MorselRows is the most rows in one morsel: the table's rows_per_block.
	MorselRows int
	// Account is charged for all buffers. Closing it frees what a failed load leaves.
	Account *memory.Account
}

// Feed is a plan.Feed that cuts its input into chunks of whole rows.
type Feed struct {
	source  Source
	skipped atomic.Int64
	env     *function.Env
	scanner rowScanner
	// input is the source's, or else the transcoder.
	input      io.Reader
	transcoder transcoder

	window    []byte // input, of which window[:scanned] is in rows already
	scanned   int
	exhausted bool // nothing follows the window
	started   bool
	finished  bool
	lastSize  int // of the previous chunk, as a guess at the next
}

// NewFeed returns the rows of a file, with a vector for each of the format's columns.
// Unless it fails, it reads the input to its end, past any end marker.
func (f *Format) NewFeed(env *function.Env, source Source) *Feed {
	feed := &Feed{source: source, env: env, scanner: rowScanner{Format: f}, input: source.Input}
	if f.transcodes() {
		feed.transcoder.text, feed.input = f.encoding.NewReader(source.Input), &feed.transcoder
	}
	return feed
}

// Skipped returns how many rows ON_ERROR ignore has left out so far.
func (f *Feed) Skipped() int64 { return f.skipped.Load() }

// Next returns the next morsel, or nil at the end.
func (f *Feed) Next() (plan.Morsel, error) {
	if !f.started {
		f.started = true
		if err := f.start(); err != nil {
			return nil, err
		}
	}
	if f.finished {
		memory.Free(f.source.Account, f.window)
		f.window = nil
		return nil, nil
	}
	c, err := f.cut(max(f.source.MorselRows, 1))
	if err != nil {
		return nil, err
	}
	return c.convert, nil
}

// start consumes the byte order mark and the header.
func (f *Feed) start() (err error) {
	if err := f.refill(); err != nil {
		return err
	}
	if f.scanner.binary {
		f.scanned, err = binaryHeaderSize(f.window)
		return err
	}
	if bytes.HasPrefix(f.window, []byte(byteOrderMark)) {
		f.scanned = len(byteOrderMark)
	}
	if f.scanner.header == headerAbsent {
		return nil
	}
	c, err := f.cut(1)
	if err != nil {
		return err
	}
	defer c.account.Close()
	return c.checkHeader()
}

// cut takes up to limit rows. A fault in the data ends the chunk and is left in it,
// since one of its rows may hold an earlier one.
func (f *Feed) cut(limit int) (*chunk, error) {
	c := &chunk{
		Format: f.scanner.Format, env: f.env, table: f.source.Table, skipped: &f.skipped,
		start: f.scanner, account: f.source.Account.Child("COPY", 0),
	}
	c.data = memory.Make[byte](c.account, f.lastSize)[:0]
	for byteLimit := f.chunkBytes(); !f.finished && len(c.rows) < limit && len(c.data) < byteLimit; {
		if err := f.take(c, limit); err != nil {
			c.account.Close()
			return nil, err
		}
	}
	f.lastSize, c.unconverted = min(len(c.data), maxChunkBytes), f.transcoder.fault
	return c, nil
}

func (f *Feed) chunkBytes() int {
	if f.source.Account == nil {
		return maxChunkBytes
	}
	const shareOfRoom = 32
	return int(min(maxChunkBytes, max(f.source.Account.Room()/shareOfRoom, 1)))
}

// take moves the window's whole rows to c, and reads on if it wants more.
func (f *Feed) take(c *chunk, limit int) error {
	from := f.scanned
	var row extent
	for !f.finished && len(c.rows) < limit {
		var err error
		if row, err = f.scanner.next(f.window[f.scanned:], f.exhausted); err != nil {
			c.fault, f.finished = f.rowFault(row, err), true
			break
		}
		if row.size == 0 {
			f.finished = f.exhausted
			break
		}
		if row.length > 0 || !row.last {
			start := len(c.data) + f.scanned - from
			c.rows = memory.Resize(c.account, c.rows, len(c.rows)+1)
			c.rows[len(c.rows)-1] = span{uint32(start), uint32(start + row.length)}
		}
		f.scanned += row.size
		f.finished = row.last
	}
	if err := c.extend(f.window[from:f.scanned]); err != nil {
		return err
	}
	switch {
	case row.last && c.fault == nil && (!f.exhausted || f.transcoder.fault != nil):
		_, err := io.Copy(io.Discard, f.source.Input)
		return err
	case !f.finished && row.size == 0:
		return f.refill()
	}
	return nil
}

// rowFault places an error met after row.length bytes of a row. Bad encoding comes
// first, as the likelier cause: UTF-16 looks like mixed line endings.
func (f *Feed) rowFault(row extent, err error) error {
	if _, bad := checkUTF8(f.window[f.scanned:][:row.length]); bad != nil {
		err = cmp.Or(f.transcoder.fault, bad)
	}
	return place{f.source.Table, f.scanner.line}.wrap(err)
}

// refill keeps the window's unscanned bytes and reads at least as many again, so
// that scanning a long row afresh each time takes linear time in all.
func (f *Feed) refill() error {
	if err := f.env.Context.Err(); err != nil {
		return err
	}
	kept := copy(f.window, f.window[f.scanned:])
	here := place{f.source.Table, f.scanner.line + 1}
	if kept >= maxRowBytes {
		return here.wrap(sqlerr.New(sqlerr.ProgramLimitExceeded, "row is longer than %d bytes", maxRowBytes).
			WithHint("A quote may not have been closed."))
	}
	size := min(max(windowBytes, 2*kept), maxRowBytes)
	if size > cap(f.window) {
		if err := f.source.Account.Require(int64(size)); err != nil {
			return here.wrap(err)
		}
	}
	f.window, f.scanned = memory.Resize(f.source.Account, f.window[:kept], size), 0
	for kept < size && !f.exhausted {
		// Not io.ReadFull, which would let a connection's io.ErrUnexpectedEOF pass for the end.
		n, err := f.input.Read(f.window[kept:])
		kept += n
		f.exhausted = errors.Is(err, io.EOF)
		if err != nil && !f.exhausted {
			return err
		}
	}
	f.window = f.window[:kept]
	return nil
}
