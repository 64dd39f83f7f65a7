package datafile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/files/tabular"
	"github.com/shoaldb/shoal/storage/object"
)

// bytesPerCell is a guess, by which the rows of a text file are estimated.
const bytesPerCell = 8

// outlineKey is a version of a file on S3, and how it was read.
type outlineKey struct {
	file plan.File
	how  string
}

// NewAccess returns one that remembers the outlines of files on S3.
func NewAccess(dir string, s3 *object.Client) Access {
	const remembered = 4096
	outlines, _ := lru.New[outlineKey, Outline](remembered) // only a size below 1 fails
	return Access{dir: dir, s3: s3, outlines: outlines}
}

// Describe finds the files of a read_ function, and opens those that the query may read to learn their columns.
func (a Access) Describe(env *function.Env, call plan.FileCall, parseType TypeParser) (*plan.Files, error) {
	if _, given := call.Options[strictOption.Name]; given {
		return nil, errUnknownOption(strictOption.Name)
	}
	options, err := ReadOptions(call.Format, call.Options)
	if err != nil {
		return nil, err
	}
	files := &plan.Files{Pattern: call.Pattern, Format: call.Format, Options: call.Options, Everywhere: IsShared(call.Pattern)}
	if files.List, err = a.Glob(env.Context, call.Pattern); err != nil {
		return nil, err
	}
	likely := options.likelyFiles(env, files.List, call.Where)
	outlines, err := a.outlinesOf(env, files, likely, options)
	if err != nil {
		return nil, err
	}
	if err := options.Unite(files, outlines, parseType); err != nil {
		return nil, err
	} else if len(files.Fields) == 0 {
		return nil, tabular.Malformed("%s: it has no rows", call.Pattern)
	}
	var rows, size int64
	for i, outline := range outlines {
		rows, size = rows+outline.Rows, size+likely[i].Size
	}
	if call.Format != plan.Parquet {
		rows = size / int64(bytesPerCell*len(files.Fields))
	}
	files.Rows = float64(rows) / float64(max(size, 1)) * float64(files.Bytes())
	return files, nil
}

// likelyFiles returns those whose folders pass a query's condition, or else the first.
func (o *Options) likelyFiles(env *function.Env, list []plan.File, where plan.FolderCondition) []plan.File {
	byFolder := &plan.Files{List: list}
	o.addFolders(byFolder)
	if where == nil || len(byFolder.Fields) == 0 {
		return list
	}
	condition, columns := where(byFolder.Fields)
	if likely := Prune(env, byFolder, condition, columns); len(likely) > 0 {
		return likely
	}
	return list[:1]
}

// outlinesOf returns one for each of some of the files.
func (a Access) outlinesOf(env *function.Env, files *plan.Files, list []plan.File, options *Options) ([]Outline, error) {
	how := fmt.Sprintf("%s %q %q", files.Format, files.Options, options.sheet.Expected)
	outlines := make([]Outline, len(list))
	var unknown []plan.File
	var places []int
	for i, file := range list {
		var known bool
		outlines[i], known = a.outlines.Get(outlineKey{file, how})
		if !known {
			unknown, places = append(unknown, file), append(places, i)
		}
	}
	// A sample of text takes memory and a core, and a footer mostly waits.
	const samplesAtOnce, footersAtOnce = 2, 16
	var readers errgroup.Group
	readers.SetLimit(samplesAtOnce)
	preload := smallFiles
	if files.Format == plan.Parquet {
		readers.SetLimit(footersAtOnce)
		preload = func(size int64) int64 { return min(size, usualFooter) }
	}
	queue := a.newQueue(env.Context, unknown, preload)
	defer queue.close()
	failures := make([]error, len(list))
	var failed atomic.Bool
	var latest atomic.Pointer[Outline]
	for _, place := range places {
		file, input, err := queue.next()
		if err != nil {
			failures[place] = err
			break
		}
		readers.Go(func() error {
			defer input.Close()
			outlines[place], failures[place] = outlineOf(env, file, files.Format, input, options)
			outlines[place].shareColumns(latest.Load())
			latest.Store(&outlines[place])
			if failures[place] != nil {
				failed.Store(true)
			} else if IsShared(file.Path) && file.Version != "" {
				a.outlines.Add(outlineKey{file, how}, outlines[place])
			}
			return nil
		})
		if failed.Load() {
			break
		}
	}
	_ = readers.Wait() // the earliest file's failure is the one to report
	return outlines, cmp.Or(failures...)
}

// shareColumns saves memory, since most files of a lake have the same.
func (o *Outline) shareColumns(other *Outline) {
	if other != nil && slices.EqualFunc(o.Columns, other.Columns, func(a, b catalog.Column) bool { return a.Name == b.Name && a.Type == b.Type }) {
		o.Columns = other.Columns
	}
}

func outlineOf(env *function.Env, file plan.File, format plan.FileFormat, input Input, options *Options) (_ Outline, err error) {
	defer sqlerr.Recover(&err)
	if env.Context.Err() != nil {
		return Outline{}, context.Cause(env.Context)
	}
	opened, err := Open(env, file.Path, format, Reader(format, input, file.Size), options)
	if err != nil {
		return Outline{}, err
	}
	defer opened.Close()
	return opened.Outline(env.Context)
}
