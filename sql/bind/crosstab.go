package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/extension"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// crosstabSignature stands for tablefunc's crosstab, whose queries are bound as subqueries of the statement.
var crosstabSignature = &function.Signature{Name: "crosstab", Extension: extension.Tablefunc}

// isCrosstab reports whether an item of FROM is a call of it.
func (b *Binder) isCrosstab(n *pg.FuncCall) bool {
	if n == nil || parse.LastWord(n.Funcname) != crosstabSignature.Name || len(n.Args) < 1 || len(n.Args) > 2 {
		return false
	}
	name, _ := b.builtinName(n.Funcname, n.Location)
	schema, _ := cutSchema(name)
	return b.extensionOf(schema, crosstabSignature) != nil
}

func (s *scope) addCrosstab(calls *tableFunctions, n *pg.FuncCall, definitions []*pg.Node) error {
	name, _ := s.builtinName(n.Funcname, n.Location)
	if err := s.useExtension(crosstabSignature, name, &n.Funcname); err != nil {
		return err
	} else if len(definitions) == 0 {
		return sqlerr.At(n.Location, sqlerr.SyntaxError, `a column definition list is required for functions returning "record"`)
	}
	var result callResult
	declared, err := parse.Map(definitions, func(node *pg.Node) (types.Type, error) {
		result.fields = append(result.fields, node.GetColumnDef().Colname)
		return s.TypeName(node.GetColumnDef().TypeName)
	})
	if err != nil {
		return err
	}
	operands, err := s.crosstabOperands(n.Args, declared)
	if err != nil {
		return sqlerr.From(sqlerr.Unlocated(err)).At(n.Location)
	}
	d := &deferred{kind: deferredSet, at: n.Location, set: function.Sets.Named(extension.Crosstab)[0], operands: operands}
	texts := s.postpone(d, s.ids.Column(crosstabSignature.Name, types.ArrayOf(types.Text)))
	for i, t := range declared {
		value, err := s.convert(internalCall("array_element", types.Text, texts, expr.Int(types.Int4, int64(i+1))), t)
		if err != nil {
			return err
		}
		result.values = append(result.values, value)
	}
	calls.sets = append(calls.sets, d)
	calls.values, calls.names, calls.last = append(calls.values, result.values...), append(calls.names, result.fields...), result
	return nil
}

// crosstabOperands returns the arguments of extension.Crosstab.
func (s *scope) crosstabOperands(args []*pg.Node, declared []types.Type) ([]*expr.Expr, error) {
	source, columns, err := s.rowsOfText(args[0])
	if err != nil {
		return nil, err
	}
	operands := []*expr.Expr{source, expr.Int(types.Int4, int64(len(declared))), expr.Null(source.Type)}
	mismatch := sqlerr.New(sqlerr.DatatypeMismatch, "invalid crosstab return type")
	switch categorized := len(args) == 2 && args[1].GetAConst().GetIval() == nil; { // a number there is obsolete, and ignored
	case len(columns) < 3 || len(columns) > 3 && !categorized:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid crosstab source data query").WithDetail("The query must return 3 columns: row_name, category, and value.")
	case len(declared) < 2:
		return nil, mismatch.WithDetail("Return row must have at least two columns.")
	case categorized:
		operands[2], columns, err = s.rowsOfText(args[1])
		if err == nil && len(columns) != 1 {
			err = sqlerr.New(sqlerr.InvalidParameterValue, "invalid crosstab categories query").WithDetail("The query must return one column.")
		}
	case declared[0].Base() != columns[0].Base() || slices.ContainsFunc(declared[1:], func(t types.Type) bool { return t.Base() != columns[2].Base() }):
		return nil, mismatch.WithDetail("The first column must be of type %s, and the others of type %s.", columns[0].Base(), columns[2].Base())
	}
	return operands, err
}

// rowsOfText binds the query that an argument spells, as an array of its rows, and returns the types of its columns too.
// As SQL that is given as text always does, it means what it does to the user at this moment, even within a view.
func (s *scope) rowsOfText(arg *pg.Node) (rows *expr.Expr, columns []types.Type, err error) {
	text, err := s.evaluate(arg, "crosstab", func(e *expr.Expr) (*expr.Expr, error) { return s.require(e, types.Text, "crosstab") })
	if err != nil {
		return nil, nil, err
	}
	given, err := parse.Split(text.Bytes)
	if err != nil {
		return nil, nil, err
	} else if len(given) != 1 || given[0].Tree.GetSelectStmt() == nil {
		return nil, nil, sqlerr.Unsupported("crosstab of anything but one SELECT")
	} else if len(s.barriers) >= maxCrosstabDepth {
		return nil, nil, sqlerr.New(sqlerr.StatementTooComplex, "stack depth limit exceeded")
	}
	wrapper, err := parse.Expression("ARRAY(SELECT ROW(source.*) FROM (SELECT) source)")
	if err != nil {
		return nil, nil, err
	}
	wrapper.GetSubLink().Subselect.GetSelectStmt().FromClause[0].GetRangeSubselect().Subquery = given[0].Tree
	b, saved := s.Binder, *s.Binder
	b.stmt, b.stored, b.resolution, b.literals, b.Actor, b.barriers = given[0], nil, nil, nil, b.user, append(b.barriers, "crosstab")
	defer func() {
		b.stmt, b.stored, b.resolution, b.literals, b.Actor, b.barriers = saved.stmt, saved.stored, saved.resolution, saved.literals, saved.Actor, saved.barriers
	}()
	if rows, err = b.newScope(nil).exprIn(inFromFunction, wrapper); err != nil {
		return nil, nil, err
	}
	return rows, typesOf(b.modelOf(rows).values), nil
}

// maxCrosstabDepth ends a view that names itself in the text of its own crosstab.
const maxCrosstabDepth = 100
