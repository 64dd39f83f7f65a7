package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// ending is what happens to a select list's rows: DISTINCT, ORDER BY and LIMIT.
// It refers to the list's values by their places.
type ending struct {
	order         []int
	directions    []direction
	distinct      bool
	distinctOn    []int
	count, offset *expr.Expr
	ties          bool
}

func (s *scope) ending(stmt *pg.SelectStmt, list *selectList) (e *ending, err error) {
	e = &ending{ties: stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES}
	for _, item := range stmt.SortClause {
		place, err := s.place(list, item.GetSortBy().Node, "ORDER BY")
		if err != nil {
			return nil, err
		}
		d, err := s.sortDirection(item.GetSortBy(), list.values[place])
		if err != nil {
			return nil, err
		}
		if !slices.Contains(e.order, place) {
			e.order, e.directions = append(e.order, place), append(e.directions, d)
		}
	}
	e.distinct = len(stmt.DistinctClause) > 0 && stmt.DistinctClause[0].GetNode() == nil
	if e.distinct {
		err = s.checkDistinct(list)
	} else {
		e.distinctOn, err = s.distinctOn(stmt.DistinctClause, list, e.order)
	}
	if err != nil {
		return nil, err
	}
	if e.offset, err = s.rowCount("OFFSET", stmt.LimitOffset); err != nil {
		return nil, err
	}
	if e.ties && stmt.LimitCount.GetAConst().GetIsnull() {
		return nil, sqlerr.New(sqlerr.InvalidRowCountInLimit, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
	}
	e.count, err = s.rowCount("LIMIT", stmt.LimitCount)
	return e, err
}

func (s *scope) checkDistinct(list *selectList) (err error) {
	if extra := list.values[len(list.names):]; len(extra) > 0 {
		return sqlerr.At(s.locate(extra[0]), sqlerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
	}
	if list.values, err = parse.Map(list.values, s.typed); err != nil {
		return err
	}
	return s.checkGroupable(list.values)
}

func (s *scope) distinctOn(items []*pg.Node, list *selectList, order []int) ([]int, error) {
	places, err := parse.Map(items, func(item *pg.Node) (int, error) { return s.place(list, item, "DISTINCT ON") })
	if err != nil {
		return nil, err
	}
	others := slices.IndexFunc(order, func(place int) bool { return !slices.Contains(places, place) })
	for i, place := range places {
		if others >= 0 && !slices.Contains(order[:others], place) {
			return nil, sqlerr.At(parse.Location(items[i]), sqlerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		}
		if err := s.checkSortable(list.values[place], "an equality", parse.Location(items[i])); err != nil {
			return nil, err
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(places))), nil
}

func (s *scope) rowCount(construct string, node *pg.Node) (*expr.Expr, error) {
	if node == nil {
		return nil, nil
	}
	e, err := s.rowIndependent(clause{name: construct}, construct, node)
	if err != nil {
		return nil, err
	}
	return s.require(e, types.Int8, construct)
}

// rowIndependent binds an expression that may not read this query's rows.
func (s *scope) rowIndependent(c clause, construct string, node *pg.Node) (*expr.Expr, error) {
	e, err := s.exprIn(c, node)
	if err != nil {
		return nil, err
	}
	if read := s.localRefs(e); len(read) > 0 {
		return nil, sqlerr.At(s.locate(read[0]), sqlerr.InvalidColumnReference, "argument of %s must not contain variables", construct)
	}
	return e, nil
}

// localRefs returns the references to this query's FROM, from within subqueries too.
func (s *scope) localRefs(exprs ...*expr.Expr) (local []*expr.Expr) {
	s.eachColumn(exprs, func(ref *expr.Expr, d *deferred) bool {
		if d == nil && s.owners[ref.Column] == s {
			local = append(local, ref)
		}
		return true
	})
	return local
}

// finish computes the select list and takes its rows through the ending.
func (s *scope) finish(node plan.Node, list *selectList, e *ending, single bool) *relation {
	rel := &relation{names: list.names, literals: map[int]*expr.Expr{}, single: single || e.keepsOneRow()}
	for i, value := range list.values {
		if value.Type == types.Unknown {
			rel.literals[i], list.values[i] = value, s.carryCollation(value, untyped(value))
		}
	}
	ordersWork := s.findDeferred(deferredSet, list.values...) != nil || slices.ContainsFunc(list.values, (*expr.Expr).IsSequential)
	sortedEarly := e.distinctOn == nil && !e.distinct && !e.ties && ordersWork && s.findDeferred(deferredSet, pick(list.values, e.order)...) == nil
	if sortedEarly { // so that the rows of each set stay together and in order, and sequences are drawn from in order
		var keys []expr.Column
		node, keys = s.extend(node, pick(list.values, e.order))
		node = sorted(s.sortKeysOf(node, keys, e.directions))
		for i, place := range e.order {
			list.values[place] = keys[i].Ref()
		}
	}
	// A routine's effects must be those of the rows that are given, and not of their whole batch.
	limitedEarly := sortedEarly && s.findDeferred(deferredSet, list.values...) == nil && slices.ContainsFunc(list.values, hasEffects)
	if limitedEarly {
		node = s.limit(node, e, nil)
	}
	project := s.project(node, list.values, list.names)
	columns := slices.Clone(project.Output)
	node = project
	if e.distinct {
		node = distinct(node, columns)
	}
	order := sortKeys(pick(columns, e.order), e.directions)
	if !sortedEarly {
		node, order = s.sortKeysOf(node, pick(columns, e.order), e.directions)
		if len(e.distinctOn) > 0 {
			node = s.firstOfEach(node, pick(columns, e.distinctOn), order)
		}
		node = sorted(node, order)
	}
	if !limitedEarly {
		node = s.limit(node, e, order)
	}
	rel.node, rel.columns = node, columns[:len(list.names)]
	if len(rel.node.Columns()) > len(rel.columns) {
		rel.node = plan.Keep(rel.node, rel.columns)
	}
	return rel
}

func (e *ending) keepsOneRow() bool {
	return e.count != nil && !e.ties && e.count.Equal(expr.Int(types.Int8, 1))
}

func pick[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

func distinct(input plan.Node, columns []expr.Column) plan.Node {
	if len(columns) == 0 { // an Aggregate without keys would invent a row
		return &plan.Limit{Unary: plan.Over(input), Count: expr.Int(types.Int8, 1)}
	}
	return &plan.Aggregate{Unary: plan.Over(input), Keys: slices.Clone(columns), Role: plan.Distinct}
}

// firstOfEach keeps the first row, in the given order, of those that are equal in the keys.
func (b *Binder) firstOfEach(input plan.Node, keys []expr.Column, order []plan.SortKey) plan.Node {
	number := b.ids.Column(string(plan.RowNumber), types.Int8)
	window := &plan.Window{
		Unary: plan.Over(input), Partition: keys,
		Order: slices.DeleteFunc(slices.Clone(order), func(key plan.SortKey) bool { return slices.Contains(keys, key.Column) }),
		Calls: []plan.WindowCall{{Output: number, Func: plan.RowNumber, Frame: defaultFrame}},
	}
	return &plan.Filter{Unary: plan.Over(window), Condition: expr.Compare(vector.Equal, number.Ref(), expr.Int(types.Int8, 1))}
}

func (s *scope) limit(input plan.Node, e *ending, order []plan.SortKey) plan.Node {
	if e.count == nil && e.offset == nil {
		return input
	}
	limit := &plan.Limit{Unary: plan.Over(input), Count: e.count, Offset: e.offset}
	if e.ties {
		limit.Ties = slices.Clone(order)
	}
	bounds := slices.DeleteFunc([]*expr.Expr{e.count, e.offset}, func(bound *expr.Expr) bool { return bound == nil })
	if len(s.schedule(bounds)) == 0 {
		return limit
	}
	// The bounds come from subqueries, so the Limit is correlated with the row that holds them.
	return sorted(&plan.Join{Left: s.supply(oneRow(), bounds...), Right: limit, Lateral: true}, order)
}
