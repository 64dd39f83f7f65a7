package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// merger plans MERGE: a join of the source to the target, in which each row chooses an action.
type merger struct {
	*modifier
	source *fromItem
	// inSource is null for a row of the target that matches none of the source.
	inSource expr.Column
}

// mergeAction is a WHEN clause.
type mergeAction struct {
	command   pg.CmdType
	condition *expr.Expr
	// row is what is written, or for DELETE what was there.
	row []*expr.Expr
}

func (s *scope) merge(n *pg.MergeStmt) (*relation, error) {
	var clauses []*pg.MergeWhenClause
	for _, node := range n.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		if slices.ContainsFunc(clauses, func(c *pg.MergeWhenClause) bool { return c.MatchKind == when.MatchKind && c.Condition == nil }) {
			return nil, sqlerr.New(sqlerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		}
		clauses = append(clauses, when)
	}
	target, err := s.newModifier(n.Relation, actionPrivileges[clauses[0].CommandType], n.ReturningList, keepShown)
	if err != nil {
		return nil, err
	}
	m := &merger{modifier: target, inSource: s.ids.Column("in_source", types.Bool)}
	rows, err := m.join(n, clauses)
	if err != nil {
		return nil, err
	}
	actions, err := parse.Map(clauses, m.when)
	if err != nil {
		return nil, err
	}
	return m.carryOut(rows, actions)
}

// mergeAction binds merge_action().
func (s *scope) mergeAction(n *pg.MergeSupportFunc) (*expr.Expr, error) {
	for level := s; level != nil; level = level.parent {
		if level.action != nil {
			return s.use(level.action), nil
		}
	}
	return nil, sqlerr.At(n.Location, sqlerr.SyntaxError, "MERGE_ACTION() can only be used in the RETURNING list of a MERGE command")
}

// join keeps the unmatched rows of whichever sides have a clause for them.
func (m *merger) join(n *pg.MergeStmt, clauses []*pg.MergeWhenClause) (_ plan.Node, err error) {
	m.clause = inFrom
	if m.source, err = m.fromItem(n.SourceRelation); err != nil {
		return nil, err
	}
	if err := checkDistinctNames(m.source.sources, m.item.sources); err != nil {
		return nil, err
	}
	marked := plan.Keep(m.source.alone(), m.source.alone().Columns())
	marked.Add(m.inSource, expr.True)
	m.source.node, m.visible = marked, slices.Concat(m.source.sources, m.item.sources)
	condition, err := m.condition(inJoinCondition, "JOIN/ON", n.JoinCondition)
	if err != nil {
		return nil, err
	}
	has := func(kind pg.MergeMatchKind) bool {
		return slices.ContainsFunc(clauses, func(c *pg.MergeWhenClause) bool { return c.MatchKind == kind })
	}
	kind := plan.InnerJoin
	switch bySource, byTarget := has(pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE), has(pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET); {
	case bySource && byTarget:
		kind = plan.FullJoin
	case bySource:
		kind = plan.LeftJoin
	case byTarget:
		kind = plan.RightJoin
	}
	return m.planJoin(kind, m.item, m.source, condition)
}

var actionPrivileges = map[pg.CmdType]access.Privileges{
	pg.CmdType_CMD_INSERT: access.Insert, pg.CmdType_CMD_UPDATE: access.Update, pg.CmdType_CMD_DELETE: access.Delete, pg.CmdType_CMD_NOTHING: access.Select,
}

func (m *merger) when(n *pg.MergeWhenClause) (a mergeAction, err error) {
	m.needOnTarget(actionPrivileges[n.CommandType], nil)
	noTarget, noSource := expr.IsNull(m.rowID.Ref()), expr.IsNull(m.inSource.Ref())
	applies := expr.And(expr.Not(noTarget), expr.Not(noSource))
	switch n.MatchKind {
	case pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET:
		applies = noTarget
		defer m.see(m.source.sources)()
	case pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE:
		applies = noSource
		defer m.see(m.item.sources)()
	}
	a = mergeAction{command: n.CommandType, condition: applies}
	if condition, err := m.condition(inMergeWhen, "WHEN", n.Condition); err != nil {
		return a, err
	} else if condition != nil {
		a.condition = expr.Case(types.Bool, applies, condition, expr.False)
	}
	if n.CommandType == pg.CmdType_CMD_INSERT {
		a.row, err = m.insertedRow(n)
	} else {
		a.row, err = m.updatedRow(n.TargetList)
	}
	return a, err
}

func (m *merger) insertedRow(n *pg.MergeWhenClause) (_ []*expr.Expr, err error) {
	defer m.enter(inValues)()
	m.targets, m.overriding = parse.ResTargets(n.TargetList), n.Override
	if m.places, err = targetPlaces(m.named().Describe(), m.targets); err != nil {
		return nil, err
	}
	values, err := m.cells(n.Values)
	if err != nil {
		return nil, err
	}
	return m.complete(values)
}

// carryOut gives each row the number of its first action that applies, and computes what that writes.
func (m *merger) carryOut(rows plan.Node, actions []mergeAction) (*relation, error) {
	m.passMatched(rows)
	var branches []*expr.Expr
	var active []mergeAction
	for _, a := range actions {
		number := expr.Null(types.Int4)
		if a.command != pg.CmdType_CMD_NOTHING {
			number, active = expr.Int(types.Int4, int64(len(active))), append(active, a)
		}
		branches = append(branches, a.condition, number)
	}
	rows, columns := m.extend(rows, []*expr.Expr{expr.Case(types.Int4, append(branches, expr.Null(types.Int4))...)})
	chosen := columns[0].Ref()
	rows = m.filter(rows, expr.Not(expr.IsNull(chosen)))
	only := func(command pg.CmdType) bool {
		return !slices.ContainsFunc(active, func(a mergeAction) bool { return a.command != command })
	}
	id := m.rowID.Ref()
	if !only(pg.CmdType_CMD_INSERT) {
		rows, id = m.onceEach(rows)
	}
	name := expr.Null(types.Text)
	if len(active) > 0 {
		name = byAction(chosen, active, func(a mergeAction) *expr.Expr { return textConst(strings.TrimPrefix(a.command.String(), "CMD_")) })
	}
	rows, columns = m.extend(rows, []*expr.Expr{name})
	m.action, m.owners[columns[0].ID] = columns[0].Ref(), m.scope
	rows, err := m.policeActions(rows, active)
	if err != nil {
		return nil, err
	}
	if only(pg.CmdType_CMD_DELETE) {
		return m.apply("MERGE", rows, change{replaces: id})
	}
	if slices.ContainsFunc(active, func(a mergeAction) bool { return a.command == pg.CmdType_CMD_DELETE }) {
		withoutSuccessor := complemented(id)
		id = byAction(chosen, active, func(a mergeAction) *expr.Expr {
			if a.command == pg.CmdType_CMD_DELETE {
				return withoutSuccessor
			}
			return id
		})
	}
	values := make([]*expr.Expr, len(m.table.Columns))
	for place := range values {
		values[place] = byAction(chosen, active, func(a mergeAction) *expr.Expr { return a.row[place] })
	}
	return m.apply("MERGE", rows, change{row: values, replaces: id})
}

func byAction(chosen *expr.Expr, actions []mergeAction, value func(mergeAction) *expr.Expr) *expr.Expr {
	last := value(actions[len(actions)-1])
	var branches []*expr.Expr
	for i, a := range actions[:len(actions)-1] {
		branches = append(branches, expr.Compare(vector.Equal, chosen, expr.Int(types.Int4, int64(i))), value(a))
	}
	if len(branches) == 0 {
		return last
	}
	return expr.Case(last.Type, append(branches, last)...)
}

// onceEach returns the row's id in a form that fails if several of the rows have it.
func (m *merger) onceEach(rows plan.Node) (plan.Node, *expr.Expr) {
	times := m.ids.Column("times", types.Int8)
	counted := &plan.Window{Unary: plan.Over(rows), Partition: []expr.Column{m.rowID}, Calls: []plan.WindowCall{
		{Output: times, Aggregate: function.Aggregates.Must("count"), Frame: defaultFrame},
	}}
	return counted, internalCall("merged_once", types.Int8, m.rowID.Ref(), times.Ref())
}
