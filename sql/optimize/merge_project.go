package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// mergeProjects makes p do the work of a Project beneath it, unless something
// would then be computed twice, or something volatile other than once.
func (o *optimizer) mergeProjects(p *plan.Project) {
	inner, ok := p.Input.(*plan.Project)
	if !ok || !o.enabled(ruleMergeProjections) {
		return
	}
	uses := map[expr.ColumnID]int{}
	for _, value := range p.Values {
		eachColumn(value, func(ref *expr.Expr) { uses[ref.Column]++ })
	}
	for i, value := range inner.Values {
		column := inner.Output[i]
		if len(value.Args) > 0 && uses[column.ID] > 1 ||
			value.IsVolatile() && (uses[column.ID] != 1 || !slices.ContainsFunc(p.Values, column.Ref().Equal)) {
			return
		}
	}
	with := pairing(inner.Output, inner.Values)
	values := make([]*expr.Expr, len(p.Values))
	for i, value := range p.Values {
		values[i] = value.Substitute(with)
	}
	p.Input, p.Values = inner.Input, values
}

// withoutPassing returns p, or its input if it computes and renames nothing.
func withoutPassing(p *plan.Project) plan.Node {
	if onlyPasses(p) {
		return p.Input
	}
	return p
}

func onlyPasses(p *plan.Project) bool {
	return slices.EqualFunc(p.Output, p.Values, func(column expr.Column, value *expr.Expr) bool { return value.Column == column.ID })
}
