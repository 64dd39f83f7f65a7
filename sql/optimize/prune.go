package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// pruneColumns returns root with exactly the columns of the result, and nothing computed
// or carried that they do not need. Volatile values are kept, for their effects.
func (o *optimizer) pruneColumns(root plan.Node) plan.Node {
	return (&pruner{optimizer: o, shared: map[plan.SharedID]expr.ColumnSet{}}).exactly(root, o.result)
}

// finishColumns is the last pruning. It also narrows joins and the inputs of what
// holds rows, and leaves out the Projects that change nothing.
func (o *optimizer) finishColumns(root plan.Node) plan.Node {
	return (&pruner{optimizer: o, shared: map[plan.SharedID]expr.ColumnSet{}, final: true}).exactly(root, o.result)
}

type pruner struct {
	*optimizer
	final bool
	// shared collects the columns that the readers of each With need.
	shared map[plan.SharedID]expr.ColumnSet
}

func (p *pruner) exactly(node plan.Node, columns []expr.Column) plan.Node {
	return p.project(p.prune(node, expr.SetOf(columns)), columns)
}

func (p *pruner) project(node plan.Node, columns []expr.Column) plan.Node {
	if top, isProject := node.(*plan.Project); isProject && !p.final && p.enabled(ruleMergeProjections) && slices.Equal(top.Output, columns) {
		return top
	}
	kept := plan.Keep(node, columns)
	kept.Rows = node.Info().Rows
	p.mergeProjects(kept)
	if p.final && onlyPasses(kept) && slices.Equal(kept.Input.Columns(), columns) {
		return kept.Input
	}
	return kept
}

// narrow prunes the input of a node that holds or moves whole rows.
func (p *pruner) narrow(node plan.Node, need expr.ColumnSet) plan.Node {
	node = p.prune(node, need)
	if p.final && !outputs(node).SubsetOf(need) {
		return p.project(node, needed(node.Columns(), need))
	}
	return node
}

// prune returns node with at least those of its columns that are in need.
func (p *pruner) prune(node plan.Node, need expr.ColumnSet) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		need, n.Output = need.Union(reads(n)), needed(n.Output, need)
		n.Read = passing(n.Read, func(column plan.ScanColumn) bool { return need.Has(column.ID) })
	case *plan.Values:
		pruneRows(&n.Output, n.Tuples, need)
	case *plan.SharedScan:
		p.pruneReader(n, need)
	case *plan.Project:
		rows := [][]*expr.Expr{n.Values}
		pruneRows(&n.Output, rows, need)
		n.Values = rows[0]
		n.Input = p.prune(n.Input, reads(n))
		p.mergeProjects(n)
		return withoutPassing(n)
	case *plan.Expand:
		pruneRows(&n.Output, n.Projections, need)
		n.Input = p.prune(n.Input, reads(n))
	case *plan.Aggregate:
		n.Calls = passing(n.Calls, func(call plan.AggregateCall) bool { return need.Has(call.Output.ID) })
		if len(n.Calls)+len(n.Keys) == 0 && !hasEffects(n.Input) {
			return unit()
		}
		n.Input = p.prune(n.Input, reads(n))
		if !p.final && p.enabled(ruleRemoveUnusedJoins) && !isVolatile(n) && every(n.Calls, ignoresDuplicates) {
			n.Input = withoutRepeatingJoins(n.Input, reads(n))
		}
	case *plan.Window:
		n.Calls = passing(n.Calls, func(call plan.WindowCall) bool { return need.Has(call.Output.ID) })
		if len(n.Calls) == 0 {
			return p.prune(n.Input, need)
		}
		n.Input = p.narrow(n.Input, need.Union(reads(n)))
	case *plan.Sort, *plan.Unnest:
		*n.Inputs()[0] = p.narrow(*n.Inputs()[0], need.Union(reads(n)))
	case *plan.Write:
		n.Returning = needed(n.Returning, need)
		n.Input = p.prune(n.Input, reads(n))
	case *plan.Filter, *plan.Limit, *plan.Ordinality, *plan.Barrier:
		*n.Inputs()[0] = p.prune(*n.Inputs()[0], need.Union(reads(n)))
	case *plan.Join:
		return p.pruneJoin(n, need)
	case *plan.Union:
		keep := flags(n.Output, need)
		n.Output = chosen(n.Output, keep)
		rewriteInputs(n, func(branch plan.Node) plan.Node { return p.exactly(branch, chosen(branch.Columns(), keep)) })
	case *plan.With:
		delete(p.shared, n.Shared)
		n.Body = p.prune(n.Body, need)
		read, ok := p.shared[n.Shared]
		if !ok && !hasEffects(n.Producer) {
			return n.Body
		}
		n.Producer = p.narrow(n.Producer, read)
	default:
		rewriteInputs(n, func(input plan.Node) plan.Node { return p.exactly(input, input.Columns()) })
	}
	return node
}

func (p *pruner) pruneReader(reader *plan.SharedScan, need expr.ColumnSet) {
	keep := flags(reader.Output, need)
	reader.Output, reader.From = chosen(reader.Output, keep), chosen(reader.From, keep)
	read := p.shared[reader.Shared]
	for _, id := range reader.From {
		read.Add(id)
	}
	p.shared[reader.Shared] = read
}

func (p *pruner) pruneJoin(j *plan.Join, need expr.ColumnSet) plan.Node {
	if p.enabled(ruleRemoveUnusedJoins) && isNeedless(j, need) && !hasEffects(j.Right) {
		return p.prune(j.Left, need)
	}
	below := need.Union(reads(j))
	j.Right = p.narrow(j.Right, below)
	if j.Lateral {
		below = below.Union(readsWithin(j.Right))
	}
	j.Left = p.narrow(j.Left, below)
	if p.final {
		j.Output, j.Pruned = needed(j.Columns(), need), true
	}
	return j
}

// isNeedless reports whether a join gives each left row once, and adds nothing that is needed.
func isNeedless(j *plan.Join, need expr.ColumnSet) bool {
	if j.Failure.ID != 0 && need.Has(j.Failure.ID) {
		return false
	}
	if j.Kind == plan.MarkJoin {
		return !need.Has(j.Mark.ID)
	}
	if j.Kind != plan.LeftJoin || outputs(j.Right).Intersects(need) {
		return false
	}
	var equated expr.ColumnSet
	left, right := outputs(j.Left), outputs(j.Right)
	for _, term := range j.Condition.Conjuncts() {
		if key, ok := asKey(term, left, right); ok && key.Right.Op == expr.OpColumn {
			equated.Add(key.Right.Column)
		}
	}
	return uniqueOn(j.Right, equated)
}

func ignoresDuplicates(call plan.AggregateCall) bool {
	return call.Distinct || call.Func.IgnoresDuplicates
}

// withoutRepeatingJoins drops the left joins that add nothing that is needed, from rows of which it does not matter how often each comes.
func withoutRepeatingJoins(node plan.Node, need expr.ColumnSet) plan.Node {
	switch n := node.(type) {
	case *plan.Filter, *plan.Project:
		if input := n.Inputs()[0]; !isVolatile(n) {
			*input = withoutRepeatingJoins(*input, need.Union(reads(n)))
		}
	case *plan.Join:
		if n.Lateral || isVolatile(n) {
			return n
		}
		if n.Kind == plan.LeftJoin && !outputs(n.Right).Intersects(need) && !hasEffects(n.Right) {
			return withoutRepeatingJoins(n.Left, need)
		}
		return rewriteInputs(n, func(input plan.Node) plan.Node { return withoutRepeatingJoins(input, need.Union(reads(n))) })
	}
	return node
}

// pruneRows drops from columns, and from each row of their values, those that are not needed.
func pruneRows(columns *[]expr.Column, rows [][]*expr.Expr, need expr.ColumnSet) {
	keep := flags(*columns, need)
	for i := range keep {
		keep[i] = keep[i] || slices.ContainsFunc(rows, func(row []*expr.Expr) bool { return row[i].IsVolatile() })
	}
	*columns = chosen(*columns, keep)
	for i, row := range rows {
		rows[i] = chosen(row, keep)
	}
}

func needed(columns []expr.Column, need expr.ColumnSet) []expr.Column {
	return passing(columns, func(column expr.Column) bool { return need.Has(column.ID) })
}

func flags(columns []expr.Column, need expr.ColumnSet) []bool {
	keep := make([]bool, len(columns))
	for i, column := range columns {
		keep[i] = need.Has(column.ID)
	}
	return keep
}

func chosen[T any](items []T, keep []bool) []T {
	if !slices.Contains(keep, false) {
		return slices.Clip(items)
	}
	var kept []T
	for i, item := range items {
		if keep[i] {
			kept = append(kept, item)
		}
	}
	return kept
}
