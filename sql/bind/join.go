package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

var joinKinds = map[pg.JoinType]plan.JoinKind{
	pg.JoinType_JOIN_INNER: plan.InnerJoin, pg.JoinType_JOIN_LEFT: plan.LeftJoin,
	pg.JoinType_JOIN_RIGHT: plan.RightJoin, pg.JoinType_JOIN_FULL: plan.FullJoin,
}

func (s *scope) joinItem(n *pg.JoinExpr) (*fromItem, error) {
	kind := joinKinds[n.Jointype]
	left, right, err := s.joinSides(n, kind)
	if err != nil {
		return nil, err
	}
	item := &fromItem{sources: slices.Concat(left.sources, right.sources), reads: slices.Concat(left.reads, right.reads)}
	var condition *expr.Expr
	if n.IsNatural || len(n.UsingClause) > 0 {
		condition, err = s.mergeColumns(n, kind, item, unqualifiedFields(left.sources), unqualifiedFields(right.sources))
	} else {
		restore := s.see(item.sources)
		condition, err = s.condition(inJoinCondition, "JOIN/ON", n.Quals)
		restore()
	}
	if err != nil {
		return nil, err
	}
	item.node, err = s.planJoin(kind, left, right, condition)
	if err != nil || n.Alias == nil {
		return item, err
	}
	whole := &source{fields: unqualifiedFields(item.sources), isJoin: true}
	item.sources = []*source{whole}
	s.declare(whole)
	return item, whole.rename(n.Alias, "join expression")
}

func (s *scope) joinSides(n *pg.JoinExpr, kind plan.JoinKind) (left, right *fromItem, err error) {
	leftNullable := kind == plan.RightJoin || kind == plan.FullJoin
	if left, err = s.joinSide(n.Larg, leftNullable); err != nil {
		return nil, nil, err
	}
	lateral := s.lateral
	s.lateral = append(slices.Clip(lateral), left.sources...)
	for _, src := range left.sources {
		src.outOfReach = leftNullable
	}
	if right, err = s.joinSide(n.Rarg, kind == plan.LeftJoin || kind == plan.FullJoin); err != nil {
		return nil, nil, err
	}
	s.lateral = lateral
	for _, src := range left.sources {
		src.outOfReach = false
	}
	return left, right, checkDistinctNames(left.sources, right.sources)
}

func (s *scope) joinSide(syntax *pg.Node, nullable bool) (*fromItem, error) {
	if nullable {
		defer s.barrier("an outer join")()
	}
	return s.fromItem(syntax)
}

// mergeColumns gives the item the columns of a USING or NATURAL join, and returns its condition.
func (s *scope) mergeColumns(n *pg.JoinExpr, kind plan.JoinKind, item *fromItem, lefts, rights []field) (*expr.Expr, error) {
	names := parse.Words(n.UsingClause)
	for _, f := range lefts {
		if n.IsNatural && slices.ContainsFunc(rights, func(other field) bool { return other.name == f.name }) {
			names = append(names, f.name)
		}
	}
	if n.IsNatural && s.resolution != nil {
		s.resolution.naturals[n] = names
	}
	var merged []field
	var terms []*expr.Expr
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name)
		}
		left, err := takeField(&lefts, name, "left")
		if err != nil {
			return nil, err
		}
		right, err := takeField(&rights, name, "right")
		if err != nil {
			return nil, err
		}
		value, equal, err := s.mergeValues(kind, s.use(left), s.use(right))
		if err != nil {
			return nil, err
		}
		merged, terms = append(merged, field{name: name, value: value}), append(terms, equal)
	}
	for _, src := range item.sources {
		src.merged = true
	}
	if n.JoinUsingAlias != nil {
		alias := []*source{{name: n.JoinUsingAlias.Aliasname, fields: merged, merged: true, isUsing: true}}
		if err := checkDistinctNames(item.sources, alias); err != nil {
			return nil, err
		}
		item.sources = append(item.sources, alias...)
	}
	item.sources = append(item.sources, &source{fields: slices.Concat(merged, lefts, rights)})
	return expr.And(terms...), nil
}

// takeField removes the named field from one side of a join, and returns its value.
func takeField(fields *[]field, name, side string) (*expr.Expr, error) {
	named := func(f field) bool { return f.name == name }
	i := slices.IndexFunc(*fields, named)
	if i < 0 {
		return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	} else if slices.ContainsFunc((*fields)[i+1:], named) {
		return nil, sqlerr.New(sqlerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side)
	}
	value := (*fields)[i].value
	*fields = slices.Delete(*fields, i, i+1)
	return value, nil
}

func (b *Binder) mergeValues(kind plan.JoinKind, left, right *expr.Expr) (merged, equal *expr.Expr, err error) {
	pair := []*expr.Expr{left, right}
	t, err := b.unify("JOIN/USING", pair)
	switch {
	case err != nil:
		return nil, nil, err
	case kind == plan.FullJoin:
		merged = expr.Coalesce(t, pair...)
	case kind == plan.RightJoin, kind == plan.InnerJoin && pair[0] != left && pair[1] == right:
		merged = pair[1]
	default:
		merged = pair[0]
	}
	equal, err = b.operator("=", parse.Nowhere, left, right)
	return merged, equal, err
}

func (s *scope) planJoin(kind plan.JoinKind, left, right *fromItem, condition *expr.Expr) (plan.Node, error) {
	lateral := readsAny(right.reads, left.alone())
	waits := condition != nil && len(s.schedule([]*expr.Expr{condition})) > 0
	if kind == plan.InnerJoin && (waits || lateral) {
		return s.filter(crossJoin(left.node, right), condition), nil
	}
	join := &plan.Join{Kind: kind, Left: left.node, Right: right.alone(), Condition: condition, Lateral: lateral}
	if waits && !s.supplySides(join) {
		// What remains reads both sides, so the condition filters one side for each row of the other.
		switch kind {
		case plan.FullJoin:
			return nil, sqlerr.Unsupported("a subquery that reads both sides of a FULL JOIN").At(s.locate(condition))
		case plan.RightJoin:
			join.Left, join.Right, left, right = join.Right, join.Left, right, left
		}
		join = &plan.Join{Kind: plan.LeftJoin, Left: join.Left, Right: s.filter(join.Right, condition), Lateral: true}
	}
	if join.Kind == plan.LeftJoin || join.Kind == plan.FullJoin {
		s.pad(right, &join.Right)
	}
	if join.Kind == plan.RightJoin || join.Kind == plan.FullJoin {
		s.pad(left, &join.Left)
	}
	return join, nil
}

func (s *scope) pad(item *fromItem, side *plan.Node) {
	p := &padding{scope: s, side: side}
	for _, src := range item.sources {
		if src.padding == nil && !src.isUsing {
			src.padding = p
		}
	}
}

// supplySides stacks each subquery of an outer join's condition on the one side
// that it reads. It reports whether that was possible for all of them.
func (s *scope) supplySides(join *plan.Join) bool {
	all := true
	for _, d := range s.schedule([]*expr.Expr{join.Condition})[0].scalars {
		var reads []*expr.Expr
		s.eachColumn(d.reads(), func(ref *expr.Expr, _ *deferred) bool {
			reads = append(reads, ref)
			return true
		})
		switch {
		case !readsAny(reads, join.Right):
			join.Left = s.supply(join.Left, d.columns[0].Ref())
		case !readsAny(reads, join.Left):
			join.Right = s.supply(join.Right, d.columns[0].Ref())
		default:
			all = false
		}
	}
	return all
}
