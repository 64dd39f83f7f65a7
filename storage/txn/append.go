package txn

import (
	"cmp"
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// Append applies a write, given each node's receipt, and returns how many rows it inserted,
// updated or deleted. Its files are then the transaction's to keep or delete, even if it fails.
func (t *Txn) Append(ctx context.Context, blocks *block.Reader, receipts ...*block.Receipt) (rows int64, err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	err = checkRemovedOnce(receipts)
	for i, receipt := range receipts {
		var added int64
		if err == nil {
			added, err = t.apply(ctx, blocks, receipt)
		}
		if err != nil {
			for _, unapplied := range receipts[i:] {
				block.Discard(t.manager.store, unapplied.Objects)
			}
			return 0, err
		}
		rows += added
	}
	return rows, nil
}

// checkRemovedOnce fails if two nodes have each replaced one row.
func checkRemovedOnce(receipts []*block.Receipt) error {
	if len(receipts) < 2 {
		return nil
	}
	seen := map[int64][]block.Bitmap{}
	for _, receipt := range receipts {
		for _, r := range receipt.Removed {
			if slices.ContainsFunc(seen[r.Block], func(rows block.Bitmap) bool { return rows.Intersects(r.Rows.Bitmap) }) {
				return catalog.ErrAffectedTwice
			}
			seen[r.Block] = append(seen[r.Block], r.Rows)
		}
	}
	return nil
}

func (t *Txn) apply(ctx context.Context, blocks *block.Reader, receipt *block.Receipt) (rows int64, err error) {
	table, err := t.read().Table(receipt.Table)
	if err != nil {
		return 0, err
	}
	if err := t.checkGenerations(receipt.Objects); err != nil {
		return 0, err
	}
	var steps []step
	if len(receipt.Removed) > 0 {
		if steps, err = t.removalsOf(ctx, blocks, table, receipt.Removed); err != nil {
			return 0, err
		}
	}
	created, err := t.createAutomatic(ctx, table, receipt.NewPartitions)
	if err != nil {
		return 0, err
	}
	action := "insert into " + table.Label()
	if len(steps) > 0 && len(receipt.Segments) > 0 {
		// An update's rows are counted once, as those that it adds.
		action = "update " + table.Label()
		for i := range steps {
			steps[i].action, steps[i].rows = action, 0
		}
		steps[0].rows = receipt.Unreplaced
	}
	for i, written := range receipt.Segments {
		for j, tablet := range written.Tablets {
			written.Tablets[j].Partition = cmp.Or(tablet.Partition, created[tablet.Slot])
		}
		s := step{Change: state.Change{Append: &state.Addition{Table: table.ID, StoredSegment: state.StoredSegment{Written: written}}}, action: action, rows: written.Rows}
		if i == 0 {
			s.objects = receipt.Objects
		}
		steps = append(steps, s)
	}
	for _, s := range steps {
		rows += s.rows
	}
	return rows, t.addSteps(steps...)
}

// checkGenerations refuses files whose names would let clean-up take them while the transaction is open.
func (t *Txn) checkGenerations(objects []string) error {
	for _, name := range objects {
		if generation, _ := block.GenerationOf(name); generation < t.base.Inherited+t.manager.lease.numberOf(t.pin) {
			return sqlerr.Internal("file %q is named after a snapshot that is older than its transaction", name)
		}
	}
	return nil
}
