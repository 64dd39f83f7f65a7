package optimize

import (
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
	node = c.clone(node)
	o.inherit(c.columns)
	return node, c.columns
}

func (c *cloner) clone(original plan.Node) plan.Node {
	node := original.Clone()
	switch n := node.(type) {
	case *plan.With:
		c.renumber(&n.Shared)
	case *plan.Recursive:
		c.renumber(&n.Shared)
		c.define(n.DefinedColumns()) // first, since Step reads them
		return rewriteInputs(n, c.clone)
	case *plan.SharedScan:
		if id, inside := c.shared[n.Shared]; inside {
			n.Shared = id
			for i, from := range n.From {
				n.From[i] = c.columns[from].Column
			}
		}
	}
	rewriteInputs(node, c.clone)
	c.define(node.DefinedColumns())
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
