package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (s *scope) caseExpr(n *pg.CaseExpr) (*expr.Expr, error) {
	subject, err := s.caseSubject(n.Arg)
	if err != nil {
		return nil, err
	}
	// The ELSE comes first among the results, since it weighs most in choosing their type.
	results := []*expr.Expr{expr.Null(types.Unknown)}
	var conditions []*expr.Expr
	for _, node := range n.Args {
		when := node.GetCaseWhen()
		condition, err := s.caseCondition(subject, when)
		if err != nil {
			return nil, err
		}
		result, err := s.expr(when.Result)
		if err != nil {
			return nil, err
		}
		conditions, results = append(conditions, condition), append(results, result)
	}
	if n.Defresult != nil {
		if results[0], err = s.expr(n.Defresult); err != nil {
			return nil, err
		}
	}
	t, err := s.unify("CASE", results)
	if err != nil {
		return nil, err
	}
	var args []*expr.Expr
	for i, condition := range conditions {
		args = append(args, condition, results[i+1])
	}
	return expr.Case(t, append(args, results[0])...), s.refuseSets("CASE", results)
}

// caseSubject binds what a simple CASE compares, and returns nil for a searched one.
func (s *scope) caseSubject(node *pg.Node) (*expr.Expr, error) {
	if node == nil {
		return nil, nil
	}
	subject, err := s.expr(node)
	if err != nil {
		return nil, err
	}
	if err := s.refuseSets("CASE", []*expr.Expr{subject}); err != nil {
		return nil, err
	}
	return s.typed(s.once(subject))
}

func (s *scope) caseCondition(subject *expr.Expr, when *pg.CaseWhen) (*expr.Expr, error) {
	e, err := s.expr(when.Expr)
	if err == nil && subject != nil {
		e, err = s.operator("=", when.Location, subject, e)
	}
	if err != nil {
		return nil, err
	}
	return s.require(e, types.Bool, "CASE/WHEN")
}

// refuseSets keeps set-returning calls out of constructs that might not evaluate them.
func (b *Binder) refuseSets(construct string, exprs []*expr.Expr) error {
	if d := b.findDeferred(deferredSet, exprs...); d != nil {
		return sqlerr.At(d.at, sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", construct).
			WithHint("You might be able to move the set-returning function into a LATERAL FROM item.")
	}
	return nil
}

func (s *scope) coalesce(n *pg.CoalesceExpr) (*expr.Expr, error) {
	args, err := s.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	t, err := s.unify("COALESCE", args)
	if err != nil {
		return nil, err
	}
	return expr.Coalesce(t, args...), s.refuseSets("COALESCE", args)
}

// nullIf has the type that the equality operator takes on its left.
func (s *scope) nullIf(n *pg.A_Expr) (*expr.Expr, error) {
	args, err := s.exprs([]*pg.Node{n.Lexpr, n.Rexpr})
	if err != nil {
		return nil, err
	}
	args[0] = s.once(args[0])
	chosen, err := chooseOperator("=", n.Location, comparisonsOf(args), args)
	if err != nil {
		return nil, err
	}
	call, err := s.apply(chosen, args)
	if err != nil {
		return nil, err
	}
	equal, err := s.operator("=", n.Location, call.args...)
	if err != nil {
		return nil, err
	}
	value := call.args[0]
	if chosen.params[0] == types.Text {
		value = expr.Cast(value, types.Text)
	}
	return expr.Case(value.Type, equal, expr.Null(value.Type), value), nil
}

// extreme binds GREATEST and LEAST.
func (s *scope) extreme(n *pg.MinMaxExpr) (*expr.Expr, error) {
	args, err := s.exprs(n.Args)
	if err != nil {
		return nil, err
	}
	t, err := s.unify(strings.ToUpper(extremeName(n)), args)
	if err != nil {
		return nil, err
	}
	if err := checkOrdered(t, "an ordering", n.Location); err != nil {
		return nil, err
	}
	for i := len(args) - 1; i > 0; i-- {
		args[i], args[i-1] = s.compared(args[i], args[i-1])
	}
	return s.choosing(n.Location, args, t, func(args []*expr.Expr, t types.Type) (*expr.Expr, error) {
		return expr.Call(function.Scalars.Must(extremeName(n), types.AnyCompatible), t, args...), nil
	})
}
