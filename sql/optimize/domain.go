package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// joinThroughDomain decorrelates any join, after Neumann and Kemper's "Unnesting
// Arbitrary Queries". The right side depends only on the values of the outer
// columns that it reads. So it is rewritten to give its rows for all distinct
// values (the domain) at once, each labelled with its value, and joined on the label.
func (o *optimizer) joinThroughDomain(j *plan.Join) plan.Node {
	read := readsWithin(j.Right)
	outer, _ := partition(j.Left.Columns(), func(column expr.Column) bool { return read.Has(column.ID) })
	left, outer := o.distinguish(j.Left, outer, anyNode(j.Right, isVolatile))
	with, reader := o.share(left, "outer rows")
	d := domain{optimizer: o, reader: reader, outer: outer, set: expr.SetOf(outer), labelled: map[plan.SharedID][]expr.Column{}}
	right, label := d.push(j.Right)
	j.Left, j.Right, j.Lateral = reader, right, false
	j.Condition = conjunction(append(sameLabel(outer, label), j.Condition.Conjuncts()...))
	with.Body = j
	return with
}

// distinguish adds columns that keep apart the outer rows that are equal but must
// not share a result: 1.0 and 1.00, or any two if the subquery is volatile.
func (o *optimizer) distinguish(left plan.Node, outer []expr.Column, volatile bool) (plan.Node, []expr.Column) {
	if volatile {
		window := &plan.Window{Unary: plan.Over(left)}
		return window, append(outer, o.addNumbering(window, plan.RowNumber))
	}
	p := extend(left)
	for _, column := range outer {
		if hasEqualVariants(column.Type) {
			outer = append(outer, o.compute(p, column.Name, expr.Cast(column.Ref(), types.Text)))
		}
	}
	return p, outer
}

// hasEqualVariants reports whether two equal values of t can print differently.
func hasEqualVariants(t types.Type) bool {
	switch t.Kind {
	case types.KindNumeric, types.KindChar:
		return !t.Mod.Set
	case types.KindFloat4, types.KindFloat8, types.KindInterval, types.KindCIText, types.KindJSONB:
		return true
	}
	return t.Element().Category() == types.CategoryRange && hasEqualVariants(t.Subtype())
}

type domain struct {
	*optimizer
	reader *plan.SharedScan
	outer  []expr.Column
	set    expr.ColumnSet
	// labelled holds the label of each With and Recursive within the subquery that has gained one.
	labelled map[plan.SharedID][]expr.Column
}

// values returns the domain, under new ids.
func (d *domain) values() (plan.Node, []expr.Column) {
	reader := d.readAgain(d.reader, d.outer)
	return &plan.Aggregate{Unary: plan.Over(reader), Keys: slices.Clone(reader.Output), Role: plan.Distinct}, slices.Clone(reader.Output)
}

func (d *domain) correlated(node plan.Node) bool {
	return anyNode(node, func(node plan.Node) bool {
		reader, ok := node.(*plan.SharedScan)
		return ok && d.labelled[reader.Shared] != nil || reads(node).Intersects(d.set) || isVolatile(node)
	})
}

// push returns node's rows for every value of the domain, and the columns that hold the value.
func (d *domain) push(node plan.Node) (plan.Node, []expr.Column) {
	if !d.correlated(node) {
		values, label := d.values()
		return dropTrivialJoin(&plan.Join{Left: node, Right: values}), label
	}
	switch n := node.(type) {
	case *plan.Join:
		return d.pushIntoJoin(n)
	case *plan.Values:
		return d.push(d.valuesToUnion(n))
	case *plan.Limit:
		return d.push(d.limitToWindow(n))
	case *plan.Union:
		label := d.freshColumns(d.outer)
		n.Output = slices.Concat(n.Output, label)
		return rewriteInputs(n, d.pushInOrder), label
	case *plan.Recursive:
		label := d.freshColumns(d.outer)
		n.Output, d.labelled[n.Shared] = slices.Concat(n.Output, label), label
		return rewriteInputs(n, d.pushInOrder), label
	case *plan.With:
		if d.correlated(n.Producer) {
			n.Producer, d.labelled[n.Shared] = d.push(n.Producer)
		}
		body, label := d.push(n.Body)
		n.Body = body
		return n, label
	case *plan.SharedScan:
		label := d.freshColumns(d.outer)
		n.Output = slices.Concat(n.Output, label)
		for _, column := range d.labelled[n.Shared] {
			n.From = append(n.From, column.ID)
		}
		return n, label
	}
	return d.pushThrough(node)
}

// pushInOrder puts the label after node's columns.
func (d *domain) pushInOrder(node plan.Node) plan.Node {
	columns := slices.Clone(node.Columns())
	node, label := d.push(node)
	return plan.Keep(node, append(columns, label...))
}

// pushThrough handles the nodes of one input.
func (d *domain) pushThrough(node plan.Node) (plan.Node, []expr.Column) {
	switch node.(type) {
	case *plan.Filter, *plan.Project, *plan.Expand, *plan.Unnest, *plan.Sort, *plan.Window, *plan.Aggregate, *plan.Barrier:
	default:
		name, _ := node.Heading(false)
		d.fail(sqlerr.Unsupported("the operator %s in a correlated subquery", name))
		values, label := d.values()
		return &plan.Join{Left: node, Right: values}, label
	}
	input := node.Inputs()[0]
	pushed, label := d.push(*input)
	*input = pushed
	rename(node, pairing(d.outer, refs(label)))
	switch n := node.(type) {
	case *plan.Project:
		for _, column := range label {
			passAlong(n, column)
		}
	case *plan.Expand:
		for i, projection := range n.Projections {
			n.Projections[i] = slices.Concat(projection, refs(label))
		}
		label = d.freshColumns(label)
		n.Output = slices.Concat(n.Output, label)
	case *plan.Window:
		n.Partition = slices.Concat(label, n.Partition)
		if !every(n.Calls, hasFixedFrame) {
			d.fail(sqlerr.Unsupported("a window frame offset that refers to an outer query"))
		}
	case *plan.Aggregate:
		if len(n.Keys) == 0 || len(n.Seeds) > 0 {
			return d.seedEachValue(n, label)
		}
		n.Keys = slices.Concat(n.Keys, label)
	}
	return node, label
}

func hasFixedFrame(call plan.WindowCall) bool {
	return every([]*expr.Expr{call.Frame.Start.Offset, call.Frame.End.Offset}, func(offset *expr.Expr) bool {
		return offset == nil || offset.Columns().IsEmpty()
	})
}

// seedEachValue groups by the label an Aggregate that has groups even without rows.
// It adds a row to each such group for each value of the domain, which no call sees.
func (d *domain) seedEachValue(a *plan.Aggregate, label []expr.Column) (plan.Node, []expr.Column) {
	seeds := a.Seeds
	if len(a.Keys) == 0 {
		seeds = [][]types.Value{nil}
	}
	columns := a.Input.Columns()
	// The union takes over the ids of the input's columns, so those need new ones.
	input, _ := d.clone(a.Input)
	rows, isReal := extend(input), d.ids.Column("real", types.Bool)
	rows.Add(d.ids.Column("real", types.Bool), expr.True)
	union := &plan.Union{Output: append(slices.Clip(columns), isReal), Branches: []plan.Node{rows}}
	for _, seed := range seeds {
		values, seedLabel := d.values()
		p := &plan.Project{Unary: plan.Over(values), Output: d.freshColumns(rows.Output)}
		for _, column := range columns {
			value := expr.Null(column.Type)
			if i := plan.Position(label, column.ID); i >= 0 {
				value = seedLabel[i].Ref()
			} else if i := plan.Position(a.Keys, column.ID); i >= 0 {
				value = expr.Const(column.Type, seed[i])
			}
			p.Values = append(p.Values, value)
		}
		p.Values = append(p.Values, expr.False)
		union.Branches = append(union.Branches, p)
	}
	a.Input, a.Keys, a.Seeds = union, slices.Concat(a.Keys, label), nil
	for i := range a.Calls {
		a.Calls[i].Filter = expr.And(isReal.Ref(), a.Calls[i].Filter)
	}
	return a, label
}

func (d *domain) pushIntoJoin(j *plan.Join) (plan.Node, []expr.Column) {
	var label, other []expr.Column
	if j.Kind == plan.InnerJoin && !j.Lateral && !d.correlated(j.Left) {
		j.Right, label = d.push(j.Right)
	} else {
		j.Left, label = d.push(j.Left)
		if j.Lateral && !d.readsLabelled(j.Right) {
			// The inner join's own turn will come, with the label among its outer columns.
			plan.Walk(j.Right, func(node plan.Node) { rename(node, pairing(d.outer, refs(label))) })
		} else if j.Kind == plan.FullJoin || d.correlated(j.Right) {
			j.Right, other = d.push(j.Right)
			j.Condition = conjunction(append(sameLabel(label, other), j.Condition.Conjuncts()...))
		}
	}
	rename(j, pairing(d.outer, refs(label)))
	if j.Kind != plan.FullJoin {
		return j, label
	}
	p := extend(j)
	either := make([]expr.Column, len(label))
	for i, column := range label {
		either[i] = d.compute(p, column.Name, expr.Coalesce(column.Type, column.Ref(), other[i].Ref()))
	}
	return p, either
}

func (d *domain) readsLabelled(node plan.Node) bool {
	return anyNode(node, func(node plan.Node) bool {
		reader, ok := node.(*plan.SharedScan)
		return ok && d.labelled[reader.Shared] != nil
	})
}

func (d *domain) valuesToUnion(values *plan.Values) plan.Node {
	union := &plan.Union{Output: values.Output}
	for _, tuple := range values.Tuples {
		union.Branches = append(union.Branches, &plan.Project{Unary: plan.Over(unit()), Output: d.freshColumns(values.Output), Values: tuple})
	}
	return union
}

func sameLabel(a, b []expr.Column) []*expr.Expr {
	terms := make([]*expr.Expr, len(a))
	for i := range terms {
		terms[i] = expr.NotDistinct(a[i].Ref(), b[i].Ref())
	}
	return terms
}
