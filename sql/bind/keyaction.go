package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// ActOnClaim plans the DELETE or UPDATE of the rows that refer to the values which a claim has removed.
// It returns nil if there are surely none. The plan changes any row, whoever may, and makes claims of its own.
func ActOnClaim(ctx Context, claim catalog.Claim) (*plan.Query, error) {
	c := newClaimBinder(ctx, claim)
	if c == nil || ctx.Catalog.Contents(c.key.Table).Rows == 0 {
		return nil, nil
	}
	table := c.key.table
	rel := c.scanAll(*table, c.Catalog.Contents(table.ID))
	id := c.readRowID(rel.node.(*plan.Scan))
	referring, gone := c.narrowed(c.keyed(rel.node, keyedRow{&table.Header, rel.columns}, false)), c.claimed()
	if c.key.referenced.Parent != nil { // the claim has the values of the other partitions too
		gone = c.withoutReferenced(gone)
	}
	if c.err != nil {
		return nil, c.err
	}
	rows := &plan.Join{Kind: plan.SemiJoin, Left: referring.node, Right: gone.node, Condition: equalValues(referring.values, gone.values, false)}
	in := &inserter{scope: c.scope, table: table, stamp: access.Need{Kind: access.NeedNothing, Role: c.Actor.ID}, defaults: make([]*expr.Expr, len(table.Columns))}
	command, done := "DELETE", change{old: refs(rel.columns), replaces: id.Ref()}
	var err error
	if cascades := claim.Action() == catalog.Cascade; !cascades || claim.Cause != catalog.ByDelete {
		if cascades {
			rows.Kind = plan.InnerJoin
		}
		command = "UPDATE"
		done.row, err = c.rereferenced(in, slices.Clone(done.old), gone.keyedRow)
	}
	if err == nil {
		rel, err = in.store(command, rows, done)
	}
	if err != nil {
		return nil, err
	}
	return c.step(rel.node).Plan, nil
}

// rereferenced returns a row with the values that the action gives its foreign key.
func (c *claimBinder) rereferenced(in *inserter, row []*expr.Expr, gone keyedRow) (_ []*expr.Expr, err error) {
	var assigned []int
	for i, id := range c.key.Columns {
		if c.claim.Cause == catalog.ByDelete && c.key.SetColumns != nil && !slices.Contains(c.key.SetColumns, id) {
			continue
		}
		place := in.table.Position(id)
		switch column := in.table.Columns[place]; c.claim.Action() {
		case catalog.SetNull:
			row[place] = expr.Null(column.Type)
		case catalog.SetDefault:
			row[place], err = in.defaultOf(place)
		default:
			row[place], err = c.convert(gone.columns[len(c.key.Columns)+i].Ref(), column.Type)
		}
		if err != nil {
			return nil, err
		}
		assigned = append(assigned, place)
	}
	return row, c.compute(in.table, row, false, func(_ catalog.Column, reads []int) bool {
		return slices.ContainsFunc(reads, func(place int) bool { return slices.Contains(assigned, place) })
	})
}
