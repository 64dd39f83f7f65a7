package distribute

import (
	"fmt"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// placeWrite writes rows where they are, unless they go to so many tablets that each
// node would write a sliver of every one. Writers route rows themselves, so either is right.
func (p *planner) placeWrite(write *plan.Write) placed {
	if write.DeletesOnly() {
		return above(write, p.placeInput(write, write.Input))
	}
	tablets, source := p.targetTablets(write)
	if source == "" {
		note(write, "target tablets: unknown")
	} else if !plan.Conceals(write) {
		note(write, fmt.Sprintf("target tablets: %d (%s)", tablets, source))
	}
	feed := func(node plan.Node) placed {
		p.upserting = IsLargeUpsert(write)
		input := p.placeInput(write, node)
		p.upserting = false
		// Rows from one node are returned in their order only if they stay there.
		inOrder := input.form == single && write.Returns && !IsLargeUpsert(write)
		if inOrder || source == "" || tablets < p.settings.MinTabletsForShuffle || p.local || needsSession(write) {
			p.keepOrder(input.distribution)
			return input
		}
		return p.shuffleTablets(input, write)
	}
	if sort, sorted := write.Input.(*plan.Sort); sorted && sort.Local {
		return above(write, above(sort, feed(sort.Input)))
	}
	return above(write, feed(write.Input))
}

// IsLargeUpsert reports whether a node is one whose work is worth spreading, however few blocks it reads.
func IsLargeUpsert(node plan.Node) bool {
	write, ok := node.(*plan.Write)
	return ok && write.Upsert && proposesMany(write)
}

// proposesMany reports whether a part of an upsert has its proposed rows, which it numbers, and those are many.
func proposesMany(part plan.Node) (many bool) {
	const manyRows = 1 << 18
	plan.Walk(part, func(node plan.Node) {
		proposed, ok := node.(*plan.Ordinality)
		many = many || ok && proposed.Rows >= manyRows
	})
	return many
}

// spreadsUpsert reports whether a join would leave a large upsert's rows on one node, to be written there.
// A table that is distributed by the key draws them to its own nodes instead.
func (p *planner) spreadsUpsert(join *plan.Join, j *joinSides) bool {
	if !p.upserting || p.local || len(j.left.on) == 0 || needsSession(join) {
		return false
	}
	stays := func(proposed, stored *side) bool {
		return proposed.form == single && proposesMany(proposed.node) && j.keysInto(stored, proposed) == nil
	}
	return stays(&j.left, &j.right) || stays(&j.right, &j.left)
}

func (p *planner) shuffleTablets(input placed, write *plan.Write) placed {
	table, columns := write.Table, write.Row
	keys, route := refsAt(columns, table.Distribution.Columns), p.everyone
	if table.Partitioning.Strategy == catalog.Unpartitioned {
		route = p.bucketRoute(table.Distribution.Buckets)
	} else {
		keys = []*expr.Expr{plan.TabletOf(table.Root(), write.PartitionKeys(), keys)}
	}
	exchange := p.send(input, &plan.Exchange{Kind: plan.Tablet, Keys: keys, Route: route, Receivers: p.everyone}, nil)
	return placed{exchange, distribution{form: arbitrary}}
}

func refsAt(columns []expr.Column, positions []int) (list []*expr.Expr) {
	for _, position := range positions {
		list = append(list, columns[position].Ref())
	}
	return list
}
