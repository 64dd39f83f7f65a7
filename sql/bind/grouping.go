package bind

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// grouper turns rows into groups, and expressions over the rows into expressions over the groups.
type grouper struct {
	*scope
	groupBy
	// columns hold the keys once they are grouped.
	columns []expr.Column
	// setNumber tells grouping sets apart, if there are several.
	setNumber expr.Column
	rewritten map[*deferred]bool
}

// group aggregates the input, and rewrites in place the expressions that are evaluated afterwards.
func (s *scope) group(input plan.Node, by groupBy, later ...[]*expr.Expr) (plan.Node, error) {
	g := &grouper{scope: s, groupBy: by, rewritten: map[*deferred]bool{}}
	g.addDependentKeys(slices.Concat(later...))
	keyed := g.nameKeys()
	for _, exprs := range append(later, s.directArgs) {
		if err := g.rewriteAll(exprs); err != nil {
			return nil, err
		}
	}
	groupings, err := g.groupingValues()
	if err != nil {
		return nil, err
	}
	node := g.plan(g.addColumns(input, keyed, g.keys), keyed)
	if len(groupings.Output) > 0 {
		project := plan.Keep(node, node.Columns())
		project.Output, project.Values = append(project.Output, groupings.Output...), append(project.Values, groupings.Values...)
		node = project
	}
	return node, nil
}

// addDependentKeys lets the expressions read any column of a table that is grouped by its primary
// key. It groups by those columns too, so nothing is lost if the key is not in fact unique.
func (g *grouper) addDependentKeys(exprs []*expr.Expr) {
	determined := map[expr.ColumnID]catalog.ID{}
	for _, src := range g.declared {
		if table, ok := src.stored.(*catalog.Table); ok && g.groupsByKey(src, table) {
			for _, f := range src.fields {
				determined[f.value.Column] = table.ID
			}
		}
	}
	g.eachColumn(exprs, func(ref *expr.Expr, d *deferred) bool {
		if table := determined[ref.Column]; table != 0 && g.indexOf(g.keys, ref) < 0 {
			if g.resolution != nil {
				g.resolution.keys[table] = true
			}
			for i, set := range g.sets {
				g.sets[i] = set.union(groupingSet{len(g.keys)})
			}
			g.keys = append(g.keys, ref)
		}
		return d != nil && !d.ofGroup()
	})
}

func (g *grouper) groupsByKey(src *source, table *catalog.Table) bool {
	key := table.PrimaryKey()
	for _, id := range key {
		place := g.indexOf(g.keys, src.row[table.Position(id)].value)
		if slices.ContainsFunc(g.sets, func(set groupingSet) bool { return !slices.Contains(set, place) }) {
			return false
		}
	}
	return key != nil
}

// nameKeys chooses the columns that hold the keys after grouping, and returns those that do before.
func (g *grouper) nameKeys() (keyed []expr.Column) {
	for _, key := range g.keys {
		column := g.columnFor(key)
		if plan.Position(keyed, column.ID) >= 0 {
			column = g.copiedColumn(column.Name, key)
		}
		keyed = append(keyed, column)
		if len(g.sets) > 1 {
			column = g.copiedColumn(column.Name, key)
		}
		g.columns, g.owners[column.ID] = append(g.columns, column), g.scope
	}
	if len(g.sets) > 1 {
		g.setNumber = g.ids.Column("grouping_set", types.Int4)
	}
	return keyed
}

func (g *grouper) rewriteAll(exprs []*expr.Expr) (err error) {
	for i, e := range exprs {
		if exprs[i], err = g.rewrite(e); err != nil {
			return err
		}
	}
	return nil
}

// rewrite replaces the keys within e by their columns, and refuses any other column of the input.
func (g *grouper) rewrite(e *expr.Expr) (_ *expr.Expr, err error) {
	place := slices.Index(g.keys, e)
	if place < 0 && e.Op != expr.OpConst {
		place = g.indexOf(g.keys, e)
	}
	if place >= 0 {
		return g.columns[place].Ref(), nil
	}
	if src := g.ungroupedRow(e); src != nil {
		return nil, sqlerr.At(g.locate(e), sqlerr.GroupingError,
			`column "%s.*" must appear in the GROUP BY clause or be used in an aggregate function`, src.name)
	}
	if e.Op != expr.OpColumn {
		mapped := e.MapArgs(func(arg *expr.Expr) *expr.Expr {
			if err == nil {
				arg, err = g.rewrite(arg)
			}
			return arg
		})
		return mapped, err
	}
	if d := g.deferred[e.Column]; d != nil {
		return e, g.rewriteDeferred(d)
	}
	if g.owners[e.Column] == g.scope {
		return nil, sqlerr.At(g.locate(e), sqlerr.GroupingError,
			`column "%s" must appear in the GROUP BY clause or be used in an aggregate function`, g.qualifiedName(e))
	}
	return e, nil
}

// ungroupedRow returns the source of this query whose whole row e is, unless its
// primary key is grouped by. It is not enough that all its columns are, except for a join.
func (g *grouper) ungroupedRow(e *expr.Expr) *source {
	src := g.wholeRows[e]
	if src == nil || src.isJoin || !slices.Contains(g.declared, src) {
		return nil
	}
	if table, ok := src.stored.(*catalog.Table); ok && g.groupsByKey(src, table) {
		return nil
	}
	return src
}

// rewriteWholeRows replaces, within a subquery, this query's whole rows by the keys that they are.
func (g *grouper) rewriteWholeRows(sub *subquery) (err error) {
	var replace func(e *expr.Expr) *expr.Expr
	replace = func(e *expr.Expr) *expr.Expr {
		if !e.Any(func(part *expr.Expr) bool { return g.wholeRows[part] != nil }) {
			return e
		}
		if g.wholeRows[e] == nil {
			return e.MapArgs(replace)
		} else if g.wholeRows[e].isJoin || g.wholeRows[e].isUsing || g.indexOf(g.keys, e) < 0 && g.ungroupedRow(e) == nil {
			return e
		}
		key, failure := g.rewrite(e)
		err = cmp.Or(err, failure)
		return cmp.Or(key, e)
	}
	plan.Walk(sub.node, func(node plan.Node) {
		for _, place := range node.Exprs() {
			*place = replace(*place)
		}
	})
	sub.outer = g.outerRefs(sub.node)
	return err
}

func (g *grouper) rewriteDeferred(d *deferred) error {
	if d.ofGroup() || g.rewritten[d] {
		return nil
	}
	g.rewritten[d] = true
	d.operands = slices.Clone(d.operands)
	if err := g.rewriteAll(d.operands); err != nil || d.subquery == nil {
		return err
	}
	if err := g.rewriteWholeRows(d.subquery); err != nil {
		return err
	}
	renamed := map[expr.ColumnID]*expr.Expr{}
	for _, ref := range d.subquery.outer {
		if g.owners[ref.Column] != g.scope || g.deferred[ref.Column] != nil || plan.Position(g.columns, ref.Column) >= 0 {
			continue
		}
		place := g.indexOf(g.keys, ref)
		if place < 0 {
			return sqlerr.At(g.locate(ref), sqlerr.GroupingError, `subquery uses ungrouped column "%s" from outer query`, g.qualifiedName(ref))
		}
		renamed[ref.Column] = g.columns[place].Ref()
	}
	plan.Walk(d.subquery.node, func(node plan.Node) { substitute(node, renamed) })
	return nil
}

func substitute(node plan.Node, with map[expr.ColumnID]*expr.Expr) {
	for _, place := range node.Exprs() {
		*place = (*place).Substitute(with)
	}
}

func (s *scope) qualifiedName(ref *expr.Expr) string {
	for _, src := range s.declared {
		for _, f := range src.fields {
			if f.value.Column == ref.Column {
				return f.table + "." + f.name
			}
		}
	}
	return ref.Name
}

// groupingValues computes each GROUPING(...) from the number of the grouping set.
func (g *grouper) groupingValues() (values plan.Project, err error) {
	for _, d := range g.aggregates {
		if d.kind != deferredGrouping {
			continue
		}
		masks := make([]int64, len(g.sets))
		for _, arg := range d.operands {
			place := g.indexOf(g.keys, arg)
			if place < 0 {
				return values, sqlerr.At(g.locate(arg), sqlerr.GroupingError,
					"arguments to GROUPING must be grouping expressions of the associated query level")
			}
			for i, set := range g.sets {
				masks[i] = masks[i]<<1 | int64(vector.Bit(!slices.Contains(set, place)))
			}
		}
		values.Add(d.columns[0], g.bySet(masks))
	}
	return values, nil
}

func (g *grouper) bySet(values []int64) *expr.Expr {
	last := expr.Int(types.Int4, values[len(values)-1])
	var branches []*expr.Expr
	for i, value := range values {
		if value != last.Value.Int {
			isSet := expr.Compare(vector.Equal, g.setNumber.Ref(), expr.Int(types.Int4, int64(i)))
			branches = append(branches, isSet, expr.Int(types.Int4, value))
		}
	}
	if len(branches) == 0 {
		return last
	}
	return expr.Case(types.Int4, append(branches, last)...)
}

func (g *grouper) plan(input plan.Node, keyed []expr.Column) plan.Node {
	node := &plan.Aggregate{Keys: g.columns}
	for _, d := range g.aggregates {
		if d.kind == deferredAggregate {
			var call plan.AggregateCall
			input, call = g.planCall(input, d)
			node.Calls = append(node.Calls, call)
		}
		g.settle(d)
	}
	node.Input = input
	if len(g.sets) > 1 {
		g.expand(node, keyed)
	}
	return node
}

// expand feeds the aggregate each row once for each grouping set, with nulls for the keys that the set lacks.
func (g *grouper) expand(node *plan.Aggregate, keyed []expr.Column) {
	node.Keys = append(slices.Clone(g.columns), g.setNumber)
	carried, copies := g.copyInputs(node)
	expand := &plan.Expand{Unary: plan.Over(node.Input), Output: slices.Concat(node.Keys, copies)}
	for number, set := range g.sets {
		keys := make([]*expr.Expr, len(keyed))
		for place, column := range keyed {
			keys[place] = column.Ref()
			if !slices.Contains(set, place) {
				keys[place] = expr.Null(column.Type)
			}
		}
		expand.Projections = append(expand.Projections, slices.Concat(keys, []*expr.Expr{expr.Int(types.Int4, int64(number))}, refs(carried)))
		if len(set) == 0 {
			node.Seeds = append(node.Seeds, append(slices.Repeat([]types.Value{types.Null}, len(keyed)), types.Value{Int: int64(number)}))
		}
	}
	node.Input = expand
}

// copyInputs makes the calls read new columns, and returns the input's that they stand for.
func (g *grouper) copyInputs(node *plan.Aggregate) (originals, copies []expr.Column) {
	var read expr.ColumnSet
	for _, place := range node.Exprs() {
		read = read.Union((*place).Columns())
	}
	for _, call := range node.Calls {
		for _, key := range call.Order {
			read.Add(key.Column.ID)
		}
	}
	renamed := map[expr.ColumnID]*expr.Expr{}
	for _, column := range node.Input.Columns() {
		if read.Has(column.ID) {
			copied := g.ids.Column(column.Name, column.Type)
			originals, copies, renamed[column.ID] = append(originals, column), append(copies, copied), copied.Ref()
		}
	}
	substitute(node, renamed)
	for _, call := range node.Calls {
		for i, key := range call.Order {
			call.Order[i].Column.ID = renamed[key.Column.ID].Column
		}
	}
	return originals, copies
}
