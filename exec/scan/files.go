package scan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
)

// queryFiles is read_csv and read_parquet. Its feed has just the columns that the scan reads.
func (s *feedScan) queryFiles(files *plan.Files) plan.Feed {
	var columns []catalog.Column
	for _, column := range s.node.Read {
		columns = append(columns, column.Stored)
	}
	if files.Format == plan.Parquet {
		return s.openFiles(files, s.parquetOpener(datafile.ParquetRequest{Columns: columns, Casts: cast.Implicit, Keep: s.keepsGroup}))
	}
	return s.openFiles(files, func(file plan.File, input datafile.Input) (plan.Feed, error) {
		opened, err := datafile.ReopenSheet(file.Path, datafile.Sequential(input, file), files.Options, files.Fields)
		if err != nil {
			return nil, err
		}
		positions, err := datafile.Positions(file.Path, opened.Columns(), columns)
		return opened.Feed(s.task.Env, positions), err
	})
}

// openFiles returns this node's part of the files. The nodes take turns at files of text, and at Parquet's row groups.
func (s *feedScan) openFiles(files *plan.Files, open datafile.Opener) plan.Feed {
	own := files.List
	if files.Format != plan.Parquet {
		own = slices.DeleteFunc(slices.Clone(own), func(plan.File) bool { return !s.takesNext() })
	}
	feed := s.Files.NewFeed(s.task.Env, own, open)
	s.cleanups = append(s.cleanups, feed.Close)
	return feed
}

func (s *feedScan) takesNext() bool {
	s.seen++
	return (s.seen-1)%s.Split.Of == s.Split.Place
}

func (s *feedScan) parquetOpener(request datafile.ParquetRequest) datafile.Opener {
	return func(file plan.File, input datafile.Input) (plan.Feed, error) {
		opened, err := parquetfile.Open(s.task.Env, file.Path, input, file.Size)
		if err != nil {
			return nil, err
		}
		return request.Feed(s.task.Env, file.Path, opened)
	}
}

// keepsGroup reports whether a row group is this node's, and its bounds leave room for a row that passes the filters.
func (s *feedScan) keepsGroup(bounds func(column int) (least, greatest types.Value)) bool {
	if !s.takesNext() {
		return false
	}
	group := extents(func(e *expr.Expr) (x extent, known bool) {
		column := slices.IndexFunc(s.node.Read, func(c plan.ScanColumn) bool { return c.ID == e.Uncast().Column })
		if column >= 0 {
			x.least, x.greatest = bounds(column)
		}
		x.hasNulls, x.hasValues = true, true
		return x, column >= 0
	})
	excludes := func(target plan.FilterTarget) bool {
		filter := s.registry.Entry(target.ID).Filter()
		x, known := group(target.Key)
		return filter != nil && known && !filter.MayMatch(target.Key.Type, x.least, x.greatest, x.hasNulls, x.hasValues)
	}
	fate := "blocks_read"
	switch {
	case !s.task.Env.Settings.EnableBlockPruning:
	case s.node.Filter != nil && !group.mayHold(s.node.Filter):
		fate = "blocks_pruned"
	case slices.ContainsFunc(s.node.Dynamic, excludes):
		fate = "dynamic_filter_blocks_pruned"
	}
	s.task.Stats.Add("blocks_read", 0)
	s.task.Stats.Add("blocks_pruned", 0)
	s.task.Stats.Add(fate, 1)
	return fate == "blocks_read"
}
