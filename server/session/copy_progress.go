package session

import (
	"io"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/datafile"
)

// loadProgress counts what a COPY FROM has read, for other sessions to see.
type loadProgress struct {
	stmt               *bind.CopyFrom
	bytes, total, rows atomic.Int64
}

// trackLoad shows a load until stop is called.
func (s *Session) trackLoad(stmt *bind.CopyFrom) (progress *loadProgress, stop func()) {
	progress = &loadProgress{stmt: stmt}
	s.publish(func(a *activity) { a.load = progress })
	return progress, func() { s.publish(func(a *activity) { a.load = nil }) }
}

func (l *loadProgress) describe() *pgcatalog.Load {
	if l == nil {
		return nil
	}
	return &pgcatalog.Load{Table: l.stmt.Table.ID, FromFile: l.stmt.Path != "", Bytes: l.bytes.Load(), TotalBytes: l.total.Load(), Rows: l.rows.Load()}
}

type countedReader struct {
	io.Reader
	*loadProgress
}

func (c countedReader) Read(dst []byte) (int, error) {
	n, err := c.Reader.Read(dst)
	c.bytes.Add(int64(n))
	return n, err
}

type countedInput struct {
	datafile.Input
	*loadProgress
}

func (c countedInput) ReadAt(dst []byte, offset int64) (int, error) {
	n, err := c.Input.ReadAt(dst, offset)
	c.bytes.Add(int64(n))
	return n, err
}

type countedFeed struct {
	plan.Feed
	*loadProgress
}

func (c countedFeed) Next() (plan.Morsel, error) {
	morsel, err := c.Feed.Next()
	if morsel == nil {
		return nil, err
	}
	return func(emit func(*vector.Batch) error) error {
		return morsel(func(b *vector.Batch) error {
			c.rows.Add(int64(b.Len))
			return emit(b)
		})
	}, err
}
