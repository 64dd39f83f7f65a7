package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/regex"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Every collation that Shoal takes orders text by code point. They differ in what counts as a letter:
// any of Unicode's, or under "C" those of ASCII alone.
var (
	unicodeCollations = []string{"default", "pg_c_utf8", "C.utf8", "C.UTF-8"}
	asciiCollations   = []string{"C", "POSIX", "ucs_basic"}
)

// collation is an expression's. Of those of a call's arguments, the greatest wins.
type collation uint8

const (
	defaultCollation collation = iota
	implicitASCII              // as a name has
	explicitUnicode
	explicitASCII
)

func (s *scope) collate(n *pg.CollateClause) (*expr.Expr, error) {
	e, err := s.expr(n.Arg)
	if err != nil {
		return nil, err
	}
	s.collations[e] = explicitUnicode
	if slices.Contains(asciiCollations, parse.LastWord(n.Collname)) {
		s.collations[e] = explicitASCII
	}
	return e, checkCollation(n, e.Type)
}

func isCollatable(t types.Type) bool {
	return t == types.Unknown || t.Element().Category() == types.CategoryString
}

// ColumnCollation returns what a column keeps of a COLLATE clause: its name, if that makes a difference.
func ColumnCollation(n *pg.CollateClause, t types.Type) (string, error) {
	if name := parse.LastWord(n.Collname); slices.Contains(asciiCollations, name) {
		return name, checkCollation(n, t)
	}
	return "", checkCollation(n, t)
}

func checkCollation(n *pg.CollateClause, t types.Type) error {
	if !isCollatable(t) {
		return sqlerr.At(n.Location, sqlerr.DatatypeMismatch, "collations are not supported by type %s", t.Base())
	}
	if name := parse.LastWord(n.Collname); !slices.Contains(unicodeCollations, name) && !slices.Contains(asciiCollations, name) {
		return sqlerr.Unsupported(`collation "%s"`, name).WithHint("Text is ordered by code point.").At(n.Location)
	}
	return nil
}

// collationOf derives the collation of what is made from some expressions.
func (b *Binder) collationOf(exprs ...*expr.Expr) (c collation) {
	for _, e := range exprs {
		if !isCollatable(e.Type) {
			continue
		}
		own, written := b.collations[e]
		if !written {
			own = b.collationOf(e.Args...)
			if e.Type.Kind == types.KindName || b.asciiColumns.Has(e.Column) {
				own = max(own, implicitASCII)
			}
		}
		c = max(c, own)
	}
	return c
}

func (b *Binder) knowsOnlyASCII(exprs ...*expr.Expr) bool {
	c := b.collationOf(exprs...)
	return c == implicitASCII || c == explicitASCII
}

// collated returns a call that asks what a letter is, as the collation of its arguments would have it.
func (b *Binder) collated(call resolvedCall) resolvedCall {
	var ascii, sensitive *function.Scalar
	if f, isScalar := call.Declared.(*function.Scalar); isScalar {
		ascii, sensitive = f.ASCIIOnly, f.CaseSensitive
	}
	takesRegex, args := call.Declaration().TakesRegex, call.args
	if !takesRegex && ascii == nil && sensitive == nil || !b.knowsOnlyASCII(args...) {
		return call
	}
	switch {
	case takesRegex:
		args[1] = internalOperator("||", textConst(regex.ASCIIOnly), expr.Cast(args[1], types.Text))
	case ascii != nil:
		call.Declared = ascii
	default:
		call.Declared = sensitive
		for i, arg := range args {
			args[i] = expr.Call(function.Scalars.Must("lower", types.Text).ASCIIOnly, arg.Type, arg)
		}
	}
	return call
}
