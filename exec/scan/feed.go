package scan

import (
	"sync"

	"github.com/shoaldb/shoal/exec/dynfilter"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/datafile"
)

// Outside is what a scan needs to read anything but a stored table.
type Outside struct {
	Files datafile.Access
	// Split says which part of shared files is this node's.
	Split Split
	// Load is nil but on the coordinator of a COPY FROM.
	Load *Load
}

// Split is a node's place among those that read the same files.
type Split struct{ Place, Of int }

// feedScan reads a source that comes as a plan.Feed, and filters its rows as a table's are.
type feedScan struct {
	*scanning
	Outside
	// seen counts the files or row groups that have been dealt out.
	seen int
	// cleanups are run when the workers have returned.
	cleanups []func()
}

// RunFeed is the operator for files, the client's input and system relations.
func RunFeed(task *pipeline.Task, node *plan.Scan, outside Outside, registry *dynfilter.Registry, out pipeline.Sink) error {
	s := &feedScan{scanning: &scanning{task: task, node: node, registry: registry}, Outside: outside}
	defer func() {
		for _, cleanup := range s.cleanups {
			cleanup()
		}
	}()
	if err := s.awaitFilters(); err != nil {
		return err
	}
	var feed plan.Feed
	// positions says where the feed has each column that is read.
	var positions []int
	files, _ := node.Source.(*plan.Files)
	for i, column := range node.Read {
		positions = append(positions, column.Place)
		if files != nil && files.Copy == nil {
			positions[i] = i
		}
	}
	err := task.Wait(pipeline.ForInput, func() (err error) {
		switch source := node.Source.(type) {
		case *plan.Computed:
			feed, err = s.compute(source.Relation)
		case *plan.Stdin:
			feed, err = s.copyFromClient(source)
		case *plan.Files:
			feed, err = s.readFiles(source)
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.supply(&numberedFeed{feed: feed}, positions, out)
}

func (s *feedScan) supply(feed *numberedFeed, positions []int, out pipeline.Sink) error {
	return s.task.Supply(s.task.Workers(), out, func(_ *pipeline.Worker, next pipeline.LocalSink) func() (int, func() error) {
		var slicer pipeline.Slicer
		filter := s.filtering(positions, next)
		emit := func(b *vector.Batch) error {
			s.Load.countRows(b.Len)
			s.task.Stats.Add("rows_read", int64(b.Len))
			return slicer.Push(filter, b)
		}
		return func() (number int, work func() error) {
			var morsel plan.Morsel
			err := s.task.Wait(pipeline.ForInput, func() (err error) {
				number, morsel, err = feed.next()
				return err
			})
			switch {
			case err != nil:
				return number, func() error { return err }
			case morsel == nil:
				return number, nil
			}
			return number, func() error { return morsel(emit) }
		}
	})
}

// filtering returns one worker's way from a feed's batches to the scan's output.
func (s *feedScan) filtering(positions []int, next pipeline.LocalSink) pipeline.Push {
	var columns []expr.Column
	for _, column := range s.node.Read {
		columns = append(columns, column.Column)
	}
	tests := s.newTests(columns)
	read, output := &vector.Batch{Columns: make([]*vector.Vector, len(columns))}, make([]*vector.Vector, len(s.node.Output))
	var picker vector.BatchPicker
	return func(b *vector.Batch) error {
		read.Len = b.Len
		for i, position := range positions {
			read.Columns[i] = b.Columns[position]
		}
		rows, err := tests.rows(read)
		tests.report(s.task.Stats)
		if err != nil || len(rows) == 0 {
			return err
		}
		for i, column := range s.node.Output {
			output[i] = read.Columns[plan.Position(columns, column.ID)]
		}
		if len(rows) == b.Len {
			return next.Push(picker.Slice(output, 0, b.Len))
		}
		return next.Push(picker.Pick(output, rows))
	}
}

// numberedFeed lets workers take turns at a feed.
type numberedFeed struct {
	mu    sync.Mutex
	feed  plan.Feed
	taken int
	ended bool
}

func (f *numberedFeed) next() (number int, morsel plan.Morsel, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return 0, nil, nil
	}
	defer func() { f.ended = morsel == nil || err != nil }()
	defer sqlerr.Recover(&err)
	number = f.taken
	f.taken++
	morsel, err = f.feed.Next()
	return number, morsel, err
}
