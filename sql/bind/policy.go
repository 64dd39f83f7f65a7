package bind

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Row security. The policies that count are those for the role of the need with which a table is opened: the user,
// or the owner of a view. Rows that are read are filtered by them beneath a barrier, and rows that are written must meet them.

// isPoliced reports whether policies decide which rows of its table a need gives. A plan that will not run does without them.
func (b *Binder) isPoliced(need access.Need) (bool, error) {
	if need.Kind != access.NeedPrivilege || b.resolution != nil || b.Describing() || b.Actor.As(need.Role).SeesAllRows(need.Object) {
		return false, nil
	} else if b.Env.Settings.RowSecurity {
		return true, nil
	}
	err := sqlerr.New(sqlerr.InsufficientPrivilege, `query would be affected by row-level security policy for table "%s"`, need.Object.Name)
	if b.Actor.As(need.Role).Inherits(need.Object.Owner) {
		err = err.WithHint("To disable the policy for the table's owner, use ALTER TABLE NO FORCE ROW LEVEL SECURITY.")
	}
	return false, err
}

// visibleRows returns the rows of a table's scan that the policies of each of some commands admit.
func (b *Binder) visibleRows(scan plan.Node, table *catalog.Table, need access.Need, commands ...access.Privileges) (plan.Node, error) {
	if policed, err := b.isPoliced(need); !policed {
		return scan, err
	}
	plan.Conceal(scan)
	row, leave := b.policedRow(table, scan.Columns()[:len(table.Columns)], need)
	defer leave()
	var conditions []*expr.Expr
	for _, command := range commands {
		terms, err := row.terms(command, usingOf)
		if err != nil {
			return nil, err
		}
		for _, term := range terms {
			conditions = append(conditions, term.holds)
		}
	}
	return &plan.Barrier{Unary: plan.Over(row.filter(scan, expr.And(conditions...)))}, nil
}

func usingOf(p access.Policy) access.Condition { return p.Using }

func checkOf(p access.Policy) access.Condition {
	if p.Check.Text == "" {
		return p.Using
	}
	return p.Check
}

// policedRow is a row of a table, as the table's policies see it.
type policedRow struct {
	*scope
	table   *catalog.Table
	columns []expr.Column
	need    access.Need
}

// policedRow takes the columns over from the query that has them, until leave is called.
func (b *Binder) policedRow(table *catalog.Table, columns []expr.Column, need access.Need) (_ *policedRow, leave func()) {
	owners := map[expr.ColumnID]*scope{}
	for _, column := range columns {
		owners[column.ID] = b.owners[column.ID]
	}
	actor, mentions := b.Actor, b.mentions
	b.Actor, b.mentions = b.Actor.As(need.Role), nil // it is the table that reads the row, and not the user
	s := b.rowScope(&table.Header, columns)
	s.visible[0].name = policedName
	return &policedRow{s, table, slices.Clone(columns), need}, func() {
		maps.Copy(b.owners, owners)
		b.Actor, b.mentions = actor, mentions
	}
}

// policyTerm is one of the conditions that a row must meet: that of a restrictive policy, which has its name, or the OR of the others.
type policyTerm struct {
	name  string
	holds *expr.Expr
}

// terms binds today's policies for a command, and those of the snapshot that is read. Each reads the tables of its own time.
func (r *policedRow) terms(command access.Privileges, part func(access.Policy) access.Condition) (terms []policyTerm, err error) {
	today, o := r.Actor, r.need.Object
	if today.IsHeldToPolicies(o) {
		leave := r.enterPresent()
		terms, err = r.combine(today.Policies(o, command), part)
		leave()
	}
	then, was := today.Then(o)
	if err != nil || was == nil || !then.IsHeldToPolicies(was) {
		return terms, err
	}
	policies := then.Policies(was, command)
	if terms != nil && r.Present == nil && reflect.DeepEqual(policies, today.Policies(o, command)) {
		return terms, nil
	}
	more, err := r.combine(policies, part)
	return append(terms, more...), err
}

// enterPresent has names mean what they do today, and returns the way back.
func (b *Binder) enterPresent() (leave func()) {
	context, user := b.Context, b.user
	if b.Present != nil {
		b.Catalog, b.Present, b.Actor.Past, b.user.Past = b.Present, nil, nil, nil
		b.amidPast = true
	}
	return func() { b.Context, b.user = context, user }
}

func (r *policedRow) combine(policies []access.Policy, part func(access.Policy) access.Condition) ([]policyTerm, error) {
	var permissive []*expr.Expr
	var restrictive []policyTerm
	for _, p := range policies {
		if part(p).Text == "" {
			continue
		}
		holds, err := r.bindCondition(p, part(p))
		switch {
		case err != nil:
			return nil, sqlerr.Unlocated(err)
		case p.Restrictive:
			restrictive = append(restrictive, policyTerm{p.Name, holds})
		default:
			permissive = append(permissive, holds)
		}
	}
	return append([]policyTerm{{holds: expr.Or(permissive...)}}, restrictive...), nil
}

// expansion is a policy that is being bound for a role.
type expansion struct{ policy, role catalog.ID }

// bindCondition gives false for today's policy over old rows that lack one of its columns.
func (r *policedRow) bindCondition(p access.Policy, condition access.Condition) (*expr.Expr, error) {
	this := expansion{p.ID, r.Actor.ID}
	if slices.Contains(r.policies, this) {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in policy for relation "%s"`, r.table.Name.Name)
	}
	defined := cmp.Or(r.Catalog.ByID(r.table.ID), catalog.Relation(r.table)).Describe()
	values := make([]*expr.Expr, len(condition.Reads))
	for i, id := range condition.Reads {
		place, definedAt := r.table.Position(id), defined.Position(id)
		if place < 0 || definedAt < 0 || r.table.Columns[place].Type.OID() != defined.Columns[definedAt].Type.OID() {
			return expr.False, nil
		}
		values[i] = r.columns[place].Ref()
	}
	syntax, err := parse.Expression(condition.Text)
	if err != nil {
		return nil, err
	}
	defer r.readStored(values)()
	views := r.views
	r.policies, r.views = append(r.policies, this), nil // a view that is met again may lead to other policies
	defer func() { r.policies, r.views = r.policies[:len(r.policies)-1], views }()
	return r.condition(inPolicy, "POLICY", syntax)
}
