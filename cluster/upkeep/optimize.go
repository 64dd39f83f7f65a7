package upkeep

import (
	"context"
	"path"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/txn"
)

const (
	optimizeJobRows = 32 << 20
	// optimizeAttempts is how often a table may be altered under OPTIMIZE before that gives up.
	optimizeAttempts = 8
)

// Optimize compacts a table or partition on this node, and commits as it goes. Afterwards, but for what has been
// written meanwhile, it has as few blocks as it can, in order, and their files have exactly its rows and columns.
func (s *Service) Optimize(env *function.Env, table *catalog.Table, user string) (err error) {
	r := &run{Service: s, env: env, table: table.Root().ID, user: user, jobRows: optimizeJobRows}
	if err := s.lock(env.Context, r.table); err != nil {
		return err
	}
	defer s.unlock(r.table)
	for range optimizeAttempts {
		err = r.compact(func(whole *catalog.Table, tablets []tablet) ([]tablet, error) {
			tablets = slices.DeleteFunc(tablets, func(t tablet) bool { return table.Parent != nil && !table.Includes(t[0].Partition) })
			stale, err := s.staleFiles(env.Context, whole, tablets)
			return imperfect(whole, tablets, stale), err
		})
		if !sqlerr.Is(err, sqlerr.SerializationFailure) {
			break
		}
	}
	return err
}

// staleFiles returns those in which another program would find other rows or columns than the tablets have there,
// and those whose documents could be shredded.
func (s *Service) staleFiles(ctx context.Context, table *catalog.Table, tablets []tablet) (map[string]bool, error) {
	store, rows, stale := s.config.Node.Store, map[string]int64{}, map[string]bool{"": true}
	shreds := s.config.Transactions.Format() >= block.ShreddingFormat
	for _, b := range slices.Concat(tablets...) {
		rows[b.Path] += int64(b.Rows)
		stale[b.Path] = stale[b.Path] || b.Deleted() > 0 || b.Unshredded && shreds
	}
	files, listed := map[string]object.Info{}, map[string]bool{}
	for name := range rows {
		if stale[name] {
			continue
		}
		if folder := path.Dir(name) + "/"; !listed[folder] {
			found, err := store.List(ctx, folder, "")
			if err != nil {
				return nil, err
			}
			listed[folder] = true
			for _, file := range found {
				files[file.Name] = file
			}
		}
		mirrors, err := block.Mirrors(ctx, store, object.Info{Name: name, Size: files[name].Size}, rows[name], table.Columns)
		if err != nil {
			return nil, err
		}
		stale[name] = !mirrors
	}
	return stale, nil
}

// imperfect returns the blocks that OPTIMIZE rewrites. Taking one from a file makes that stale, and so takes the others too.
func imperfect(table *catalog.Table, tablets []tablet, stale map[string]bool) (picked []tablet) {
	short := func(b txn.Block) bool { return b.Rows < table.RowsPerBlock && b.Bytes < fullBytes }
	for grown := stale != nil; grown; {
		picked, grown = nil, false
		for _, blocks := range tablets {
			missing, touched, mixed := 0, false, false
			for _, b := range blocks {
				if short(b) {
					missing += table.RowsPerBlock - b.Rows
				}
				touched, mixed = touched || stale[b.Path], mixed || b.Segment != blocks[0].Segment
			}
			loose := missing >= table.RowsPerBlock
			// Only the blocks of one write are in order among themselves.
			all := len(table.SortBy) > 0 && (touched || mixed || loose)
			chosen := slices.DeleteFunc(slices.Clone(blocks), func(b txn.Block) bool {
				return !all && !stale[b.Path] && (!short(b) || !touched && !loose)
			})
			for _, b := range chosen {
				grown, stale[b.Path] = grown || !stale[b.Path], true
			}
			if len(chosen) > 0 {
				picked = append(picked, chosen)
			}
		}
	}
	return picked
}
