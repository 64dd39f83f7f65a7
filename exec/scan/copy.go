package scan

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/csv"
	"github.com/shoaldb/shoal/storage/files/datafile"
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
	if source.Format != plan.Parquet {
		format, err := datafile.CopyFromFormat(s.task.Env, source.Fields, source.Copy)
		if err != nil {
			return nil, err
		}
		return s.textFeed(format, source.Copy, source.Copy.Table, s.Load), nil
	}
	// The footer comes last, so the whole file has to arrive before any of it can be read.
	sent, err := s.task.Disk.Spool(s.Load)
	if err != nil {
		return nil, err
	}
	s.cleanups = append(s.cleanups, func() { _ = sent.Close() })
	open := s.parquetOpener(datafile.ParquetRequest{Columns: source.Fields, Casts: cast.Assignment})
	return open(plan.File{Path: source.Name(false), Size: sent.Size()}, sent)
}

func (s *feedScan) copyFromFiles(files *plan.Files) (plan.Feed, error) {
	ownGroup := func(func(int) (least, greatest types.Value)) bool { return s.takesNext() }
	open := s.parquetOpener(datafile.ParquetRequest{Columns: files.Fields, Casts: cast.Assignment, Keep: ownGroup})
	if files.Format != plan.Parquet {
		format, err := datafile.CopyFromFormat(s.task.Env, files.Fields, *files.Copy)
		if err != nil {
			return nil, err
		}
		open = func(file plan.File, input datafile.Input) (plan.Feed, error) {
			return s.textFeed(format, *files.Copy, files.Copy.Table+" from "+file.Path, datafile.Sequential(input, file)), nil
		}
	}
	return s.openFiles(files, func(file plan.File, input datafile.Input) (plan.Feed, error) {
		return open(file, countedInput{input, s.Load})
	}), nil
}

func (s *feedScan) textFeed(format *csv.Format, how plan.Copy, name string, input io.Reader) plan.Feed {
	feed := format.NewFeed(s.task.Env, csv.Source{Input: input, Table: name, MorselRows: how.MorselRows, Account: s.task.Account})
	s.cleanups = append(s.cleanups, func() { s.task.Stats.Add(SkippedRows, feed.Skipped()) })
	return feed
}
