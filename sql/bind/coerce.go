package bind

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func coercible(from, to types.Type, in cast.Context) bool {
	from, to = from.Plain(), to.Plain()
	return from == types.Unknown || from == types.Record && to.IsComposite() || from.Base() == to.Base() || cast.Allowed(from.Base(), to.Base(), in)
}

// convert gives e exactly the type t, to which it must be coercible, and holds it to any domain that t has.
func (b *Binder) convert(e *expr.Expr, t types.Type) (*expr.Expr, error) {
	if b.declaredType(e) == t {
		return e, nil
	}
	converted, err := b.convertPlain(e, t)
	if err != nil || !t.HasDomain() {
		return converted, err
	}
	return b.checked(converted, t, b.needsDeepCheck(e, t))
}

// needsDeepCheck reports whether e might have elements or fields that break the domains which t has for them.
func (b *Binder) needsDeepCheck(e *expr.Expr, t types.Type) bool {
	return e.Type != types.Record && b.declaredType(e).Beneath() != t.Beneath()
}

// convertPlain gives e the type beneath any domain that t is.
func (b *Binder) convertPlain(e *expr.Expr, t types.Type) (*expr.Expr, error) {
	switch {
	case e.Type == t.Plain():
		return e, nil
	case e.Type == types.Record && t.IsComposite():
		return b.toComposite(e, t.Plain(), cast.Assignment)
	case e.Type == types.Unknown:
		return b.typeLiteral(e, t)
	case e.Op == expr.OpConst && e.Type.IsInteger() && t.IsInteger() && e.Type.Kind < t.Kind:
		return expr.Const(t.Plain(), e.Value), nil
	}
	return expr.Cast(e, t), nil
}

// typeLiteral reads a literal as a value of t, or learns that a parameter is one.
func (b *Binder) typeLiteral(e *expr.Expr, t types.Type) (*expr.Expr, error) {
	if i, ok := b.untypedParams[e]; ok {
		if known := b.ParamTypes[i]; known != types.Unknown && known != t.Base() {
			return nil, sqlerr.At(b.locate(e), sqlerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", i+1).
				WithDetail("%s versus %s", known, t.Base())
		}
		b.ParamTypes[i] = t.Base()
	}
	t = t.Plain()
	if e.Value.Null {
		return expr.Const(t, e.Value), nil
	}
	value, err := b.readLiteral(e.Value.Bytes, t)
	if err != nil {
		return nil, sqlerr.From(err).At(b.locate(e))
	}
	literal := b.carryCollation(e, expr.Const(t, value))
	if b.resolution != nil {
		b.resolution.literals[b.locate(e)] = literal
	}
	return literal, nil
}

// pass readies e as an operand of type t. It adds no cast that would only rename
// the type, since a bare column is what pruning and colocation look for.
func (b *Binder) pass(e *expr.Expr, t types.Type) (*expr.Expr, error) {
	if e.Type.Base() == t || t == types.Text && (e.Type.Is(types.KindVarchar) || e.Type.Is(types.KindName)) {
		return e, nil
	}
	return b.convert(e, t)
}

// typed makes text of a literal that nothing else gives a type.
func (b *Binder) typed(e *expr.Expr) (*expr.Expr, error) {
	if e.Type != types.Unknown {
		return e, nil
	}
	return b.typeLiteral(e, types.Text)
}

// untyped is typed for a place that says nothing of a parameter's type.
func untyped(e *expr.Expr) *expr.Expr {
	if e.Type == types.Unknown {
		return expr.Const(types.Text, e.Value)
	}
	return e
}

// castTo applies a cast that the user wrote.
func (b *Binder) castTo(e *expr.Expr, t types.Type, at int32) (*expr.Expr, error) {
	if t == types.Unknown && e.Type == t {
		return e, nil
	}
	if isUnbuiltCast(e.Type, t) {
		return nil, sqlerr.Unsupported("casting %s to %s", e.Type, t).At(at)
	}
	if t == types.Unknown || !coercible(e.Type, t, cast.Explicit) {
		return nil, sqlerr.At(at, sqlerr.CannotCoerce, "cannot cast type %s to %s", b.declaredType(e).Base(), t.Base())
	}
	if err := b.checkRowCast(e, t, at); err != nil {
		return nil, err
	} else if b.declaredType(e) == t {
		return e, nil
	}
	converted, err := b.castPlain(e, t)
	if err != nil {
		return nil, err
	}
	converted, err = b.checked(converted, t, b.needsDeepCheck(e, t))
	if domain := b.DomainOf(t); domain != nil && domain.Base().Collation != "" {
		b.collations[converted] = derivation{name: domain.Base().Collation}
	}
	return converted, err
}

// castPlain is convertPlain for a cast that the user wrote.
func (b *Binder) castPlain(e *expr.Expr, t types.Type) (*expr.Expr, error) {
	if e.Type == types.Record && t.IsComposite() {
		return b.toComposite(e, t.Plain(), cast.Explicit)
	}
	if category := t.Element().Category(); !t.Mod.Set || category != types.CategoryString && category != types.CategoryBitString || e.Type == t.Plain() {
		return b.convertPlain(e, t)
	}
	t = t.Plain()
	if e.Type == types.Unknown { // reading it as t would refuse what the cast truncates
		var err error
		if e, err = b.typeLiteral(e, t.Base()); err != nil {
			return nil, err
		}
	}
	return lenientCast(e, t), nil
}

func lenientCast(e *expr.Expr, t types.Type) *expr.Expr {
	return &expr.Expr{Op: expr.OpCast, Type: t, Args: []*expr.Expr{e}, Lenient: true}
}

// passCompared is pass for one side of a comparison, where a date beyond all timestamps is no error.
func (b *Binder) passCompared(e *expr.Expr, t types.Type) (*expr.Expr, error) {
	if e.Type.Kind != t.Kind && e.Type.Element().Category() == types.CategoryDatetime {
		return lenientCast(e, t), nil
	}
	return b.pass(e, t)
}

// require coerces the argument of a construct that takes one type.
func (b *Binder) require(e *expr.Expr, t types.Type, construct string) (*expr.Expr, error) {
	if !coercible(e.Type, t, cast.Assignment) {
		return nil, sqlerr.At(b.locate(e), sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, e.Type.Base())
	}
	if d := b.findDeferred(deferredSet, e); d != nil {
		return nil, sqlerr.At(d.at, sqlerr.DatatypeMismatch, "argument of %s must not return a set", construct)
	}
	return b.convert(e, t)
}

// commonType chooses the type that several values are coerced to, without checking
// that they can be. If one is of another category it returns its index, and otherwise -1.
func commonType(list []types.Type) (common types.Type, misfit int) {
	common = types.Unknown
	sameModifier := true
	for i, t := range list {
		sameModifier = sameModifier && t == list[0]
		t = t.Base()
		switch {
		case t == types.Unknown || t == common:
		case common == types.Unknown:
			common = t
		case t.Category() != common.Category():
			return common, i
		case !isPreferred(common) && coercible(common, t, cast.Implicit) && !coercible(t, common, cast.Implicit):
			common = t
		}
	}
	switch {
	case common == types.Unknown:
		return types.Text, -1
	case sameModifier:
		return list[0], -1
	}
	return common, -1
}

// implicitCommonType is commonType for callers that have something else to try.
func implicitCommonType(list []types.Type) (types.Type, bool) {
	common, misfit := commonType(list)
	for _, t := range list {
		if !coercible(t, common, cast.Implicit) {
			return common, false
		}
	}
	return common, misfit < 0
}

func isPreferred(t types.Type) bool { return !t.Array && t.Kind.Info().Preferred }

// unify coerces the expressions, in place, to their common type, which is a domain if all have that.
func (b *Binder) unify(construct string, exprs []*expr.Expr) (types.Type, error) {
	common, misfit := commonType(typesOf(exprs))
	if misfit >= 0 {
		return common, sqlerr.At(b.locate(exprs[misfit]), sqlerr.DatatypeMismatch,
			"%s types %s and %s cannot be matched", construct, common, exprs[misfit].Type.Base())
	}
	common = b.sharedDomain(common, exprs)
	for i, e := range exprs {
		if !coercible(e.Type, common, cast.Implicit) {
			return common, sqlerr.At(b.locate(e), sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type.Base(), common)
		}
		var err error
		if exprs[i], err = b.convert(e, common); err != nil {
			return common, err
		}
	}
	return common, nil
}

func typesOf(exprs []*expr.Expr) []types.Type {
	list := make([]types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}
