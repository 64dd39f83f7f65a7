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

// traversal is the SEARCH and CYCLE clauses of a recursive query. They add columns
// that each row computes from its own and from those of the row that led to it.
type traversal struct {
	// names are the added columns': the sequence, then the cycle's mark and its path.
	names []string
	// searchKeys and cycleKeys are places among the query's columns, and nil without their clause.
	searchKeys, cycleKeys []int
	breadthFirst          bool
	cycled, notCycled     *expr.Expr
}

func (s *scope) traversal(c *cte, names []string) (t *traversal, err error) {
	t = &traversal{}
	if n := c.SearchClause; n != nil {
		t.names, t.breadthFirst = []string{n.SearchSeqColumn}, n.SearchBreadthFirst
		if t.searchKeys, err = traversalKeys("search", n.SearchColList, names, n.Location); err != nil {
			return nil, err
		}
	}
	if n := c.CycleClause; n != nil {
		t.names = append(t.names, n.CycleMarkColumn, n.CyclePathColumn)
		if t.cycleKeys, err = traversalKeys("cycle", n.CycleColList, names, n.Location); err != nil {
			return nil, err
		}
		marks, err := s.exprs([]*pg.Node{n.CycleMarkValue, n.CycleMarkDefault})
		if err != nil {
			return nil, err
		}
		if _, err := s.unify("CYCLE", marks); err != nil {
			return nil, err
		}
		t.cycled, t.notCycled = marks[0], marks[1]
	}
	for i, name := range t.names {
		if slices.Contains(names, name) || slices.Contains(t.names[:i], name) {
			return nil, sqlerr.At(c.Location, sqlerr.SyntaxError, `column name "%s" of SEARCH or CYCLE is already used in WITH query column list`, name)
		}
	}
	return t, nil
}

func traversalKeys(clause string, list []*pg.Node, names []string, at int32) (places []int, err error) {
	for _, name := range parse.Words(list) {
		place := slices.Index(names, name)
		if place < 0 {
			return nil, sqlerr.At(at, sqlerr.SyntaxError, `%s column "%s" not in WITH query column list`, clause, name)
		} else if slices.Contains(places, place) {
			return nil, sqlerr.At(at, sqlerr.DuplicateColumn, `%s column "%s" specified more than once`, clause, name)
		}
		places = append(places, place)
	}
	return places, nil
}

// first returns the added columns of a row of the non-recursive term.
func (t *traversal) first(own []*expr.Expr) (added []*expr.Expr) {
	pathOf := func(keys []int) *expr.Expr {
		return internalCall(arrayConstructor, types.ArrayOf(types.Record), row(pick(own, keys)))
	}
	if t.breadthFirst {
		added = append(added, t.atDepth(expr.Int(types.Int8, 0), own))
	} else if t.searchKeys != nil {
		added = append(added, pathOf(t.searchKeys))
	}
	if t.cycleKeys != nil {
		added = append(added, t.notCycled, pathOf(t.cycleKeys))
	}
	return added
}

// next returns the added columns of a row of the recursive term, given its parent's.
func (t *traversal) next(own, parent []*expr.Expr) (added []*expr.Expr) {
	extend := func(path *expr.Expr, keys []int) *expr.Expr {
		return internalCall("array_append", path.Type, path, row(pick(own, keys)))
	}
	if t.breadthFirst {
		depth := recordFields(parent[0], []types.Type{types.Int8})[0]
		added = append(added, t.atDepth(internalOperator("+", depth, expr.Int(types.Int8, 1)), own))
	} else if t.searchKeys != nil {
		added = append(added, extend(parent[0], t.searchKeys))
	}
	if t.cycleKeys != nil {
		path := parent[len(parent)-1]
		seen := internalCall("array_any", types.Bool, row(pick(own, t.cycleKeys)), path, expr.Int(types.Int4, int64(vector.Equal)))
		added = append(added, expr.Case(t.cycled.Type, seen, t.cycled, t.notCycled), extend(path, t.cycleKeys))
	}
	return added
}

func (t *traversal) atDepth(depth *expr.Expr, own []*expr.Expr) *expr.Expr {
	return row(append([]*expr.Expr{depth}, pick(own, t.searchKeys)...))
}

// stopAtCycles keeps the rows of the previous round that closed no cycle.
func (t *traversal) stopAtCycles(previous *relation) {
	if t.cycleKeys != nil {
		mark := previous.columns[len(previous.columns)-2]
		previous.node = &plan.Filter{Unary: plan.Over(previous.node), Condition: expr.Compare(vector.NotEqual, mark.Ref(), t.cycled)}
	}
}
