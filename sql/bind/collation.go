package bind

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/regex"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/collation"
	"github.com/shoaldb/shoal/sql/value/types"
)

// This file follows "Collation Support" in PostgreSQL's manual. Only the binder knows of collations:
// it chooses functions by them, and has text that is not ordered by code point compared by its sort key.

// derivation is the collation of an expression. The zero value is the database's.
type derivation struct {
	name     string
	explicit bool
	// rival, unless empty, has as good a claim and another order.
	rival string
}

// defaultCollation is what COLLATE calls the database's.
const defaultCollation = "default"

// collateCall marks the COLLATE clauses that change an order.
const collateCall = "collate"

func (s *scope) collate(n *pg.CollateClause) (*expr.Expr, error) {
	e, err := s.expr(n.Arg)
	if err != nil {
		return nil, err
	}
	name, err := collationName(n, e.Type)
	if err != nil {
		return nil, err
	}
	if own := s.collationOf(e); e.Type != types.Unknown && (own.rival != "" || s.locale(own.name) != s.locale(name)) {
		e = internalCall(collateCall, e.Type, e, textConst(name))
	} else if e.Op != expr.OpConst { // others may share e, which keeps its own collation
		e = new(*e)
	}
	s.collations[e] = derivation{name: name, explicit: true}
	return e, nil
}

func isCollatable(t types.Type) bool {
	return t == types.Unknown || t.Element().Category() == types.CategoryString
}

// ColumnCollation returns what a column keeps of a COLLATE clause: its name, if that makes a difference.
func (b *Binder) ColumnCollation(n *pg.CollateClause, t types.Type) (string, error) {
	name, err := collationName(n, t)
	return b.unlessDefault(name), err
}

func (b *Binder) unlessDefault(name string) string {
	if name == defaultCollation || b.Collation == "" && b.locale(name) == "" && !collation.KnowsOnlyASCII(name) {
		return ""
	}
	return name
}

func collationName(n *pg.CollateClause, t types.Type) (string, error) {
	name := parse.LastWord(n.Collname)
	if !isCollatable(t) {
		return "", sqlerr.At(n.Location, sqlerr.DatatypeMismatch, "collations are not supported by type %s", t.Base())
	} else if err := collation.Check(name); err != nil && name != defaultCollation {
		return "", sqlerr.From(err).At(n.Location)
	}
	return name, nil
}

// locale returns the language by which a collation orders, or nothing for code points. No name is the database's.
func (b *Binder) locale(name string) string {
	if name == "" || name == defaultCollation {
		name = b.Collation
	}
	return collation.Locale(name)
}

// OrdersByCodePoint reports whether values of a type that have a collation, or for no name the database's, sort as they are stored.
func (b *Binder) OrdersByCodePoint(t types.Type, name string) bool {
	return !isCollatable(t) || t.Kind == types.KindName && name == "" || b.locale(name) == ""
}

// setCollation gives a column the collation of a stored one, or of what it is computed from.
func (b *Binder) setCollation(column expr.Column, d derivation) {
	if d.name != "" && d.name != defaultCollation && isCollatable(column.Type) {
		b.columnCollations[column.ID] = derivation{name: d.name, rival: d.rival}
	}
}

// collationOf derives the collation of what is made from some expressions.
func (b *Binder) collationOf(exprs ...*expr.Expr) (d derivation) {
	for _, e := range exprs {
		if !isCollatable(e.Type) {
			continue
		}
		own, written := b.collations[e]
		switch {
		case written:
		case e.Op == expr.OpCall && e.Func.Name == collateCall:
			own = derivation{name: e.Args[1].Value.Bytes, explicit: true}
		case e.Op == expr.OpCall && e.Func.Name == fromSortKey:
			own = derivation{name: e.Args[1].Value.Bytes}
		case e.Op == expr.OpCall && e.Func.Name == fieldSelector && e.Args[0].Type.IsComposite():
			own.name = e.Args[0].Type.Defined.Attributes[e.Args[1].Value.Int-1].Collation
		case e.Op == expr.OpColumn:
			own = b.columnCollations[e.Column]
		case e.Op == expr.OpCall && e.Func.Name == "record_field" && e.Args[0].Type.IsComposite():
			own.name = e.Args[0].Type.Defined.Attributes[e.Args[1].Value.Int-1].Collation
		default:
			own = b.collationOf(e.Args...)
		}
		if own.name == "" && e.Declared != nil && e.Declared.Domain != nil { // a cast to a domain
			if domain, exists := b.Catalog.ByID(catalog.ID(e.Declared.Domain.OID)).(*catalog.Type); exists {
				own.name = domain.Base().Collation
			}
		}
		if own.name == "" && e.Type.Kind == types.KindName {
			own.name = "C"
		}
		d = b.stronger(d, own)
	}
	return d
}

// collationFor binds COLLATION FOR.
func (b *Binder) collationFor(e *expr.Expr) (*expr.Expr, error) {
	switch d := b.collationOf(e); {
	case !isCollatable(e.Type):
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "collations are not supported by type %s", e.Type.Base())
	case d.rival != "" || d.name == "" && e.Type == types.Unknown:
		return expr.Null(types.Text), nil
	default:
		return textConst(quoteName(cmp.Or(d.name, defaultCollation))), nil
	}
}

// stronger combines two derivations. Of those that order alike, one that knows only ASCII wins.
func (b *Binder) stronger(d, other derivation) derivation {
	switch {
	case other.name == "" || d.explicit && !other.explicit:
	case d.name == "" || other.explicit && !d.explicit:
		d = other
	case b.locale(d.name) != b.locale(other.name):
		d.rival = other.name
	default:
		d.rival = cmp.Or(d.rival, other.rival)
		if collation.KnowsOnlyASCII(other.name) {
			d.name = other.name
		}
	}
	return d
}

func (b *Binder) knowsOnlyASCII(exprs ...*expr.Expr) bool {
	return collation.KnowsOnlyASCII(b.collationOf(exprs...).name)
}

// keepsCollation reports whether a reference has its column's collation, for all that a clause of its own may say.
func (b *Binder) keepsCollation(ref *expr.Expr) bool {
	written, has := b.collations[ref]
	return !has || b.unlessDefault(written.name) == b.columnCollations[ref.Column].name
}

// carryCollation gives what stands in for e the collation that was written on e.
func (b *Binder) carryCollation(e, to *expr.Expr) *expr.Expr {
	if written, has := b.collations[e]; has {
		b.collations[to] = written
	}
	return to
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
