package txn

import (
	"context"

	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// FileDeletes commits a delete file in the place of the bitmaps of some blocks, which must have lost rows and
// must not be inline. The store must be in state.DeleteFileFormat. It fails with 40001 as Commit does.
func (c *Compaction) FileDeletes(ctx context.Context, blocks []Block, reader *block.Reader, account *memory.Account) error {
	account = account.Child("a delete file", 0)
	defer account.Close()
	var scratch []bool
	receipt, err := block.WriteDeleteFile(ctx, c.manager.store, c.Table.ID, c.Generation, len(blocks), func(i int) (_ []bool, err error) {
		scratch, err = reader.MarkDeleted(ctx, blocks[i].Segment.DeletedFrom(blocks[i].Number), 0, blocks[i].Rows, scratch)
		return scratch, err
	}, account)
	if err != nil {
		return err
	}
	filing := &state.Filing{Path: receipt.Segments[0].Path}
	for _, b := range blocks {
		filing.Blocks = append(filing.Blocks, state.FiledBlock{Segment: b.Segment.Number, Place: int32(b.Number - b.Segment.FirstBlock), Count: int32(b.Deleted())})
	}
	err = c.propose(ctx, &state.Compaction{Table: c.Table.ID, Filing: filing}, "")
	if surelyFailed(err) {
		block.Discard(c.manager.store, receipt.Objects)
	}
	return err
}

// checkFiled fails if another transaction has deleted any of the rows, and that has since been filed.
func (m *Manager) checkFiled(ctx context.Context, filing *state.Filing, removals []*state.Removal) error {
	for _, r := range removals {
		for _, d := range r.Blocks {
			filed, found := filing.Find(r.Segment, d.Place)
			if !found {
				continue
			}
			if gone, err := block.AnyFiled(ctx, m.store, filed, d.Rows, m.account); err != nil {
				return err
			} else if gone {
				return state.ErrDeletedFirst
			}
		}
	}
	return nil
}
