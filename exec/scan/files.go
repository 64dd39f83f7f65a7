package scan

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/stream"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
)

// Turn is a node's place among those that read the same files.
type Turn struct{ Place, Of int }

// Files is the operator for an External that has Files. The nodes take turns at CSV files, and at Parquet's row groups.
func Files(task *pipeline.Task, node *plan.External, access datafile.Access, turn Turn, out pipeline.Sink) error {
	s := &fileScan{task: task, node: node, turn: turn}
	for _, position := range node.From {
		s.columns = append(s.columns, node.Files.Columns[position])
	}
	files, open := node.Files.List, s.openParquet
	if node.Files.Format == plan.CSV {
		files, open = slices.DeleteFunc(slices.Clone(files), func(plan.File) bool { return !s.takesNext() }), s.openSheet
	}
	feed := access.NewFeed(task.Env, files, open)
	defer feed.Close()
	return stream.External(task, &plan.External{Open: func(context.Context) (plan.Feed, error) { return feed, nil }}, out)
}

type fileScan struct {
	task    *pipeline.Task
	node    *plan.External
	columns []catalog.Column
	turn    Turn
	seen    int
}

func (s *fileScan) takesNext() bool {
	s.seen++
	return (s.seen-1)%s.turn.Of == s.turn.Place
}

func (s *fileScan) openSheet(file plan.File, input datafile.Input) (plan.Feed, error) {
	opened, err := datafile.ReopenSheet(file.Path, datafile.Sequential(input, file), s.node.Files.Options, s.node.Files.Columns)
	if err != nil {
		return nil, err
	}
	positions, err := datafile.Positions(file.Path, opened.Columns(), s.columns)
	return opened.Feed(s.task.Env, positions), err
}

func (s *fileScan) openParquet(file plan.File, input datafile.Input) (plan.Feed, error) {
	opened, err := parquetfile.Open(s.task.Env, file.Path, input, file.Size)
	if err != nil {
		return nil, err
	}
	return datafile.ParquetRequest{Columns: s.columns, Casts: cast.Implicit, Keep: s.keeps}.Feed(s.task.Env, file.Path, opened)
}

func (s *fileScan) keeps(bounds func(column int) (least, greatest types.Value)) bool {
	if !s.takesNext() {
		return false
	}
	kept := s.node.Hint == nil || !s.task.Env.Settings.EnableBlockPruning || extents(func(e *expr.Expr) (x extent, known bool) {
		column := plan.Position(s.node.Output, e.Uncast().Column)
		if column >= 0 {
			x.least, x.greatest = bounds(column)
		}
		x.hasNulls, x.hasValues = true, true
		return x, column >= 0
	}).mayHold(s.node.Hint)
	s.task.Stats.Add("blocks_read", int64(vector.Bit(kept)))
	s.task.Stats.Add("blocks_pruned", int64(vector.Bit(!kept)))
	return kept
}
