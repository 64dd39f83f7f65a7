package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/parse"
)

const anonymous = "?column?"

// label returns the name of a result column that has no AS.
func (b *Binder) label(node *pg.Node) string {
	name, _ := b.figureLabel(node)
	return name
}

// figureLabel also reports whether the name is strong enough to outlast a cast.
func (b *Binder) figureLabel(node *pg.Node) (name string, strong bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		if name := lastFieldName(n.ColumnRef.Fields); name != "" {
			return name, true
		}
	case *pg.Node_AIndirection:
		if name := lastFieldName(n.AIndirection.Indirection); name != "" {
			return name, true
		}
		return b.figureLabel(n.AIndirection.Arg)
	case *pg.Node_MergeSupportFunc:
		return "merge_action", true
	case *pg.Node_FuncCall:
		return parse.LastWord(n.FuncCall.Funcname), true
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *pg.Node_TypeCast:
		return b.labelOr(n.TypeCast.Arg, parse.LastWord(n.TypeCast.TypeName.Names))
	case *pg.Node_CaseExpr:
		return b.labelOr(n.CaseExpr.Defresult, "case")
	case *pg.Node_CollateClause:
		return b.figureLabel(n.CollateClause.Arg)
	case *pg.Node_SubLink:
		switch n.SubLink.SubLinkType {
		case pg.SubLinkType_EXISTS_SUBLINK:
			return "exists", true
		case pg.SubLinkType_ARRAY_SUBLINK:
			return "array", true
		case pg.SubLinkType_EXPR_SUBLINK:
			return b.subqueryLabels[n.SubLink], true
		}
	case *pg.Node_GroupingFunc:
		return "grouping", true
	case *pg.Node_AArrayExpr:
		return "array", true
	case *pg.Node_RowExpr:
		return "row", true
	case *pg.Node_CoalesceExpr:
		return "coalesce", true
	case *pg.Node_MinMaxExpr:
		return extremeName(n.MinMaxExpr), true
	case *pg.Node_SqlvalueFunction:
		return valueFunctionName(n.SqlvalueFunction), true
	}
	if name := standardJSONName(node); name != "" {
		return name, true
	}
	return anonymous, false
}

func (b *Binder) labelOr(node *pg.Node, weak string) (string, bool) {
	if name, strong := b.figureLabel(node); strong {
		return name, true
	}
	return weak, false
}

func lastFieldName(path []*pg.Node) string {
	for _, step := range slices.Backward(path) {
		if name := step.GetString_(); name != nil {
			return name.Sval
		}
	}
	return ""
}

func extremeName(n *pg.MinMaxExpr) string {
	if n.Op == pg.MinMaxOp_IS_GREATEST {
		return "greatest"
	}
	return "least"
}

// valueFunctionName returns the keyword, such as current_date.
func valueFunctionName(n *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(n.Op.String(), "SVFOP_"), "_N"))
}
