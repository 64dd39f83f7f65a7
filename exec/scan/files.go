package scan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/storage/files/datafile"
)

// readFiles returns this node's part of the files. For COPY its feed has all their fields, and otherwise those that the scan reads.
func (s *feedScan) readFiles(files *plan.Files) (plan.Feed, error) {
	env, request, own := s.task.Env, datafile.Request{Files: files, Columns: files.Fields}, files.List
	if files.Copy == nil {
		request.Columns = nil
		for _, column := range s.node.Read {
			request.Columns = append(request.Columns, column.Stored)
		}
		if env.Settings.EnableBlockPruning {
			own = datafile.Prune(env, files, s.node.Filter, s.node.Read)
		}
	}
	if s.Split.Place == 0 && len(files.Folders) > 0 {
		s.task.Stats.Add("files_pruned", int64(len(files.List)-len(own)))
	}
	// The nodes take turns at files, or at the row groups of a few files of Parquet.
	const filesEnough = 8
	byGroup := files.Format == plan.Parquet && s.Split.Of > 1 && len(own) < filesEnough*s.Split.Of
	if !byGroup {
		own = slices.DeleteFunc(slices.Clone(own), func(file plan.File) bool {
			return !s.takesNext() || files.Copy == nil && s.fateOf(request.PathBounds(env, file.Path)) != groupRead
		})
	}
	request.Keep = func(bounds datafile.Bounds) bool {
		return (!byGroup || s.takesNext()) && (files.Copy != nil || s.keepsGroup(bounds))
	}
	open, err := s.opener(request)
	if err != nil {
		return nil, err
	}
	feed := s.Files.NewFeed(env.Context, files.Format, own, open)
	s.cleanups = append(s.cleanups, feed.Close)
	return feed, nil
}

func (s *feedScan) takesNext() bool {
	s.seen++
	return (s.seen-1)%s.Split.Of == s.Split.Place
}

func (s *feedScan) opener(request datafile.Request) (datafile.Opener, error) {
	files := request.Files
	if files.Copy != nil && files.Format == plan.CSV {
		return s.textOpener(files)
	}
	options, err := datafile.OptionsOf(files)
	return func(file plan.File, input datafile.Input) (plan.Feed, func(), error) {
		if files.Copy != nil {
			input = countedInput{input, s.Load}
		}
		return request.Read(s.task.Env, file.Path, datafile.Reader(files.Format, input, file.Size), options)
	}, err
}

const groupRead = "blocks_read"

func (s *feedScan) keepsGroup(bounds datafile.Bounds) bool {
	fate := s.fateOf(bounds)
	s.task.Stats.Add(groupRead, 0)
	s.task.Stats.Add("blocks_pruned", 0)
	s.task.Stats.Add(fate, 1)
	return fate == groupRead
}

// fateOf returns the metric that counts some rows: groupRead, if their bounds leave room for one that passes the filters.
func (s *feedScan) fateOf(bounds datafile.Bounds) string {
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
	switch {
	case !s.task.Env.Settings.EnableBlockPruning:
	case s.node.Filter != nil && !group.mayHold(s.node.Filter):
		return "blocks_pruned"
	case slices.ContainsFunc(s.node.Dynamic, excludes):
		return "dynamic_filter_blocks_pruned"
	}
	return groupRead
}
