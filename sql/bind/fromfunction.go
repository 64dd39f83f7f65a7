package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
)

// tableFunctions is the calls of one item of FROM. Several of them advance in step.
type tableFunctions struct {
	sets []*deferred
	// scalars are the calls that give one row.
	scalars []*expr.Expr
	// values and names are the item's columns.
	values []*expr.Expr
	names  []string
	// unnamed is set if the last call's one column has no name but its function's.
	unnamed bool
}

func (s *scope) functionItem(n *pg.RangeFunction) (*fromItem, error) {
	defer s.see(s.lateral)()
	defer s.enter(inFromFunction)()
	var calls tableFunctions
	for _, entry := range n.Functions {
		syntax, definitions := entry.GetList().Items[0], entry.GetList().Items[1]
		if len(n.Coldeflist) > 0 || definitions.GetNode() != nil {
			return nil, s.refuseColumnDefinitions(syntax)
		}
		for _, call := range splitUnnest(syntax) {
			if err := s.addTableFunction(&calls, call); err != nil {
				return nil, err
			}
		}
	}
	if n.Alias != nil && len(calls.names) == 1 && calls.unnamed {
		calls.names[0] = n.Alias.Aliasname
	}
	reads := s.localRefs(calls.values...)
	over, columns := s.planTableFunctions(&calls, n.Ordinality)
	item, err := s.itemOf(&relation{columns: columns, names: calls.names}, s.label(n.Functions[0].GetList().Items[0]), n.Alias)
	item.sources[0].scalar = len(columns) == 1 && calls.unnamed
	item.reads, item.over = reads, over
	return item, err
}

func (s *scope) refuseColumnDefinitions(syntax *pg.Node) error {
	e, err := s.expr(syntax)
	if err != nil {
		return err
	} else if e.Type.Category() == types.CategoryPseudo {
		return sqlerr.Unsupported("a column definition list").At(location(syntax))
	}
	return errorAt(location(syntax), sqlerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`)
}

// splitUnnest turns unnest(a, b) into unnest(a) and unnest(b).
func splitUnnest(syntax *pg.Node) (calls []*pg.Node) {
	n := syntax.GetFuncCall()
	if n == nil || len(n.Args) < 2 || lastWord(n.Funcname) != "unnest" || refuseAggregateSyntax("", n) != nil {
		return []*pg.Node{syntax}
	}
	for _, arg := range n.Args {
		calls = append(calls, pg.MakeFuncCallNode(n.Funcname, []*pg.Node{arg}, n.Location))
	}
	return calls
}

func (s *scope) addTableFunction(calls *tableFunctions, syntax *pg.Node) (err error) {
	var e *expr.Expr
	if n := syntax.GetFuncCall(); n != nil {
		e, err = s.anyCall(n)
	} else {
		e, err = s.expr(syntax)
	}
	if err != nil {
		return err
	}
	values, names, operands := []*expr.Expr{e}, []string{s.label(syntax)}, []*expr.Expr{e}
	calls.unnamed = true
	if d := s.setCallOf(e); d != nil {
		calls.sets, calls.unnamed = append(calls.sets, d), len(d.set.Columns) == 0
		values, names, operands = refs(d.columns), columnNames(d.columns), d.operands
	} else {
		calls.scalars = append(calls.scalars, e)
	}
	if nested := s.findDeferred(deferredSet, operands...); nested != nil {
		return errorAt(nested.at, sqlerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM")
	}
	calls.values, calls.names = append(calls.values, values...), append(calls.names, names...)
	return nil
}

// planTableFunctions returns the item's columns, and a function that adds them to the rows of an input.
func (s *scope) planTableFunctions(calls *tableFunctions, ordinality bool) (func(plan.Node) plan.Node, []expr.Column) {
	number := s.ids.Column("ordinality", types.Int8)
	if len(calls.scalars) > 0 { // each is a set of one row, which the others may outlast
		one := s.repeat(nil, expr.Int(types.Int8, 1)).Calls[0]
		calls.sets = append(calls.sets, &deferred{set: one.Func, operands: one.Args, columns: one.Output})
		for i, e := range calls.values {
			if slices.Contains(calls.scalars, e) {
				calls.values[i] = expr.Case(e.Type, expr.IsNull(one.Output[0].Ref()), expr.Null(e.Type), e)
			}
		}
	}
	if ordinality {
		calls.values, calls.names = append(calls.values, number.Ref()), append(calls.names, number.Name)
	}
	columns := make([]expr.Column, len(calls.values))
	for i, e := range calls.values {
		columns[i] = s.columnFor(e)
	}
	return func(input plan.Node) plan.Node {
		for _, d := range calls.sets {
			input = s.supply(input, d.operands...)
		}
		node := s.unnest(input, calls.sets)
		if ordinality {
			node.Ordinality = number
		}
		return s.addColumns(node, columns, calls.values)
	}, columns
}
