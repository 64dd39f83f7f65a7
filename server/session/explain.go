package session

import (
	"slices"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// explain returns the rows of EXPLAIN.
func (s *Session) explain(p *portal, stmt *bind.Explain) ([]string, error) {
	describe := s.planOf
	if stmt.Analyze {
		describe = s.analyze
	}
	described, err := describe(p, stmt)
	if err != nil {
		return nil, err
	}
	described.Planning, described.Settings = p.planning, s.planSettings()
	if !stmt.JSON {
		return described.Text(p.env, stmt.Options), nil
	}
	document, err := described.JSON(p.env, stmt.Options)
	return []string{document}, err
}

var errNoPlan = sqlerr.Unsupported("EXPLAIN of a statement that has no plan")

// queryOf returns the plan of a statement that can be explained, or nil.
func queryOf(bound bind.Statement) *plan.Query {
	switch stmt := bound.(type) {
	case *bind.Select:
		return stmt.Query
	case *bind.Insert:
		return stmt.Query
	case *bind.Modify:
		return stmt.Query
	case *bind.CreateTable:
		return stmt.Rows
	default:
		return nil
	}
}

func (s *Session) planOf(p *portal, stmt *bind.Explain) (*explain.Plan, error) {
	query := queryOf(stmt.Statement)
	if query == nil {
		return nil, errNoPlan
	}
	if err := p.optimize(query); err != nil {
		return nil, err
	}
	return s.engine.Coordinator.Explain(p.env.Context, p.env, query)
}

// analyze runs a statement, with all its effects, and returns its plan in place of its rows.
func (s *Session) analyze(p *portal, stmt *bind.Explain) (_ *explain.Plan, err error) {
	result := serializer{env: p.env, format: stmt.Serialize}
	if query, selects := stmt.Statement.(*bind.Select); selects {
		err = s.query(p, query.Query, result.push)
	} else if w := s.asWrite(p, stmt.Statement); w != nil && queryOf(stmt.Statement) != nil {
		_, err = s.runWrite(stmt.Statement, w)
	} else {
		err = errNoPlan
	}
	p.ran.Printing, p.ran.Printed = result.elapsed, result.bytes
	return &p.ran, err
}

// serializer prints rows as for a client, if it has a format, and keeps only their size and the time.
type serializer struct {
	env      *function.Env
	format   explain.RowFormat
	printers []*codec.Printer
	scratch  []byte
	bytes    int64
	elapsed  time.Duration
}

func (z *serializer) push(batch *vector.Batch) error {
	if z.format == "" {
		return nil
	}
	defer func(start time.Time) { z.elapsed += time.Since(start) }(time.Now())
	newPrinter := codec.NewPrinter
	if z.format == explain.BinaryRows {
		newPrinter = codec.NewBinaryPrinter
	}
	z.bytes += int64(batch.Len * (2 + 4*len(batch.Columns))) // a DataRow counts its values, and gives each one's length
	for i, column := range batch.Columns {
		if i == len(z.printers) {
			z.printers = append(z.printers, newPrinter(z.env, column.Type))
		}
		for row := range batch.Len {
			if !column.IsNull(row) {
				z.scratch = z.printers[i].Append(z.scratch[:0], column, row)
				z.bytes += int64(len(z.scratch))
			}
		}
	}
	return nil
}

// planSettings returns the settings that bear on a plan or its run, and are not at their defaults.
func (s *Session) planSettings() map[string]string {
	changed, groups := map[string]string{}, []settings.Group{settings.Distribution, settings.Scanning, settings.Memory}
	for _, setting := range settings.All() {
		if slices.Contains(groups, setting.Group) || setting.Name == "search_path" || setting.Name == "snapshot_at" {
			if value, _ := s.Setting(setting.Name); value != setting.Default { // it is declared, so it has one
				changed[setting.Name] = value
			}
		}
	}
	return changed
}
