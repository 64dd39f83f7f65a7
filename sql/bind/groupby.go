package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

const (
	maxGroupingSets      = 4096
	maxCubeElements      = 12
	maxGroupingArguments = 31
)

var errTooManySets = sqlerr.New(sqlerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)

// groupBy is a bound GROUP BY clause.
type groupBy struct {
	keys []*expr.Expr
	sets []groupingSet
}

// groupingSet lists places in groupBy.keys, in increasing order.
type groupingSet []int

func (a groupingSet) union(b groupingSet) groupingSet {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// groupByReader binds the items of a GROUP BY, which may refer to the select list.
type groupByReader struct {
	*scope
	list *selectList
	keys []*expr.Expr
}

func (s *scope) groupBy(stmt *pg.SelectStmt, list *selectList) (groupBy, error) {
	defer s.enter(inGroupBy)()
	r := &groupByReader{scope: s, list: list}
	sets := []groupingSet{nil}
	for _, item := range stmt.GroupClause {
		factors, err := r.sets(item)
		if err != nil {
			return groupBy{}, err
		} else if len(sets)*len(factors) > maxGroupingSets {
			return groupBy{}, errTooManySets.At(parse.Location(item))
		}
		var product []groupingSet
		for _, set := range sets {
			for _, factor := range factors {
				product = append(product, set.union(factor))
			}
		}
		sets = product
	}
	if stmt.GroupDistinct {
		slices.SortFunc(sets, slices.Compare)
		sets = slices.CompactFunc(sets, slices.Equal)
	}
	return groupBy{keys: r.keys, sets: sets}, nil
}

// sets returns the grouping sets that one item stands for.
func (r *groupByReader) sets(item *pg.Node) ([]groupingSet, error) {
	n := item.GetGroupingSet()
	if n == nil {
		set, err := r.set(item)
		return []groupingSet{set}, err
	}
	if n.Kind == pg.GroupingSetKind_GROUPING_SET_SETS {
		lists, err := parse.Map(n.Content, r.sets)
		return slices.Concat(lists...), err
	}
	if n.Kind == pg.GroupingSetKind_GROUPING_SET_CUBE && len(n.Content) > maxCubeElements {
		return nil, sqlerr.At(n.Location, sqlerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements)
	}
	elements, err := parse.Map(n.Content, r.set)
	sets := []groupingSet{nil}
	for _, element := range elements {
		extended := sets // by a CUBE, or else by a ROLLUP
		if n.Kind == pg.GroupingSetKind_GROUPING_SET_ROLLUP {
			extended = sets[len(sets)-1:]
		}
		for _, set := range extended {
			sets = append(sets, set.union(element))
		}
	}
	slices.Reverse(sets)
	return sets, err
}

// set binds an expression, or a list of them in parentheses.
func (r *groupByReader) set(item *pg.Node) (groupingSet, error) {
	if row := item.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		parts, err := parse.Map(row.Args, r.set)
		return groupingSet(nil).union(slices.Concat(parts...)), err
	}
	key, err := r.key(item)
	if err != nil {
		return nil, err
	}
	place := r.indexOf(r.keys, key)
	if listed := slices.Index(r.list.values, key); listed > r.indexOf(r.list.values, key) && listed >= 0 {
		place = slices.Index(r.keys, key) // a repeated column of the select list is a key of its own
	}
	if place < 0 {
		place, r.keys = len(r.keys), append(r.keys, key)
	}
	return groupingSet{place}, r.checkSortable(key, "an equality", parse.Location(item))
}

// key prefers a column of the input to a label of the select list.
func (r *groupByReader) key(item *pg.Node) (*expr.Expr, error) {
	var input *field
	var err error
	if name, ok := parse.BareName(item); ok {
		if input, err = findField(r.visible, name, false, parse.Location(item)); err != nil {
			return nil, err
		}
	}
	if input == nil {
		if place, err := r.listed(r.list, item, "GROUP BY"); err != nil {
			return nil, err
		} else if place >= 0 {
			return r.list.values[place], r.checkKey(r.list.values[place])
		}
	}
	key, err := r.expr(item)
	if err != nil {
		return nil, err
	}
	return r.typed(key)
}

// checkKey refuses what the select list admits and GROUP BY does not.
func (r *groupByReader) checkKey(key *expr.Expr) (err error) {
	r.eachColumn([]*expr.Expr{key}, func(ref *expr.Expr, d *deferred) bool {
		switch {
		case d == nil || err != nil || r.isOuter(ref.Column):
			return false
		case d.ofGroup():
			err = sqlerr.At(d.at, sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
		case d.kind == deferredWindow:
			err = sqlerr.At(d.at, sqlerr.WindowingError, "window functions are not allowed in GROUP BY")
		}
		return true
	})
	return err
}

func (s *scope) groupingFunc(n *pg.GroupingFunc) (*expr.Expr, error) {
	if len(n.Args) > maxGroupingArguments {
		return nil, sqlerr.At(n.Location, sqlerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArguments+1)
	}
	args, err := s.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	d := &deferred{kind: deferredGrouping, at: n.Location, operands: args}
	owner, err := s.aggregateOwner(d, args, "grouping operations")
	if err != nil {
		return nil, err
	}
	return owner.adopt(d, s.ids.Column("grouping", types.Int4)), nil
}
