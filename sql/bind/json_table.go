package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/json"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// jsonTable is a JSON_TABLE that is being bound. Each level of it unnests the items of its sibling paths, one
// path after another, from an item of the level above. A column is JSON_VALUE, JSON_QUERY or JSON_EXISTS of its path's item.
type jsonTable struct {
	*scope
	variables []*expr.Expr
	options   json.Options
	// levels has each call after the one whose items it reads.
	levels []*deferred
	values []*expr.Expr
	names  []string
	// taken has the names of the columns and the paths.
	taken map[string]bool
}

func (s *scope) jsonTable(n *pg.JsonTable) (*fromItem, error) {
	defer s.see(s.lateral)()
	defer s.enter(clause{name: inFromFunction.name})()
	t := &jsonTable{scope: s, taken: map[string]bool{}}
	if n.OnError.GetBtype() == onError {
		t.options = json.FailOnError
	} else if n.OnError != nil && n.OnError.Btype != onArray {
		return nil, sqlerr.At(n.OnError.Location, sqlerr.SyntaxError, "invalid ON ERROR behavior").
			WithDetail("Only EMPTY [ ARRAY ] or ERROR is allowed in the top-level ON ERROR clause.")
	}
	document, err := s.jsonDocument(n.ContextItem, types.JSONB)
	if err != nil {
		return nil, err
	}
	if t.variables, err = s.jsonVariables(n.Passing); err != nil {
		return nil, err
	}
	for i, variable := range t.variables {
		t.variables[i] = s.once(variable)
	}
	if err := t.addLevel(document, []*pg.JsonTableColumn{{Pathspec: n.Pathspec, Columns: n.Columns}}); err != nil {
		return nil, err
	}
	columns := make([]expr.Column, len(t.values))
	for i, e := range t.values {
		columns[i] = s.derivedColumn(t.names[i], e.Type, e)
	}
	item, err := s.itemOf(&relation{columns: columns, names: t.names}, "json_table", n.Alias)
	item.reads = s.localRefs(t.levels[0].operands...)
	item.over = func(input plan.Node) plan.Node {
		for _, level := range t.levels {
			input = s.unnest(s.supply(input, level.operands...), []*deferred{level})
		}
		return s.addColumns(input, columns, t.values)
	}
	return item, err
}

func (t *jsonTable) claim(name string, at int32) error {
	if name != "" && t.taken[name] {
		return sqlerr.At(at, sqlerr.DuplicateAlias, "duplicate JSON_TABLE column or path name: %s", name)
	}
	t.taken[name] = true
	return nil
}

// addLevel adds the rows and the columns of some sibling paths.
func (t *jsonTable) addLevel(document *expr.Expr, siblings []*pg.JsonTableColumn) error {
	paths, err := parse.Map(siblings, func(sibling *pg.JsonTableColumn) (*expr.Expr, error) {
		if err := t.claim(sibling.Pathspec.Name, sibling.Pathspec.NameLocation); err != nil {
			return nil, err
		}
		return t.pathOperand(sibling.Pathspec.String_)
	})
	if err != nil {
		return err
	}
	// A row whose nested paths find nothing stays, as in an outer join.
	nested := len(t.levels) > 0
	level := &deferred{set: json.TableRows, operands: slices.Concat([]*expr.Expr{
		document, internalCall(arrayConstructor, types.ArrayOf(types.JSONPath), paths...), expr.Int(types.Int4, int64(t.options)), boolConst(nested),
	}, t.variables)}
	for _, output := range json.TableRows.Columns {
		level.columns = append(level.columns, t.ids.Column(output.Name, output.Type))
	}
	t.levels = append(t.levels, level)
	for place, sibling := range siblings {
		item, number := level.columns[1].Ref(), level.columns[2].Ref()
		if len(siblings) > 1 {
			own := expr.Compare(vector.Equal, level.columns[0].Ref(), expr.Int(types.Int4, int64(place)))
			item, number = expr.Case(item.Type, own, item, expr.Null(item.Type)), expr.Case(number.Type, own, number, expr.Null(number.Type))
		}
		if err := t.addPath(item, number, sibling.Columns); err != nil {
			return err
		}
	}
	return nil
}

// addPath adds the columns of one path. Those of its nested paths come last.
func (t *jsonTable) addPath(item, number *expr.Expr, columns []*pg.Node) error {
	var nested []*pg.JsonTableColumn
	for _, node := range columns {
		n, value := node.GetJsonTableColumn(), number
		err := t.claim(n.Name, n.Location)
		switch {
		case err != nil:
		case n.Coltype == pg.JsonTableColumnType_JTC_NESTED:
			nested = append(nested, n)
			continue
		case n.Coltype != pg.JsonTableColumnType_JTC_FOR_ORDINALITY:
			value, err = t.column(item, n)
		case slices.Contains(t.values, number):
			err = sqlerr.At(n.Location, sqlerr.SyntaxError, "only one FOR ORDINALITY column is allowed")
		}
		if err != nil {
			return err
		}
		t.values, t.names = append(t.values, value), append(t.names, n.Name)
	}
	if nested == nil {
		return nil
	}
	return t.addLevel(item, nested)
}

func (t *jsonTable) column(item *expr.Expr, n *pg.JsonTableColumn) (*expr.Expr, error) {
	declared, err := t.TypeName(n.TypeName)
	if err != nil {
		return nil, err
	}
	call := &pg.JsonFuncExpr{
		Op: pg.JsonExprOp_JSON_VALUE_OP, Pathspec: n.Pathspec.GetString_(), OnEmpty: n.OnEmpty, OnError: n.OnError, Wrapper: n.Wrapper, Quotes: n.Quotes,
		Output: &pg.JsonOutput{TypeName: n.TypeName, Returning: &pg.JsonReturning{Format: n.Format}}, Location: n.Location,
	}
	structured := holdsJSON(declared) || declared.Array || declared.Kind == types.KindRecord
	if n.Coltype == pg.JsonTableColumnType_JTC_EXISTS {
		call.Op = pg.JsonExprOp_JSON_EXISTS_OP
	} else if structured || hasFormat(n.Format) || n.Quotes > pg.JsonQuotes_JS_QUOTES_UNSPEC || n.Wrapper > pg.JsonWrapper_JSW_UNSPEC {
		call.Op = pg.JsonExprOp_JSON_QUERY_OP
	}
	if call.Pathspec == nil {
		call.Pathspec = pg.MakeAConstStrNode(string(jsontext.AppendQuoted([]byte("$."), n.Name)), n.Location)
	}
	return t.jsonQueryOn(item, t.variables, call)
}
