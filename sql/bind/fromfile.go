package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// fileReaders are the functions whose columns come from a file, so that they are called while binding.
var fileReaders = map[string]plan.FileFormat{"read_csv": plan.CSV, "read_json": plan.JSON, "read_parquet": plan.Parquet, "read_xlsx": plan.Workbook}

// fileCall returns the call of a file reader that is all of an item of FROM, or nil.
func fileCall(n *pg.RangeFunction) *pg.FuncCall {
	call := n.Functions[0].GetList().Items[0].GetFuncCall()
	if call == nil || len(n.Functions) > 1 || fileReaders[parse.LastWord(call.Funcname)] == "" {
		return nil
	}
	return call
}

func (s *scope) fileItem(n *pg.RangeFunction, call *pg.FuncCall) (*fromItem, error) {
	name := parse.LastWord(call.Funcname)
	switch {
	case n.Ordinality || len(n.Coldeflist) > 0:
		return nil, sqlerr.Unsupported("%s with ordinality or a column definition list", name).At(call.Location)
	case s.Host == nil:
		return nil, sqlerr.Unsupported("%s here", name).At(call.Location)
	case len(call.Args) == 0 || call.Args[0].GetNamedArgExpr() != nil:
		return nil, sqlerr.At(call.Location, sqlerr.UndefinedFunction, "%s takes a path first", name)
	}
	need, err := s.Require(access.Need{Kind: access.NeedSuperuser, To: "read a file with " + name})
	if err != nil {
		return nil, err
	}
	pattern, err := s.textNow(call.Args[0])
	options := map[string]string{}
	for _, arg := range call.Args[1:] {
		option := arg.GetNamedArgExpr()
		if option == nil {
			return nil, sqlerr.At(parse.Location(arg), sqlerr.SyntaxError, "the options of %s are given by name, as in header => true", name)
		} else if err == nil {
			options[option.Name], err = s.textNow(option.Arg)
		}
	}
	if err != nil {
		return nil, err
	}
	files, err := s.Host.DescribeFiles(plan.FileCall{Format: fileReaders[name], Pattern: pattern, Options: options, Where: s.folderCondition(name, n.Alias)})
	if err != nil {
		return nil, err
	}
	for _, notice := range files.Notices {
		s.Notify(Notice, sqlerr.SuccessfulCompletion, "%s", notice)
	}
	return s.itemOf(s.scan(files, need), name, n.Alias)
}

// folderUse is how far a statement's conditions have gone into the columns of its files.
type folderUse uint8

const (
	foldersUnused folderUse = iota
	foldersUsed
	foldersIgnored
)

// bindWithFiles binds a statement, and again with the columns of all its files if those that it reads lack one.
func bindWithFiles(start func() *Binder) (*statement.Statement, *Binder, error) {
	b := start()
	bound, err := b.bind()
	if b.folders == foldersUsed && sqlerr.Is(err, sqlerr.UndefinedColumn) {
		b = start()
		b.folders = foldersIgnored
		bound, err = b.bind()
	}
	return bound, b, err
}

// folderCondition returns a way to bind the terms of WHERE that mention only a file reader's folders. It only spares
// opening files for their columns; the scan's own filter says which are read. A view keeps the columns of all.
func (s *scope) folderCondition(name string, alias *pg.Alias) plan.FolderCondition {
	if s.where == nil || len(alias.GetColnames()) > 0 || s.folders == foldersIgnored || s.stored != nil || s.resolution != nil {
		return nil
	}
	return func(folders []catalog.Column) (*expr.Expr, []plan.ScanColumn) {
		alone, names, columns := s.newScope(nil), catalog.Names(folders), s.newColumns(folders)
		src, _ := alone.newSource(name, alias, names, columns) // only the names of columns in an alias can fail
		alone.visible = []*source{src}
		var terms []*expr.Expr
		for _, syntax := range termsOver(s.where, names) {
			// An error comes again when WHERE is bound, unless the term is of another table.
			if term, err := alone.condition(clause{name: "WHERE", noSubqueries: true}, "WHERE", syntax); err == nil {
				terms, s.folders = append(terms, term), foldersUsed
			}
		}
		read := make([]plan.ScanColumn, len(folders))
		for i, column := range columns {
			read[i] = plan.ScanColumn{Column: column, Stored: folders[i], Place: i}
		}
		return expr.And(terms...), read
	}
}

// termsOver returns the conjuncts that mention some of the names, and no other. A parameter's value must not change a statement's columns.
func termsOver(condition *pg.Node, names []string) (terms []*pg.Node) {
	if and := condition.GetBoolExpr(); and.GetBoolop() == pg.BoolExprType_AND_EXPR {
		for _, arg := range and.Args {
			terms = append(terms, termsOver(arg, names)...)
		}
		return terms
	}
	own, other := false, false
	parse.Walk(condition, func(node, _ *pg.Node) {
		ref := node.GetColumnRef()
		named := ref != nil && slices.Contains(names, ref.Fields[len(ref.Fields)-1].GetString_().GetSval())
		own, other = own || named, other || ref != nil && !named || node.GetParamRef() != nil
	})
	if !own || other {
		return nil
	}
	return []*pg.Node{condition}
}

// textNow evaluates an argument that the statement's shape depends on.
func (s *scope) textNow(syntax *pg.Node) (string, error) {
	defer s.enter(inFromFunction)()
	e, err := s.expr(syntax)
	if err != nil {
		return "", err
	}
	value, known := types.Null, e.Columns().IsEmpty() && !e.IsVolatile()
	if known {
		if value, err = expr.EvalConstant(s.Env, untyped(e)); err != nil {
			return "", err
		}
	}
	if value.Null {
		return "", sqlerr.At(parse.Location(syntax), sqlerr.FeatureNotSupported, "a file's path and options must be constants that are not null")
	}
	return codec.FormatValue(s.Env, untyped(e).Type, value), nil
}
