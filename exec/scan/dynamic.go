package scan

import (
	"github.com/shoaldb/shoal/exec/dynfilter"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// dynamicTest is one worker's use of a dynamic filter, and its record of whether that pays.
type dynamicTest struct {
	entry  *dynfilter.Entry
	expr   *expr.Expr
	key    *expr.Program
	tester dynfilter.Tester

	seen, passed int // in the current trial
	passRate     float64
	rest         int // batches to sit out
	nextRest     int
}

const (
	trialRows = 2 * vector.BatchSize
	// Above this rate, testing and selecting cost more than the join would spend on the rows dropped.
	maxPassRate = 0.7
	firstRest   = 16
	longestRest = 512
)

// mayMatch reports whether the block's bucket and bounds leave room for a key that passes.
func (d *dynamicTest) mayMatch(p pruner, place int) bool {
	filter := d.entry.Filter()
	if filter == nil {
		return true
	}
	if bucket, buckets := p.bucketBy(d.expr, place); buckets > 1 && !filter.MayBeIn(bucket, buckets) {
		return false
	}
	x, known := p.extentOf(d.expr, place)
	return !known || filter.MayMatch(d.expr.Type, x.least, x.greatest, x.hasNulls, x.hasValues)
}

// bucketBy returns a block's bucket and how many its partition has, if e alone chooses a row's bucket, and otherwise zeros.
func (p pruner) bucketBy(e *expr.Expr, place int) (bucket, buckets int) {
	table, block := p.node.Table(), p.index.Blocks[place]
	column, isColumn := storedColumn(p.node, e)
	if by := table.Distribution.Columns; !isColumn || len(by) != 1 || table.Columns[by[0]].ID != column.ID {
		return 0, 0
	}
	if partition := table.Partitioning.Partition(block.Partition); partition != nil {
		return block.Bucket, partition.Buckets
	}
	return block.Bucket, table.Distribution.Buckets
}

// narrow returns those of rows that pass, or all of them while the filter is missing or resting.
func (d *dynamicTest) narrow(b *vector.Batch, rows []int32) []int32 {
	filter := d.entry.Filter()
	d.rest--
	if d.rest >= 0 || filter == nil || !filter.TestsRows() {
		return rows
	}
	selection := rows
	if len(rows) == b.Len {
		selection = nil
	}
	keys, err := d.key.EvalRows(b, selection)
	if err != nil {
		// The row that failed may never reach the join. If it does, the join raises the error.
		d.rest = longestRest
		return rows
	}
	passed := d.tester.Keep(filter, keys[0], rows)
	d.record(len(rows), len(passed))
	return passed
}

func (d *dynamicTest) record(seen, passed int) {
	d.seen, d.passed = d.seen+seen, d.passed+passed
	if d.seen < trialRows {
		return
	}
	d.passRate, d.seen, d.passed = float64(d.passed)/float64(d.seen), 0, 0
	if d.passRate > maxPassRate {
		d.nextRest = min(longestRest, max(firstRest, 2*d.nextRest))
	} else {
		d.nextRest = 0
	}
	d.rest = d.nextRest
}
