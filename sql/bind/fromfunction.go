package bind

import (
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// tableFunctions is the calls of one item of FROM. Several of them advance in step.
type tableFunctions struct {
	sets []*deferred
	// scalars are the places of the values that come from calls that give one row.
	scalars []int
	// values and names are the item's columns.
	values []*expr.Expr
	names  []string
	// last is what the last call gives, which is the item's whole row if it is the only one.
	last callResult
}

// callResult is the columns of one call in FROM.
type callResult struct {
	values []*expr.Expr
	fields []string
	// rowType is as in a source.
	rowType func() types.Type
	// scalar marks a value that is no record, and unnamed one that has no name but its function's.
	scalar, unnamed bool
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
				return nil, sqlerr.At(parse.Location(n.Coldeflist[0]), sqlerr.SyntaxError, "this column definition list must go inside ROWS FROM()")
			}
			definitions = n.Coldeflist
		}
		split := splitUnnest(syntax)
		if len(split) > 1 && len(definitions) > 0 {
			return nil, sqlerr.At(parse.Location(definitions[0]), sqlerr.SyntaxError, "UNNEST() with multiple arguments cannot have a column definition list")
		}
		for _, call := range split {
			if err := s.addTableFunction(&calls, call, definitions); err != nil {
				return nil, err
			}
		}
	}
	alone := len(n.Functions) == 1 && len(calls.values) == len(calls.last.values)
	if n.Alias != nil && alone && calls.last.unnamed {
		calls.names[0] = n.Alias.Aliasname
	}
	reads := s.localRefs(calls.values...)
	var over func(plan.Node) plan.Node
	var rel *relation
	if alone && !n.Ordinality && len(calls.sets) == 1 {
		rel = s.inlineSet(calls.sets[0])
	}
	if rel == nil {
		rel = &relation{}
		over, rel.columns = s.planTableFunctions(&calls, n.Ordinality)
	}
	rel.names = calls.names
	item, err := s.itemOf(rel, s.label(n.Functions[0].GetList().Items[0]), n.Alias)
	if alone && !n.Ordinality {
		item.sources[0].scalar, item.sources[0].rowType = calls.last.scalar, calls.last.rowType
	}
	item.reads, item.over = reads, over
	return item, err
}

// splitUnnest turns unnest(a, b) into unnest(a) and unnest(b).
func splitUnnest(syntax *pg.Node) (calls []*pg.Node) {
	n := syntax.GetFuncCall()
	if n == nil || len(n.Args) < 2 || !slices.Equal(parse.Words(n.Funcname), []string{"unnest"}) || refuseAggregateSyntax("", n) != nil {
		return []*pg.Node{syntax}
	}
	for _, arg := range n.Args {
		calls = append(calls, pg.MakeFuncCallNode(n.Funcname, []*pg.Node{arg}, n.Location))
	}
	return calls
}

// jsonToRecord matches the functions whose columns a definition list gives.
var jsonToRecord = regexp.MustCompile(`^(?:pg_catalog\.)?(jsonb?)_(to|populate)_record(set)?$`)

// tableCall binds a call in FROM. If fromJSON, its columns are the members of the objects that it gives.
func (s *scope) tableCall(syntax *pg.Node) (e *expr.Expr, fromJSON bool, err error) {
	n := syntax.GetFuncCall()
	match, args := jsonToRecord.FindStringSubmatch(strings.Join(parse.Words(n.GetFuncname()), ".")), n.GetArgs()
	if match != nil && match[2] == "populate" {
		if len(args) == 2 && isNullRecord(args[0]) {
			args = args[1:]
		} else {
			match = nil
		}
	}
	if match == nil || len(args) != 1 {
		e, err = s.expr(syntax)
		return e, false, err
	}
	if e, err = s.expr(args[0]); err != nil {
		return nil, false, err
	}
	t, _ := types.ByName(match[1])
	if !coercible(e.Type, t, cast.Implicit) {
		return nil, false, undefinedFunction(match[0], n.Location, []*expr.Expr{e})
	}
	e, err = s.convert(e, t)
	if err == nil && match[3] != "" {
		e, err = s.callWith(match[1]+"_array_elements", n, []*expr.Expr{e})
	}
	return e, true, err
}

func isNullRecord(syntax *pg.Node) bool {
	n := syntax.GetTypeCast()
	return n.GetArg().GetAConst().GetIsnull() && parse.LastWord(n.TypeName.Names) == "record"
}

func (s *scope) addTableFunction(calls *tableFunctions, syntax *pg.Node, definitions []*pg.Node) error {
	if s.isCrosstab(syntax.GetFuncCall()) {
		return s.addCrosstab(calls, syntax.GetFuncCall(), definitions)
	}
	s.defined = definedCall{call: syntax.GetFuncCall(), definitions: definitions}
	e, fromJSON, err := s.tableCall(syntax)
	if err != nil {
		return err
	} else if s.defined.taken {
		definitions = nil
	}
	if e, err = s.typed(e); err != nil {
		return err
	}
	result := callResult{values: []*expr.Expr{e}, fields: []string{s.label(syntax)}, scalar: true, unnamed: true}
	d, operands := s.findDeferred(deferredSet, e), result.values
	if d != nil && d.at == syntax.GetFuncCall().GetLocation() {
		calls.sets, operands = append(calls.sets, d), d.operands
		result.values, result.scalar = refs(d.columns), len(d.columns) == 1
		if len(d.set.Columns) > 0 {
			result.fields, result.unnamed = columnNames(d.columns), false
		}
	}
	if s.defined.column != "" && !e.Type.IsComposite() {
		result.fields, result.unnamed = []string{s.defined.column}, false
	}
	if nested := s.findDeferred(deferredSet, operands...); nested != nil {
		return sqlerr.At(nested.at, sqlerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM")
	}
	givesRecords := fromJSON || result.scalar && e.Type == types.Record
	switch composite := result.scalar && e.Type.IsComposite(); {
	case composite && len(definitions) > 0:
		err = sqlerr.At(parse.Location(definitions[0]), sqlerr.SyntaxError, "a column definition list is redundant for a function returning a named composite type")
	case composite:
		t := s.declaredType(e)
		result = callResult{values: recordFields(s.onceInFrom(e), partsOf(e.Type)), fields: s.modelOf(e).fields, rowType: func() types.Type { return t }}
	case givesRecords && len(definitions) == 0:
		err = sqlerr.At(parse.Location(syntax), sqlerr.SyntaxError, `a column definition list is required for functions returning "record"`)
	case givesRecords:
		result, err = s.definedColumns(e, definitions)
	case len(definitions) > 0:
		err = sqlerr.At(parse.Location(definitions[0]), sqlerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`)
	}
	for i := 0; d == nil && i < len(result.values); i++ {
		calls.scalars = append(calls.scalars, len(calls.values)+i)
	}
	calls.values, calls.names, calls.last = append(calls.values, result.values...), append(calls.names, result.fields...), result
	return err
}

// definedColumns reads from a record, or from a JSON object, the columns that a definition list declares.
func (b *Binder) definedColumns(e *expr.Expr, definitions []*pg.Node) (result callResult, err error) {
	declared, err := parse.Map(definitions, func(node *pg.Node) (types.Type, error) {
		name := node.GetColumnDef().Colname
		if slices.Contains(result.fields, name) {
			return types.Type{}, RepeatedColumn(name)
		}
		result.fields = append(result.fields, name)
		return b.TypeName(node.GetColumnDef().TypeName)
	})
	if err != nil {
		return result, err
	}
	e = b.once(e)
	if e.Type == types.Record {
		result.values, err = b.declaredFields(e, plainTypes(declared))
		return result, err
	}
	for i, t := range declared {
		value, err := b.checked(expr.Call(function.Scalars.Must("json_column", e.Type, types.Text), t.Plain(), e, textConst(result.fields[i])), t, true)
		if err != nil {
			return result, err
		}
		result.values = append(result.values, value)
	}
	return result, nil
}

// declaredFields returns the fields of a record, which must be of the declared types. Text and varchar pass for each other.
func (b *Binder) declaredFields(record *expr.Expr, declared []types.Type) ([]*expr.Expr, error) {
	models := b.modelsOf(record)
	if len(models) == 0 {
		return recordFields(record, declared), nil
	} else if len(models) > 1 {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "rows returned by function are not all of the same row type")
	}
	m := models[0]
	isText := func(t types.Type) bool { return t.Is(types.KindText) || t.Is(types.KindVarchar) }
	if !slices.EqualFunc(m.values, declared, func(value *expr.Expr, t types.Type) bool {
		return value.Type.Base() == t.Base() || isText(value.Type) && isText(t)
	}) {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "function return row and query-specified return row do not match")
	}
	fields := recordFields(record, typesOf(m.values))
	for i, t := range declared {
		if fields[i].Type.Base() != t.Base() {
			fields[i] = expr.Cast(fields[i], t.Base())
		}
	}
	return fields, nil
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
