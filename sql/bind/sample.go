package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// sampledItem binds TABLESAMPLE. Both methods keep each row by its own chance.
func (s *scope) sampledItem(n *pg.RangeTableSample) (*fromItem, error) {
	item, err := s.fromItem(n.Relation)
	if err != nil {
		return nil, err
	}
	_, isTable := item.sources[0].stored.(*catalog.Table)
	switch {
	case !isTable:
		return nil, sqlerr.At(parse.Location(n.Relation), sqlerr.FeatureNotSupported, "TABLESAMPLE clause can only be applied to tables")
	case parse.LastWord(n.Method) != "bernoulli" && parse.LastWord(n.Method) != "system":
		return nil, sqlerr.At(n.Location, sqlerr.UndefinedObject, "tablesample method %s does not exist", parse.LastWord(n.Method))
	case len(n.Args) != 1:
		return nil, sqlerr.At(n.Location, sqlerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", parse.LastWord(n.Method), len(n.Args))
	}
	percent, err := s.samplePercentage(n.Args[0])
	if err != nil {
		return nil, err
	}
	draw, err := s.sampleDraw(item.node, n)
	if err != nil {
		return nil, err
	}
	item.node = s.filter(item.node, expr.Compare(vector.Less, draw, expr.Const(types.Float8, types.Value{Float: percent / 100})))
	return item, nil
}

// sampleDraw gives each row a number in [0, 1), which with REPEATABLE is a hash of where the row is stored.
func (s *scope) sampleDraw(rows plan.Node, n *pg.RangeTableSample) (*expr.Expr, error) {
	if n.Repeatable == nil {
		return s.call("random", n.Location)
	}
	seed, err := s.evaluate(n.Repeatable, "REPEATABLE", func(e *expr.Expr) (*expr.Expr, error) { return s.require(e, types.Float8, "REPEATABLE") })
	if err == nil && seed.Null && !s.Describing() {
		err = sqlerr.New(sqlerr.InvalidTablesampleRepeat, "TABLESAMPLE REPEATABLE parameter cannot be null")
	}
	id := s.readRowIDThrough(rows)
	return internalCall("sample_draw", types.Float8, id.Ref(), expr.Const(types.Float8, seed)), err
}

func (s *scope) samplePercentage(syntax *pg.Node) (float64, error) {
	value, err := s.evaluate(syntax, "TABLESAMPLE", func(e *expr.Expr) (*expr.Expr, error) { return s.require(e, types.Float4, "TABLESAMPLE") })
	switch {
	case err != nil || s.Describing():
		return 0, err
	case value.Null:
		return 0, sqlerr.New(sqlerr.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
	case value.Float >= 0 && value.Float <= 100:
		return value.Float, nil
	}
	return 0, sqlerr.New(sqlerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
}
