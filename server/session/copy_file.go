package session

import (
	"bufio"
	"context"
	"io"
	"slices"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
)

// isParquet also checks that no other option comes with that format.
func isParquet(options []bind.Option) (bool, error) {
	at := slices.IndexFunc(options, func(o bind.Option) bool { return o.Name == "format" && o.Value == string(plan.Parquet) })
	if at >= 0 && len(options) > 1 {
		return true, sqlerr.New(sqlerr.SyntaxError, `COPY option "%s" cannot be used with FORMAT parquet`, options[vector.Bit(at == 0)].Name)
	}
	return at >= 0, nil
}

// copyFromFiles loads the files that a path or a glob names.
func (s *Session) copyFromFiles(p *portal, stmt *bind.CopyFrom, progress *loadProgress, open datafile.Opener) (int64, error) {
	files, err := s.engine.Node.Files.Glob(p.env.Context, stmt.Path)
	if err != nil {
		return 0, err
	}
	for _, file := range files {
		progress.total.Add(file.Size)
	}
	feed := s.engine.Node.Files.NewFeed(p.env, files, func(file plan.File, input datafile.Input) (plan.Feed, error) {
		return open(file, countedInput{input, progress})
	})
	defer feed.Close()
	return s.load(p, stmt, func(context.Context) (plan.Feed, error) { return countedFeed{feed, progress}, nil })
}

func (s *Session) copyFromParquet(p *portal, stmt *bind.CopyFrom, progress *loadProgress) (int64, error) {
	open := func(file plan.File, input datafile.Input) (plan.Feed, error) {
		opened, err := parquetfile.Open(p.env, file.Path, input, file.Size)
		if err != nil {
			return nil, err
		}
		return datafile.ParquetRequest{Columns: stmt.Columns, Casts: cast.Assignment}.Feed(p.env, file.Path, opened)
	}
	if stmt.Path != "" {
		return s.copyFromFiles(p, stmt, progress, open)
	}
	// The footer comes last, so the whole file has to arrive before any of it can be read.
	input, err := s.client.CopyIn(p.env.Context, len(stmt.Columns), true)
	if err != nil {
		return 0, err
	}
	defer input.Close()
	sent, err := s.engine.Node.Disk.Spool(countedReader{input, progress})
	if err != nil {
		return 0, err
	}
	defer sent.Close()
	return s.load(p, stmt, func(context.Context) (plan.Feed, error) {
		feed, err := open(plan.File{Path: "STDIN", Size: sent.Size()}, sent)
		return countedFeed{feed, progress}, err
	})
}

// copyOutput is where a COPY TO writes. Close completes it, and abort is harmless after that.
type copyOutput struct {
	io.WriteCloser
	abort func()
}

func (s *Session) openCopyOutput(p *portal, stmt *bind.CopyTo, binary bool) (copyOutput, error) {
	if stmt.Path == "" {
		return copyOutput{s.client.CopyOut(len(stmt.Query.Names), binary), func() {}}, nil
	}
	file, err := s.engine.Node.Files.Create(p.env.Context, stmt.Path)
	if err != nil {
		return copyOutput{}, err
	}
	const bufferSize = 256 << 10
	return copyOutput{bufferedFile{bufio.NewWriterSize(file, bufferSize), file.Commit}, file.Abort}, nil
}

type bufferedFile struct {
	*bufio.Writer
	commit func() error
}

func (f bufferedFile) Close() error {
	if err := f.Flush(); err != nil {
		return err
	}
	return f.commit()
}

func (s *Session) copyToParquet(p *portal, stmt *bind.CopyTo) (rows int64, err error) {
	var columns []catalog.Column
	for _, column := range queryColumns(stmt.Query) {
		columns = append(columns, catalog.Column{Name: column.Name, Type: column.Type})
	}
	output, err := s.openCopyOutput(p, stmt, true)
	if err != nil {
		return 0, err
	}
	defer output.abort()
	writer, err := parquetfile.NewWriter(p.env, output, columns)
	if err != nil {
		return 0, err
	}
	err = s.query(p, stmt.Query, func(batch *vector.Batch) error {
		rows += int64(batch.Len)
		return writer.Write(batch)
	})
	if err == nil {
		err = writer.Close()
	}
	if err != nil {
		return 0, err
	}
	p.entry.AddRows(rows)
	return rows, output.Close()
}
