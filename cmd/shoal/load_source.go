package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/storage/files/bytestream"
	"github.com/shoaldb/shoal/storage/files/datafile"
)

const standardInput = "-"

func expandPaths(args []string) (paths []string, _ error) {
	for _, arg := range args {
		names := []string{arg}
		if arg != standardInput {
			var err error
			if names, err = datafile.Expand(arg); err != nil {
				return nil, err
			}
		}
		paths = append(paths, names...)
	}
	return paths, nil
}

// sources opens the files of a load: once for their columns, and again for their rows.
type sources struct {
	env    *function.Env
	format plan.FileFormat
	stdin  io.Reader
	// sizes lacks the paths that are not regular files, and so can be opened only once.
	sizes map[string]int64
	paths int
	// held are open, and have been sampled and no more.
	held map[string]*source

	progress *mpb.Progress
	bar      *mpb.Bar
}

// source is an open file.
type source struct {
	*datafile.File
	input io.Closer
}

func (s *source) close() {
	s.Close()
	_ = s.input.Close() // it was only read
}

// newSources shows how much has been read, if stderr is a terminal.
func newSources(env *function.Env, format plan.FileFormat, stdin io.Reader, stderr io.Writer, paths []string) *sources {
	s := &sources{env: env, format: format, stdin: stdin, sizes: map[string]int64{}, held: map[string]*source{}}
	var total int64
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		s.paths++
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && path != standardInput {
			s.sizes[path], total = info.Size(), total+info.Size()
		}
	}
	s.progress = mpb.New(mpb.WithOutput(stderr), mpb.WithWidth(40))
	s.bar = s.progress.AddBar(0, mpb.AppendDecorators(decor.CurrentKibiByte("% .1f")))
	s.bar.SetTotal(total, false)
	return s
}

// startProgress forgets what sampling has read.
func (s *sources) startProgress() {
	if len(s.held) == 0 {
		s.bar.SetCurrent(0)
	}
}

func (s *sources) close() {
	for _, held := range s.held {
		held.close()
	}
	s.bar.Abort(true)
	s.progress.Wait()
}

func (s *sources) canBeReadAgain() bool { return len(s.sizes) == s.paths }

// outline keeps a file open if it cannot be opened again, or is the only one.
func (s *sources) outline(path string, options *datafile.Options) (datafile.Outline, error) {
	_, regular := s.sizes[path]
	if !regular && options.SamplesAll() {
		return datafile.Outline{}, fmt.Errorf("%s can be read only once, so all of it cannot be the sample", path)
	}
	opened, err := s.take(path, options)
	if err != nil {
		return datafile.Outline{}, err
	}
	if !regular || s.paths == 1 && !options.SamplesAll() {
		s.held[path] = opened
	} else {
		defer opened.close()
	}
	return opened.Outline(s.env.Context)
}

// take returns an open file, which the caller must close.
func (s *sources) take(path string, options *datafile.Options) (*source, error) {
	if held := s.held[path]; held != nil {
		delete(s.held, path)
		return held, nil
	}
	name, input := "standard input", io.NopCloser(s.stdin)
	var content *io.SectionReader
	if path != standardInput {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		name, input = path, file
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			content = io.NewSectionReader(countedFile{datafile.Pin(file, info), s.bar}, 0, info.Size())
		}
	}
	opened, err := s.open(name, input, content, options)
	if err != nil {
		_ = input.Close()
		return nil, err
	}
	return &source{opened, input}, nil
}

// open reads the content of a regular file, and otherwise the stream.
func (s *sources) open(name string, stream io.Reader, content *io.SectionReader, options *datafile.Options) (*datafile.File, error) {
	const bufferSize = 256 << 10
	if content != nil {
		stream = content
	} else if counted, err := s.bar.ProxyReader(stream); err == nil {
		stream = counted
	}
	buffered := bufio.NewReaderSize(stream, bufferSize)
	start, _ := buffered.Peek(len("PAR1") + 1) // an error comes again at the next read
	switch format := cmp.Or(s.format, formatOf(name, start)); {
	case format != plan.Parquet:
		return datafile.Open(s.env, name, format, buffered, options)
	case content == nil:
		return nil, fmt.Errorf("%s cannot be Parquet, which is read from its end", name)
	}
	return datafile.Open(s.env, name, plan.Parquet, content, options)
}

// startOfParquet matches the magic number, plain or encrypted, where it is not the start of a word such as PARENT.
var startOfParquet = regexp.MustCompile(`^PAR[1E][^ -~\t\r\n]`)

// formatOf returns nothing if the file's text must tell.
func formatOf(name string, start []byte) plan.FileFormat {
	if startOfParquet.Match(start) {
		return plan.Parquet
	}
	name = strings.TrimSuffix(strings.ToLower(name), string(bytestream.CompressionOf(name)))
	return map[string]plan.FileFormat{
		".csv": plan.CSV, ".tsv": plan.CSV, ".json": plan.JSON, ".jsonl": plan.JSON, ".ndjson": plan.JSON, ".parquet": plan.Parquet, ".xlsx": plan.Workbook,
	}[filepath.Ext(name)]
}

type countedFile struct {
	io.ReaderAt
	bar *mpb.Bar
}

func (c countedFile) ReadAt(dst []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(dst, offset)
	c.bar.IncrBy(n)
	return n, err
}
