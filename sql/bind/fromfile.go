package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// fileReaders are the functions whose columns come from a file, so that they are called while binding.
var fileReaders = map[string]plan.FileFormat{"read_csv": plan.CSV, "read_parquet": plan.Parquet}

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
	files, err := s.Host.DescribeFiles(fileReaders[name], pattern, options)
	if err != nil {
		return nil, err
	}
	return s.itemOf(s.scan(files, need), name, n.Alias)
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
