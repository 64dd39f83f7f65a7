package bind

import (
	"regexp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
)

// tableFunctions is the calls of one item of FROM. Several of them advance in step.
type tableFunctions struct {
	sets []*deferred
	// scalars are the places of the values that come from calls that give one row.
	scalars []int
	// values and names are the item's columns.
	values []*expr.Expr
	names  []string
	// unnamed is set if the last call's one column has no name but its function's.
	unnamed bool
}

func (s *scope) functionItem(n *pg.RangeFunction) (*fromItem, error) {
	if call := fileCall(n); call != nil {
		return s.fileItem(n, call)
	}
	defer s.see(s.lateral)()
	defer s.enter(inFromFunction)()
	var calls tableFunctions
	for _, entry := range n.Functions {
		syntax, definitions := entry.GetList().Items[0], entry.GetList().Items[1].GetList().GetItems()
		if len(n.Coldeflist) > 0 {
			if len(definitions) > 0 || len(n.Functions) > 1 || n.Ordinality {
				return nil, errorAt(location(n.Coldeflist[0]), sqlerr.SyntaxError, "this column definition list must go inside ROWS FROM()")
			}
			definitions = n.Coldeflist
		}
		for _, call := range splitUnnest(syntax) {
			if err := s.addTableFunction(&calls, call, definitions); err != nil {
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

// jsonToRecord matches the functions whose columns only a definition list can give.
var jsonToRecord = regexp.MustCompile(`^(jsonb?)_to_record(set)?$`)

// tableCall binds a call in FROM. If fromJSON, its columns are the members of the objects that it gives.
func (s *scope) tableCall(syntax *pg.Node) (e *expr.Expr, fromJSON bool, err error) {
	n := syntax.GetFuncCall()
	if n == nil {
		e, err = s.expr(syntax)
		return e, false, err
	}
	match := jsonToRecord.FindStringSubmatch(lastWord(n.Funcname))
	if match == nil || len(n.Args) != 1 {
		e, err = s.anyCall(n)
		return e, false, err
	}
	name := match[1] // a cast
	if match[2] != "" {
		name += "_array_elements"
	}
	e, err = s.anyCall(&pg.FuncCall{Funcname: []*pg.Node{pg.MakeStrNode(name)}, Args: n.Args, Location: n.Location})
	return e, true, err
}

func (s *scope) addTableFunction(calls *tableFunctions, syntax *pg.Node, definitions []*pg.Node) error {
	e, fromJSON, err := s.tableCall(syntax)
	if err != nil {
		return err
	}
	values, names, operands := []*expr.Expr{e}, []string{s.label(syntax)}, []*expr.Expr{e}
	calls.unnamed = true
	d := s.setCallOf(e)
	if d != nil {
		calls.sets, calls.unnamed = append(calls.sets, d), len(d.set.Columns) == 0
		values, names, operands = refs(d.columns), columnNames(d.columns), d.operands
	}
	if nested := s.findDeferred(deferredSet, operands...); nested != nil {
		return errorAt(nested.at, sqlerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM")
	}
	switch givesRecords := fromJSON || len(values) == 1 && e.Type == types.Record; {
	case givesRecords && len(definitions) > 0:
		calls.unnamed = false
		values, names, err = s.definedColumns(e, definitions)
	case givesRecords && !fromJSON && s.modelOf(e) != nil:
		calls.unnamed = false
		values, names, err = s.fieldsOf(e, location(syntax))
	case givesRecords:
		err = errorAt(location(syntax), sqlerr.SyntaxError, `a column definition list is required for functions returning "record"`)
	case len(definitions) > 0:
		err = errorAt(location(definitions[0]), sqlerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`)
	}
	for i := 0; d == nil && i < len(values); i++ {
		calls.scalars = append(calls.scalars, len(calls.values)+i)
	}
	calls.values, calls.names = append(calls.values, values...), append(calls.names, names...)
	return err
}

// definedColumns reads from a record, or from a JSON object, the columns that a definition list declares.
func (b *binder) definedColumns(e *expr.Expr, definitions []*pg.Node) (values []*expr.Expr, names []string, err error) {
	declared, err := mapAll(definitions, func(node *pg.Node) (types.Type, error) {
		name := node.GetColumnDef().Colname
		if slices.Contains(names, name) {
			return types.Type{}, repeatedColumn(name)
		}
		names = append(names, name)
		return b.typeName(node.GetColumnDef().TypeName)
	})
	if e = b.once(e); err != nil || e.Type == types.Record {
		return recordFields(e, declared), names, err
	}
	for i, t := range declared {
		values = append(values, expr.Call(function.Scalars.Must("json_column", e.Type, types.Text), t, e, textConst(names[i])))
	}
	return values, names, nil
}

// planTableFunctions returns the item's columns, and a function that adds them to the rows of an input.
func (s *scope) planTableFunctions(calls *tableFunctions, ordinality bool) (func(plan.Node) plan.Node, []expr.Column) {
	number := s.ids.Column("ordinality", types.Int8)
	if len(calls.scalars) > 0 { // each is a set of one row, which the others may outlast
		one := s.repeat(nil, expr.Int(types.Int8, 1)).Calls[0]
		calls.sets = append(calls.sets, &deferred{set: one.Func, operands: one.Args, columns: one.Output})
		for _, place := range calls.scalars {
			e := calls.values[place]
			calls.values[place] = expr.Case(e.Type, expr.IsNull(one.Output[0].Ref()), expr.Null(e.Type), e)
		}
	}
	if ordinality {
		calls.values, calls.names = append(calls.values, number.Ref()), append(calls.names, number.Name)
	}
	columns := make([]expr.Column, len(calls.values))
	for i, e := range calls.values {
		columns[i] = s.columnFor(e)
	}
	for _, d := range calls.sets {
		s.settle(d)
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
