package optimize

import (
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Statistics take values to be even and columns to be independent. A sample of the rows shows where they are not. It is
// noisy, so it overrules them only where the two differ by far. Nothing that could fail or have an effect is run on it, one
// that cannot be read is done without, and a table with rows that are hidden from the user has none: the plan would tell of them.

// sampledScan is a scan's part of its table's sample.
type sampledScan struct {
	catalog.Sample
	o    *optimizer
	scan *plan.Scan
	// passing has the rows for which tested holds. untested is the rest of the scan's filter.
	passing          []int32
	tested, untested []*expr.Expr
}

// Sample returns some of a scan's columns, for those of a sample of rows that its filter is not known to drop. It returns nil if there is no sample.
func Sample(env *function.Env, q *plan.Query, scan *plan.Scan, columns []expr.Column) *vector.Batch {
	o := &optimizer{env: env, sampler: q.Sampler}
	o.survey(scan)
	s := o.sample(scan)
	if s == nil {
		return nil
	}
	all := s.read(columns)
	if all == nil {
		return nil
	}
	return new(vector.BatchPicker).Pick(all.Columns, s.passing)
}

// sample returns nil if the scan has none.
func (o *optimizer) sample(scan *plan.Scan) *sampledScan {
	if o.sampler == nil || scan.Contents() == nil || scan.Concealed || findsOneRow(scan) {
		return nil
	}
	drawn, err := o.sampler.Sample(o.env.Context, scan.Contents(), o.env.Settings.EnableBlockCache)
	if err != nil || drawn == nil {
		return nil
	}
	s := &sampledScan{Sample: drawn, o: o, scan: scan, passing: vector.AllRows(len(drawn.Blocks()))}
	s.tested, s.untested = partition(scan.Filter.Conjuncts(), func(term *expr.Expr) bool {
		return !o.canFail(term) && !term.Any(isOutsideSample) && every(s.columnsOf(term), s.has)
	})
	if s.tested == nil {
		return s
	}
	condition := expr.And(s.tested...)
	columns := s.columnsOf(condition)
	rows := s.read(columns)
	if rows == nil {
		return nil
	}
	s.passing, err = expr.NewFilter(o.env, condition, columns).Rows(rows)
	if err != nil {
		return nil
	}
	return s
}

func isOutsideSample(e *expr.Expr) bool {
	return e.Op == expr.OpCall && (e.Func.OnCoordinator || e.Func.Routine != nil)
}

// findsOneRow reports whether a scan looks a row up by its key.
func findsOneRow(scan *plan.Scan) bool {
	var equated expr.ColumnSet
	for _, term := range restrictions(scan.Filter) {
		if isEquality(term) {
			equated.Add(term.Args[0].Column)
		}
	}
	return hasKeyAmong(scan, equated)
}

func (s *sampledScan) columnsOf(e *expr.Expr) (columns []expr.Column) {
	read := e.Columns()
	for _, column := range s.scan.Read {
		if read.Has(column.ID) {
			columns = append(columns, column.Column)
		}
	}
	return columns
}

func (s *sampledScan) stored(column expr.Column) plan.ScanColumn {
	return s.scan.Read[slices.IndexFunc(s.scan.Read, func(c plan.ScanColumn) bool { return c.ID == column.ID })]
}

// has leaves out the columns that would take long to read, and much room to keep, and the paths into those.
func (s *sampledScan) has(column expr.Column) bool {
	const widest = 256
	read := s.stored(column)
	stats, known := s.scan.Contents().StatsOf(read.Stored.ID)
	return known && read.Path == nil && stats.Width <= widest && column.Type.Kind != types.KindJSONB
}

// read returns all the sample's rows, or nil.
func (s *sampledScan) read(columns []expr.Column) *vector.Batch {
	rows := &vector.Batch{Len: len(s.Blocks())}
	for _, column := range columns {
		if !s.has(column) {
			return nil
		}
		v, err := s.Column(s.o.env.Context, s.stored(column).Stored)
		if err != nil {
			return nil
		}
		rows.Columns = append(rows.Columns, v)
	}
	return rows
}

// Where the sample is believed: so many of its rows are no accident, and statistics are off by such a factor.
const (
	significantRows = 8
	farOff          = 3
)

// fraction returns the share of rows that pass the tested terms, given what statistics expect.
func (s *sampledScan) fraction(expected float64) float64 {
	hits, size := float64(len(s.passing)), float64(len(s.Blocks()))
	var blocks uint64
	for _, row := range s.passing {
		blocks |= 1 << s.Blocks()[row]
	}
	// If the table is in the order of the tested column, the few blocks that pass are in the sample whole or not at all.
	const fewBlocks, smallShare = 3, 0.1
	if s.Partial() && bits.OnesCount64(blocks) < fewBlocks && expected < smallShare {
		return expected
	}
	switch {
	case hits >= significantRows && hits > farOff*expected*size, expected*size > farOff*max(hits, significantRows):
		return max(hits, 1) / size
	default:
		return expected
	}
}

// correctBySample returns how many of a table's rows pass a scan's filter, given how many statistics expect.
func (s *estimator) correctBySample(scan *plan.Scan, all, expected float64) float64 {
	if !s.samples || scan.Filter == nil {
		return expected
	}
	sampled := s.sampleOf(scan)
	if sampled == nil || sampled.tested == nil {
		return expected
	}
	tested := expected / all / max(s.selectivity(expr.And(sampled.untested...), all), 1e-9)
	found := sampled.fraction(tested)
	if found == tested {
		return expected
	}
	rows := min(expected*found/tested, all)
	for _, column := range scan.Output {
		c := s.columns[column.ID]
		c.distinct = thinned(c.domain, all, rows/all)
		s.columns[column.ID] = c
	}
	return rows
}

func (s *estimator) sampleOf(scan *plan.Scan) *sampledScan {
	sampled, asked := s.sampled[scan]
	if !asked {
		sampled = s.o.sample(scan)
		s.sampled[scan] = sampled
	}
	return sampled
}
