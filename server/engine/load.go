package engine

import (
	"github.com/shoaldb/shoal/exec/scan"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// load is a COPY FROM as other sessions see it.
type load struct {
	*scan.Load
	table catalog.ID
	// total is the size of its files.
	total int64
}

// beginLoad shows a load until endLoad, and asks the client for any input that is to come from there.
func (x *Execution) beginLoad(source plan.Source, table *catalog.Table) (_ *scan.Load, err error) {
	l := &load{Load: &scan.Load{}, table: table.ID}
	switch source := source.(type) {
	case *plan.Files:
		l.total = source.Bytes()
	case *plan.Stdin:
		if l.Stdin, err = x.client.CopyIn(x.ctx, len(source.Fields), source.Binary); err != nil {
			return nil, err
		}
	}
	x.publish(func(a *activity) { a.load = l })
	return l.Load, nil
}

func (x *Execution) endLoad(l *scan.Load) {
	if l.Stdin != nil {
		_ = l.Stdin.Close() // it was only read
	}
	x.publish(func(a *activity) { a.load = nil })
}

func (l *load) describe() *pgcatalog.Load {
	if l == nil {
		return nil
	}
	return &pgcatalog.Load{Table: l.table, FromFile: l.Stdin == nil, Bytes: l.Bytes.Load(), TotalBytes: l.total, Rows: l.Rows.Load()}
}

func (x *Execution) announceSkipped(rows int64) {
	if rows == 0 {
		return
	}
	were := "rows were"
	if rows == 1 {
		were = "row was"
	}
	x.Notify(bind.Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%d %s skipped due to data type incompatibility", rows, were))
}
