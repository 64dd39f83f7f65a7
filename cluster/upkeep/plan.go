package upkeep

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/storage/block"
)

// plan returns what writes the live rows of some blocks anew, and each scan's share. It
// takes one tablet after another, so that memory does not grow with their number.
func (r *run) plan(table *catalog.Table, tablets []tablet) ([]plan.Fragment, map[int][]plan.Share, error) {
	ids, rows := &plan.IDs{}, &plan.Union{}
	stored := append(slices.Clone(table.Columns), catalog.RowID)
	columns := func() (list []expr.Column) {
		for _, c := range stored {
			list = append(list, ids.Column(c.Name, c.Type))
		}
		return list
	}
	scans := make([]*plan.Scan, len(tablets))
	for i := range scans {
		scan := &plan.Scan{Source: &plan.Stored{Table: table}, Output: columns()}
		for position, c := range scan.Output {
			scan.Read = append(scan.Read, plan.ScanColumn{Column: c, Stored: stored[position]})
		}
		scans[i], rows.Branches = scan, append(rows.Branches, sorted(scan))
	}
	rows.Output = columns()
	root, operators := &plan.Write{Unary: plan.Over(rows), Table: table, Row: rows.Output[:len(table.Columns)], Moves: rows.Output[len(table.Columns)]}, 0
	plan.Walk(root, func(node plan.Node) {
		operators++
		node.Info().ID = operators
	})
	shares := map[int][]plan.Share{}
	if table.Partitioning.Strategy != catalog.Unpartitioned {
		root.Origins = map[int64]catalog.ID{}
		for _, b := range slices.Concat(tablets...) {
			root.Origins[b.Number] = b.Partition
		}
	}
	for i, blocks := range tablets {
		for _, b := range blocks {
			index, err := r.config.Node.Blocks.Index(r.env.Context, b.Segment)
			if err != nil {
				return nil, nil, err
			}
			place, _ := slices.BinarySearchFunc(index.Blocks, b.Number, func(info block.Info, number int64) int { return cmp.Compare(info.Number, number) })
			shares[scans[i].ID] = append(shares[scans[i].ID], plan.Share{Segment: b.Segment, Blocks: []int32{int32(place)}})
		}
	}
	return []plan.Fragment{{Root: root, Peers: []plan.Peer{0}}}, shares, nil
}

func sorted(scan *plan.Scan) plan.Node {
	if len(scan.Table().SortBy) == 0 {
		return scan
	}
	sort := &plan.Sort{Unary: plan.Over(scan)}
	for _, position := range scan.Table().SortBy {
		sort.Keys = append(sort.Keys, plan.SortKey{Column: scan.Output[position]})
	}
	return sort
}
