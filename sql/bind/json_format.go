package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// FORMAT JSON says that an operand or a result of a SQL/JSON function, though a string or bytes, is JSON.

var utf8Name = expr.Const(types.Name, types.Value{Bytes: "UTF8"})

func holdsJSON(t types.Type) bool { return t == types.JSON || t == types.JSONB }

func hasFormat(f *pg.JsonFormat) bool { return f.GetFormatType() > pg.JsonFormatType_JS_FORMAT_DEFAULT }

func hasEncoding(f *pg.JsonFormat) bool { return f.GetEncoding() > pg.JsonEncoding_JS_ENC_DEFAULT }

func checkEncoding(f *pg.JsonFormat) error {
	if f.GetEncoding() > pg.JsonEncoding_JS_ENC_UTF8 {
		return sqlerr.At(f.Location, sqlerr.FeatureNotSupported, "unsupported JSON encoding").WithHint("Only UTF8 JSON encoding is supported.")
	}
	return nil
}

// jsonOperand binds an operand, and does not yet read it as JSON.
func (s *scope) jsonOperand(n *pg.JsonValueExpr) (*expr.Expr, error) {
	e, err := s.typedExpr(n.RawExpr)
	if err == nil && hasEncoding(n.Format) && e.Type != types.Bytea {
		return nil, sqlerr.At(n.Format.Location, sqlerr.DatatypeMismatch, "JSON ENCODING clause is only allowed for bytea input type")
	}
	return e, err
}

// jsonItem binds what is to go into an array or an object.
func (s *scope) jsonItem(n *pg.JsonValueExpr) (*expr.Expr, error) {
	e, err := s.jsonOperand(n)
	if err != nil || !hasFormat(n.Format) {
		return e, err
	}
	return s.readAsJSON(e, n)
}

func (b *Binder) readAsJSON(e *expr.Expr, n *pg.JsonValueExpr) (*expr.Expr, error) {
	if holdsJSON(e.Type) {
		return e, nil
	}
	e, err := b.asText(e, n.Format)
	if err != nil {
		return nil, err
	}
	if e.Type != types.Text {
		return nil, sqlerr.At(parse.Location(n.RawExpr), sqlerr.DatatypeMismatch, "cannot use non-string types with FORMAT JSON clause")
	}
	return expr.Cast(e, types.JSON), nil
}

// jsonDocument binds an operand that is JSON whether or not it says so, as json or jsonb.
func (s *scope) jsonDocument(n *pg.JsonValueExpr, t types.Type) (*expr.Expr, error) {
	e, err := s.jsonOperand(n)
	if err == nil && (t == types.JSON || hasFormat(n.Format)) {
		e, err = s.asText(e, n.Format)
	}
	if err != nil {
		return nil, err
	}
	return s.castTo(e, t, parse.Location(n.RawExpr))
}

// jsonText binds the operand of a test of its text.
func (s *scope) jsonText(node *pg.Node, f *pg.JsonFormat) (*expr.Expr, error) {
	e, err := s.typedExpr(node)
	if err != nil {
		return nil, err
	}
	if hasEncoding(f) && e.Type != types.Bytea {
		return nil, sqlerr.At(f.Location, sqlerr.FeatureNotSupported, "cannot use JSON FORMAT ENCODING clause for non-bytea input types")
	}
	return s.asText(e, f)
}

// asText makes text of bytes or any string, and leaves other types as they are.
func (b *Binder) asText(e *expr.Expr, f *pg.JsonFormat) (*expr.Expr, error) {
	switch {
	case e.Type == types.Bytea:
		if err := checkEncoding(f); err != nil {
			return nil, err
		}
		return b.call("convert_from", b.locate(e), e, utf8Name)
	case e.Type.Category() == types.CategoryString:
		return b.convert(e, types.Text)
	}
	return e, nil
}

// jsonVariables binds PASSING, as a name and a value for each variable.
func (s *scope) jsonVariables(passing []*pg.Node) (args []*expr.Expr, _ error) {
	for _, node := range passing {
		n := node.GetJsonArgument()
		e, err := s.jsonItem(n.Val)
		if err != nil {
			return nil, err
		}
		if e.Type.Category() != types.CategoryString && coercible(e.Type, types.JSONB, cast.Explicit) {
			e = expr.Cast(e, types.JSONB)
		}
		args = append(args, textConst(n.Name), e)
	}
	return args, nil
}

// returningType returns the type of a RETURNING clause, or if there is none, usual.
func (b *Binder) returningType(output *pg.JsonOutput, usual types.Type) (types.Type, error) {
	if output == nil {
		return usual, nil
	}
	t, err := b.TypeName(output.TypeName)
	switch f := output.Returning.GetFormat(); {
	case err != nil:
		return t, err
	case t.Category() == types.CategoryPseudo:
		return t, sqlerr.New(sqlerr.FeatureNotSupported, "returning pseudo-types is not supported in SQL/JSON functions")
	case hasEncoding(f) && t != types.Bytea:
		return t, sqlerr.At(f.Location, sqlerr.FeatureNotSupported, "cannot set JSON encoding for non-bytea output types")
	default:
		return t, checkEncoding(f)
	}
}
