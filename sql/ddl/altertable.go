package ddl

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// alteration applies the actions of an ALTER TABLE, one by one, to a copy of the table.
type alteration struct {
	*binder
	// old is the table with its stored SQL resolved.
	old, table *catalog.Table
	// only is ALTER TABLE ONLY.
	only bool
	// rows gives each of table's columns from the stored rows. rewrite is set once those no longer hold these values.
	rows    *bind.Rows
	rewrite bool
	// dropped is what goes before the table is replaced, and after holds the edits that follow that.
	dropped []catalog.ID
	after   []statement.Step
	// buckets, unless 0, is the new number of them.
	buckets int
	// retyped has the columns whose values change. cascade is set if an action says CASCADE.
	retyped []catalog.ColumnID
	cascade bool
}

func (b *binder) newAlteration(table *catalog.Table, only bool) (*alteration, error) {
	resolved, _, err := b.resolved(table)
	if err != nil {
		return nil, err
	}
	old := resolved.(*catalog.Table)
	rows := b.RowsOf(old, b.Catalog.Contents(old.ID), b.ownership(b.objectOf(old)))
	return &alteration{binder: b, old: old, table: catalog.Copy(old).(*catalog.Table), only: only, rows: rows}, nil
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

func actionName(n *pg.AlterTableCmd) string {
	return strings.ToUpper(wordStart.ReplaceAllString(strings.TrimPrefix(n.Subtype.String(), "AT_"), " $0"))
}

func (b *binder) unsupportedAction(n *pg.AlterTableCmd) error {
	return sqlerr.Unsupported("%s ... %s", b.CommandName(), actionName(n))
}

// materializedActions are those that, beside heapActions, a materialized view takes.
var materializedActions = []pg.AlterTableType{pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions, pg.AlterTableType_AT_ValidateConstraint}

// heapActions tune PostgreSQL's storage, and change no answer.
var heapActions = []pg.AlterTableType{
	pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions, pg.AlterTableType_AT_SetStorage,
	pg.AlterTableType_AT_SetCompression, pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster, pg.AlterTableType_AT_ReplicaIdentity,
	pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged,
}

func (a *alteration) act(n *pg.AlterTableCmd) error {
	switch {
	case slices.Contains(heapActions, n.Subtype):
		a.skipStorage(actionName(n))
		return nil
	case a.old.Materialized != nil && !slices.Contains(materializedActions, n.Subtype):
		return sqlerr.New(sqlerr.WrongObjectType, `ALTER action %s cannot be performed on relation "%s"`, actionName(n), a.old.Name.Name)
	}
	a.cascade = a.cascade || n.Behavior == pg.DropBehavior_DROP_CASCADE
	if err := cmp.Or(a.checkInheritance(n), a.checkRowType(n)); err != nil {
		return err
	}
	switch n.Subtype {
	case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions:
		return a.changeOptions(n.Def.GetList().Items, n.Subtype == pg.AlterTableType_AT_ResetRelOptions)
	case pg.AlterTableType_AT_EnableRowSecurity, pg.AlterTableType_AT_DisableRowSecurity, pg.AlterTableType_AT_ForceRowSecurity, pg.AlterTableType_AT_NoForceRowSecurity:
		return a.switchRowSecurity(n.Subtype)
	case pg.AlterTableType_AT_AddOf, pg.AlterTableType_AT_DropOf:
		return a.setOfType(n.Def.GetTypeName())
	case pg.AlterTableType_AT_AddColumn:
		return a.addColumn(n.Def.GetColumnDef(), n.MissingOk)
	case pg.AlterTableType_AT_AddConstraint:
		return a.addConstraint(n.Def.GetConstraint())
	case pg.AlterTableType_AT_AlterConstraint:
		return a.alterConstraint(n.Def.GetConstraint())
	case pg.AlterTableType_AT_ValidateConstraint:
		return a.validateConstraint(n.Name)
	case pg.AlterTableType_AT_DropConstraint:
		place := a.table.FindConstraint(n.Name)
		if place < 0 {
			return a.skipIf(n.MissingOk, undefinedConstraint(&a.table.Header, n.Name))
		}
		return a.dropConstraint(place, n.Behavior == pg.DropBehavior_DROP_CASCADE)
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_ColumnDefault, pg.AlterTableType_AT_SetNotNull,
		pg.AlterTableType_AT_DropNotNull, pg.AlterTableType_AT_AlterColumnType, pg.AlterTableType_AT_DropExpression,
		pg.AlterTableType_AT_AddIdentity, pg.AlterTableType_AT_SetIdentity, pg.AlterTableType_AT_DropIdentity:
		place := a.table.Find(n.Name)
		if place < 0 {
			// The IF EXISTS of any other action is about the identity or the expression.
			return a.skipIf(n.MissingOk && n.Subtype == pg.AlterTableType_AT_DropColumn, bind.UndefinedColumn(&a.table.Header, n.Name))
		}
		return a.actOnColumn(n, place)
	}
	return a.unsupportedAction(n)
}

func (a *alteration) dropConstraint(place int, cascade bool) error {
	c := a.table.Constraints[place]
	if c.Kind == catalog.PrimaryKey {
		views, err := a.viewsThat((*bind.Query).UsesPrimaryKey)
		if err == nil {
			err = a.dropViews(views, "constraint "+c.Name+" on table "+a.table.Name.Name, cascade)
		}
		if err != nil {
			return err
		}
	}
	a.forgetVerified(func(other catalog.Constraint) bool { return other.Name == c.Name })
	a.table.Constraints = slices.Delete(a.table.Constraints, place, place+1)
	return nil
}

func (a *alteration) actOnColumn(n *pg.AlterTableCmd, place int) error {
	switch column := &a.table.Columns[place]; n.Subtype {
	case pg.AlterTableType_AT_DropColumn:
		return a.dropColumn(place, n.Behavior == pg.DropBehavior_DROP_CASCADE)
	case pg.AlterTableType_AT_AlterColumnType:
		return a.retype(place, n.Def.GetColumnDef())
	case pg.AlterTableType_AT_AddIdentity:
		return a.addIdentity(column, n.Def.GetConstraint())
	case pg.AlterTableType_AT_SetIdentity, pg.AlterTableType_AT_DropIdentity:
		return a.alterIdentity(column, n)
	case pg.AlterTableType_AT_DropExpression:
		if !column.IsComputed() {
			return a.skipIf(n.MissingOk, a.columnError(column, sqlerr.ObjectNotInPrerequisiteState, "is not a stored generated column"))
		}
		column.Generated, column.Default, column.Uses, column.Reads = "", "", nil, nil
	case pg.AlterTableType_AT_SetNotNull:
		column.NotNull = true
	case pg.AlterTableType_AT_DropNotNull:
		column.NotNull = false
		if slices.Contains(a.table.PrimaryKey(), column.ID) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" is in a primary key`, column.Name)
		} else if column.Generated.IsIdentity() {
			return a.columnError(column, sqlerr.SyntaxError, "is an identity column")
		}
		a.passOn(column.ID, func(own *catalog.PartitionColumn) { own.NotNull = false })
	default:
		return a.changeDefault(column, n.Def)
	}
	return nil
}

// changeDefault drops a column's default if syntax is nil. With ONLY the partitions keep the one that they had.
func (a *alteration) changeDefault(column *catalog.Column, syntax *pg.Node) (err error) {
	if column.Generated != "" {
		return a.columnError(column, sqlerr.SyntaxError, "is an identity or generated column")
	} else if a.only {
		editPartitions(a.table, func(*catalog.Partition) {})
		for _, p := range a.table.Partitioning.Partitions { // those beneath them follow them
			p.Columns = a.table.Member(p).PartitionColumns()
		}
	}
	column.Default, column.Uses = "", nil
	if syntax != nil {
		err = a.setDefault(column, syntax)
	}
	if !a.only {
		a.passOn(column.ID, func(own *catalog.PartitionColumn) { own.Default, own.Uses = column.Default, column.Uses })
	}
	return err
}

func (a *alteration) changeOptions(list []*pg.Node, reset bool) error {
	options, err := a.tableOptions(list)
	sortedBy := a.table.SortBy
	for i := 0; i < len(options) && err == nil; i++ {
		switch option := options[i]; {
		case option.Name == "buckets" && !reset:
			a.buckets, err = buckets(a.table, option)
		case a.table.Parent != nil:
			err = sqlerr.Unsupported(`parameter "%s" for one partition`, option.Name)
		case reset:
			err = resetTableOption(a.table, option.Name)
		case option.Name == "distributed_by" || option.Name == "colocate_with":
			err = sqlerr.Unsupported(`changing parameter "%s"`, option.Name)
		default:
			err = a.setTableOption(a.table, option)
		}
	}
	// Rows in the old order are in the new one too if its columns are the old one's first.
	if now := a.table.SortBy; !slices.Equal(now, sortedBy[:min(len(now), len(sortedBy))]) && a.Catalog.Contents(a.old.ID).Rows > 0 {
		a.rewrite = true
	}
	return cmp.Or(err, checkAutomatic(&a.table.Partitioning))
}

// finish returns the edits, and then the plans that write the rows anew or test them against new constraints.
func (a *alteration) finish() ([]statement.Step, error) {
	steps, ofKeys, err := a.keySteps()
	if err := cmp.Or(err, checkNotWithinItself(&a.table.Header)); err != nil {
		return nil, err
	}
	if len(a.dropped) > 0 {
		steps = append(steps, &statement.Drop{IDs: a.dropped, Cascade: true})
	}
	if a.rewrite {
		steps = append(steps, &statement.Truncate{Table: a.table.ID, Rearranges: len(a.retyped) == 0})
	}
	edits := []statement.Step{replace(a.table)}
	if !slices.EqualFunc(a.old.Columns, a.table.Columns, func(x, y catalog.Column) bool { return x.ID == y.ID }) {
		if edits, err = a.replaceWithDependents(a.table); err != nil {
			return nil, err
		}
	}
	if edits, err = a.withSequences(a.table, edits...); err != nil {
		return nil, err
	}
	steps = slices.Concat(steps, edits, a.after)
	if a.buckets > 0 {
		steps = append(steps, &statement.SetBuckets{Table: a.table.ID, Buckets: a.buckets})
	}
	if err := a.CheckExpressions(a.table); err != nil { // even one that is not verified must fit the new types
		return nil, err
	}
	plans := a.verifications
	if a.rewrite {
		plans = a.rewriting
	}
	last, err := plans()
	return slices.Concat(steps, last, ofKeys), err
}

func (a *alteration) rewriting() ([]statement.Step, error) {
	if err := a.rows.Generate(a.table, func(column catalog.Column) bool { return a.old.Position(column.ID) < 0 }); err != nil {
		return nil, err
	}
	target := withoutUnverified(a.table)
	target.Distribution.Buckets = cmp.Or(a.buckets, target.Distribution.Buckets)
	step, err := a.rows.Store(target, a.ownership(a.objectOf(a.old)))
	return []statement.Step{step}, err
}

func (a *alteration) verifications() (steps []statement.Step, _ error) {
	if a.Catalog.Contents(a.old.ID).Rows == 0 {
		return nil, nil
	}
	for place, column := range a.table.Columns {
		if was := a.old.Position(column.ID); column.NotNull && (was < 0 || !a.old.Columns[was].NotNull) {
			steps = append(steps, a.rows.RequireNotNull(a.table, place))
		}
	}
	for _, c := range a.table.Constraints {
		verified := func(had catalog.Constraint) bool {
			return had.Name == c.Name && !had.Unverified && had.Condition == c.Condition && slices.Equal(had.Columns, c.Columns)
		}
		if c.Kind != catalog.Check || c.Unverified || slices.ContainsFunc(a.old.Constraints, verified) {
			continue
		}
		step, err := a.rows.RequireCheck(a.table, c)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// withoutUnverified returns a table less its NOT VALID checks, which the rows that it has need not meet.
func withoutUnverified(table *catalog.Table) *catalog.Table {
	table = catalog.Copy(table).(*catalog.Table)
	unverified := func(c catalog.Constraint) bool { return c.Unverified }
	table.Constraints = slices.DeleteFunc(table.Constraints, unverified)
	editPartitions(table, func(p *catalog.Partition) { p.Checks = slices.DeleteFunc(p.Checks, unverified) })
	return table
}
