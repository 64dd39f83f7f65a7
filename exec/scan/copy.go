package scan

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/files/bytestream"
	"github.com/shoaldb/shoal/storage/files/csv"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// Load is a COPY FROM as its coordinator sees it.
type Load struct {
	// Stdin is the client's input, or nil. Closing it ends a Read that waits.
	Stdin io.ReadCloser
	// Bytes and Rows count what this node has read so far.
	Bytes, Rows atomic.Int64
}

func (l *Load) countRows(n int) {
	if l != nil {
		l.Rows.Add(int64(n))
	}
}

func (l *Load) countBytes(n int, err error) (int, error) {
	if l != nil {
		l.Bytes.Add(int64(n))
	}
	return n, err
}

// Read reads the client's input.
func (l *Load) Read(dst []byte) (int, error) { return l.countBytes(l.Stdin.Read(dst)) }

type countedInput struct {
	datafile.Input
	load *Load
}

func (c countedInput) ReadAt(dst []byte, offset int64) (int, error) {
	return c.load.countBytes(c.Input.ReadAt(dst, offset))
}

// SkippedRows is the metric that counts the rows that ON_ERROR ignore has left out.
const SkippedRows = "rows_skipped"

func (s *feedScan) copyFromClient(source *plan.Stdin) (plan.Feed, error) {
	// A load that has failed must not wait for a client that has paused.
	stop := context.AfterFunc(s.task.Env.Context, func() { _ = s.Load.Stdin.Close() })
	s.cleanups = append(s.cleanups, func() { stop() })
	files, options, err := datafile.CopiedFiles(source.Fields, source.Copy)
	if err != nil {
		return nil, err
	}
	input := io.Reader(s.Load)
	switch files.Format {
	case plan.CSV:
		format, err := datafile.CopyFormat(s.task.Env, files)
		if err != nil {
			return nil, err
		}
		return s.textFeed(format, source.Copy, source.Copy.Table, input), nil
	case plan.Parquet:
		// The footer comes last, so the whole file has to arrive before any of it can be read.
		sent, err := s.task.Disk.Spool(input)
		if err != nil {
			return nil, err
		}
		s.cleanups = append(s.cleanups, func() { _ = sent.Close() })
		input = datafile.Reader(plan.Parquet, sent, sent.Size())
	}
	feed, done, err := datafile.Request{Files: files, Columns: files.Fields}.Read(s.task.Env, source.Name(false), input, options)
	if err == nil {
		s.cleanups = append(s.cleanups, done)
	}
	return feed, err
}

// textOpener opens files in PostgreSQL's formats, which may be compressed.
func (s *feedScan) textOpener(files *plan.Files) (datafile.Opener, error) {
	format, err := datafile.CopyFormat(s.task.Env, files)
	return func(file plan.File, input datafile.Input) (plan.Feed, func(), error) {
		content, err := bytestream.Decompress(datafile.Reader(plan.CSV, countedInput{input, s.Load}, file.Size))
		if err != nil {
			return nil, nil, tabular.Placed(err, file.Path, 0)
		}
		rows := s.textFeed(format, *files.Copy, files.Copy.Table+" from "+file.Path, namedReader{content, file.Path})
		feed, err := datafile.WithPath(s.task.Env, files, file.Path, rows)
		return feed, nil, err
	}, err
}

// namedReader blames a file for what its decompressor finds.
type namedReader struct {
	io.Reader
	name string
}

func (r namedReader) Read(dst []byte) (int, error) {
	n, err := r.Reader.Read(dst)
	if sqlerr.Is(err, sqlerr.InternalError) && !errors.Is(err, io.EOF) {
		err = tabular.Placed(err, r.name, 0)
	}
	return n, err
}

func (s *feedScan) textFeed(format *csv.Format, how plan.Copy, name string, input io.Reader) plan.Feed {
	feed := format.NewFeed(s.task.Env, csv.Source{Input: input, Table: name, MorselRows: how.MorselRows, Account: s.task.Account})
	s.cleanups = append(s.cleanups, func() { s.task.Stats.Add(SkippedRows, feed.Skipped()) })
	return feed
}
