package upkeep

import (
	"cmp"
	"context"
	"slices"

	"github.com/shoaldb/shoal/exec"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/txn"
)

const (
	// A job holds 4 bytes a row while it commits, so it has at most one row for so many bytes of the budget.
	budgetPerRow = 64
	// maxJobTablets bounds a job's plan, which has a scan for each.
	maxJobTablets = 512
)

// tablet is some blocks of one tablet, in the order of their numbers. It is never empty.
type tablet []txn.Block

func (s *Service) tabletsOf(ctx context.Context, contents *catalog.Contents) (tablets []tablet, _ error) {
	places := map[catalog.Tablet]int{}
	for _, segment := range contents.Segments {
		index, err := s.config.Node.Blocks.Index(ctx, segment)
		if err != nil {
			return nil, err
		}
		for _, info := range index.Blocks {
			identity := catalog.Tablet{Partition: info.Partition, Bucket: int32(info.Bucket)}
			if _, seen := places[identity]; !seen {
				places[identity], tablets = len(tablets), append(tablets, nil)
			}
			tablets[places[identity]] = append(tablets[places[identity]], txn.Block{Segment: segment, Info: info})
		}
	}
	slices.SortFunc(tablets, func(a, b tablet) int {
		return cmp.Or(cmp.Compare(a[0].Partition, b[0].Partition), cmp.Compare(a[0].Bucket, b[0].Bucket))
	})
	return tablets, nil
}

// run is the compaction of a table that this node has locked, in jobs that each take a snapshot and commit.
type run struct {
	*Service
	env   *function.Env
	table catalog.ID
	// user is empty in the background.
	user    string
	jobRows int
	// cutRows is set if blocks came out smaller than rows_per_block, to about how many rows they have.
	cutRows int
}

// chooser returns some of the blocks of some of a table's tablets.
type chooser func(table *catalog.Table, tablets []tablet) ([]tablet, error)

// compact rewrites what choose picks from the newest snapshot.
func (r *run) compact(choose chooser) error {
	var left map[int64]bool
	for left == nil || len(left) > 0 {
		err := r.job(func(table *catalog.Table, tablets []tablet) (_ []tablet, err error) {
			if left == nil {
				tablets, err = choose(table, tablets)
			} else {
				tablets = among(tablets, left)
			}
			var next []tablet
			next, left = r.split(tablets)
			return next, err
		})
		if err != nil {
			if r.env.Context.Err() == nil && !sqlerr.Is(err, sqlerr.SerializationFailure) {
				r.Counts.CompactionFailures.Add(1)
			}
			return err
		}
	}
	return nil
}

func among(tablets []tablet, numbers map[int64]bool) (kept []tablet) {
	for _, blocks := range tablets {
		blocks = slices.DeleteFunc(blocks, func(b txn.Block) bool { return !numbers[b.Number] })
		if len(blocks) > 0 {
			kept = append(kept, blocks)
		}
	}
	return kept
}

// split returns the blocks of the next job, and the numbers of the others. It divides a tablet only if that is too large by itself.
func (r *run) split(tablets []tablet) (next []tablet, left map[int64]bool) {
	room, left := min(r.jobRows, int(r.config.Node.Budget.Limit()/budgetPerRow)), map[int64]bool{}
	for _, blocks := range tablets {
		fitting := 0
		for ; fitting < len(blocks) && room > 0 && len(next) < maxJobTablets; fitting++ {
			room -= blocks[fitting].Rows
		}
		if fitting == len(blocks) || len(next) == 0 {
			next, blocks = append(next, blocks[:fitting]), blocks[fitting:]
		}
		for _, b := range blocks {
			left[b.Number] = true
		}
	}
	return next, left
}

// job rewrites the blocks that choose picks. A table that has been dropped has none.
func (r *run) job(choose chooser) error {
	ctx := r.env.Context
	c, err := r.config.Transactions.BeginCompaction(ctx, r.table)
	if c == nil {
		if err == nil {
			_, err = choose(&catalog.Table{}, nil)
		}
		return err
	}
	defer c.Close()
	tablets, err := r.tabletsOf(ctx, c.Contents)
	if err == nil {
		tablets, err = choose(c.Table, tablets)
	}
	if err != nil || len(tablets) == 0 {
		return err
	}
	receipt, err := r.rewrite(c, tablets)
	if err != nil {
		return r.config.Transactions.Explain(ctx, c.Generation, err)
	}
	from := slices.Concat(tablets...)
	if err := c.Commit(ctx, from, receipt, r.user, &r.config.Node.Budget.Account); err != nil {
		return err
	}
	r.note(c.Table, len(from), receipt)
	return nil
}

// rewrite runs the plan on this node alone.
func (r *run) rewrite(c *txn.Compaction, tablets []tablet) (*block.Receipt, error) {
	fragment, shares, err := r.plan(c.Table, tablets)
	if err != nil {
		return nil, err
	}
	spec := exec.Spec{Fragments: fragment, Shares: shares, Facts: r.env.Facts}
	// What is read here is about to be replaced, and must not push other blocks out of the cache.
	spec.Facts.Generation, spec.Facts.Settings.EnableBlockCache = c.Generation, false
	spec.Facts.StoreFormat = r.config.Transactions.Format()
	attempt := r.config.Node.Start(r.env.Context, spec)
	defer attempt.Close()
	if err := attempt.Result(func(*vector.Batch) error { return nil }); err != nil {
		return nil, err
	}
	for _, receipt := range attempt.Receipts() {
		return receipt.Receipt, nil
	}
	return &block.Receipt{}, nil // no row was live
}

func (r *run) note(table *catalog.Table, replaced int, receipt *block.Receipt) {
	r.Counts.Compactions.Add(1)
	r.Counts.BlocksCompacted.Add(int64(replaced))
	for _, segment := range receipt.Segments {
		r.Counts.RowsCompacted.Add(segment.Rows)
		r.Counts.BytesWritten.Add(segment.Bytes)
		for _, t := range segment.Tablets {
			// The last block is short anyway, and one more may be where the tablet before it ended.
			if int64(t.Blocks-2)*int64(table.RowsPerBlock) >= t.Rows {
				r.cutRows = max(r.cutRows, int(t.Rows/int64(t.Blocks)))
			}
		}
	}
}
