package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// cloner copies a tree, giving new ids to all that it defines.
type cloner struct {
	ids     *plan.IDs
	columns substitution
	shared  map[plan.SharedID]plan.SharedID
}

// clone returns a copy of node, and what its columns are called in the copy.
func (o *optimizer) clone(node plan.Node) (plan.Node, substitution) {
	c := cloner{ids: o.ids, columns: substitution{}, shared: map[plan.SharedID]plan.SharedID{}}
	return c.clone(node), c.columns
}

func (c *cloner) clone(original plan.Node) plan.Node {
	node := copyNode(original)
	switch n := node.(type) {
	case *plan.With:
		c.renumber(&n.Shared)
	case *plan.Recursive:
		c.renumber(&n.Shared)
		c.define(addresses(n.Output))
	case *plan.SharedScan:
		if id, inside := c.shared[n.Shared]; inside {
			n.Shared = id
			for i, from := range n.From {
				n.From[i] = c.columns[from].Column
			}
		}
	}
	rewriteInputs(node, c.clone)
	c.define(definedColumns(node))
	rename(node, c.columns)
	return node
}

func (c *cloner) renumber(id *plan.SharedID) {
	c.shared[*id] = c.ids.Shared()
	*id = c.shared[*id]
}

func (c *cloner) define(places []*expr.Column) {
	for _, column := range places {
		if c.columns[column.ID] == nil {
			c.columns[column.ID] = c.ids.Column(column.Name, column.Type).Ref()
		}
		column.ID = c.columns[column.ID].Column
	}
}

// definedColumns returns the places where node lists columns of its own.
func definedColumns(node plan.Node) (places []*expr.Column) {
	switch n := node.(type) {
	case *plan.Scan:
		for i := range n.Read {
			places = append(places, &n.Read[i].Column)
		}
		return append(places, addresses(n.Output)...)
	case *plan.Values:
		return addresses(n.Output)
	case *plan.External:
		return addresses(n.Output)
	case *plan.SharedScan:
		return addresses(n.Output)
	case *plan.Project:
		return addresses(n.Output)
	case *plan.Expand:
		return addresses(n.Output)
	case *plan.Union:
		return addresses(n.Output)
	case *plan.Join:
		if n.Kind == plan.MarkJoin {
			places = append(places, &n.Mark)
		}
		if n.Failure.ID != 0 {
			places = append(places, &n.Failure)
		}
	case *plan.Aggregate:
		for i := range n.Calls {
			places = append(places, &n.Calls[i].Output)
		}
	case *plan.Window:
		for i := range n.Calls {
			places = append(places, &n.Calls[i].Output)
		}
	case *plan.Unnest:
		for _, call := range n.Calls {
			places = append(places, addresses(call.Output)...)
		}
		if n.Ordinality.ID != 0 {
			places = append(places, &n.Ordinality)
		}
		if n.Failure.ID != 0 {
			places = append(places, &n.Failure)
		}
	}
	return places
}

// copyNode returns a node that can be edited without changing the original. The two share their inputs.
func copyNode(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		return edited(n, func(c *plan.Scan) { own(&c.Read); own(&c.Output) })
	case *plan.Values:
		return edited(n, func(c *plan.Values) { own(&c.Output); ownRows(&c.Tuples) })
	case *plan.External:
		return edited(n, func(c *plan.External) { own(&c.Output) })
	case *plan.SharedScan:
		return edited(n, func(c *plan.SharedScan) { own(&c.Output); own(&c.From) })
	case *plan.Project:
		return edited(n, func(c *plan.Project) { own(&c.Output); own(&c.Values) })
	case *plan.Expand:
		return edited(n, func(c *plan.Expand) { own(&c.Output); ownRows(&c.Projections) })
	case *plan.Union:
		return edited(n, func(c *plan.Union) { own(&c.Output); own(&c.Branches) })
	case *plan.Recursive:
		return edited(n, func(c *plan.Recursive) { own(&c.Output) })
	case *plan.Join:
		return edited(n, func(c *plan.Join) { own(&c.Keys) })
	case *plan.Sort:
		return edited(n, func(c *plan.Sort) { own(&c.Keys) })
	case *plan.Limit:
		return edited(n, func(c *plan.Limit) { own(&c.Ties) })
	case *plan.Aggregate:
		return edited(n, ownAggregate)
	case *plan.Window:
		return edited(n, ownWindow)
	case *plan.Unnest:
		return edited(n, ownUnnest)
	case *plan.Filter:
		return new(*n)
	case *plan.With:
		return new(*n)
	case *plan.Write:
		return edited(n, func(c *plan.Write) { own(&c.Checks) })
	}
	panic("optimize: a node that binding does not make")
}

func edited[N any](node *N, edit func(*N)) *N {
	copied := *node
	edit(&copied)
	return &copied
}

func own[T any](list *[]T) { *list = slices.Clone(*list) }

func ownRows[T any](rows *[][]T) {
	own(rows)
	for i := range *rows {
		own(&(*rows)[i])
	}
}

func ownAggregate(a *plan.Aggregate) {
	own(&a.Keys)
	own(&a.Calls)
	for i := range a.Calls {
		own(&a.Calls[i].Args)
		own(&a.Calls[i].Order)
	}
}

func ownWindow(w *plan.Window) {
	own(&w.Partition)
	own(&w.Order)
	own(&w.Calls)
	for i := range w.Calls {
		own(&w.Calls[i].Args)
	}
}

func ownUnnest(u *plan.Unnest) {
	own(&u.Calls)
	for i := range u.Calls {
		own(&u.Calls[i].Args)
		own(&u.Calls[i].Output)
	}
}
