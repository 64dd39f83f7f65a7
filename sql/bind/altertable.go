package bind

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// alteration applies the actions of an ALTER TABLE, one by one, to a copy of the table.
type alteration struct {
	// scope sees the rows as they were.
	*scope
	old, table *catalog.Table
	// only is ALTER TABLE ONLY.
	only bool
	rows plan.Node
	// values computes each of table's columns from rows.
	values []*expr.Expr
	// rewrite is set once the stored rows no longer give those values.
	rewrite bool
	result  *Alter
}

func (b *binder) newAlteration(tag string, old *catalog.Table, only bool) (*alteration, error) {
	b.neverRuns = true // a materialized view is never rewritten, so it need not be populated
	rel, err := b.read(old)
	b.neverRuns = false
	if err != nil {
		return nil, err
	}
	return &alteration{
		scope: b.rowScope(&old.Header, rel.columns), old: old, table: catalog.Copy(old).(*catalog.Table),
		only: only, rows: rel.node, values: refs(rel.columns), result: &Alter{Tag: tag},
	}, nil
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

func actionName(n *pg.AlterTableCmd) string {
	return strings.ToUpper(wordStart.ReplaceAllString(strings.TrimPrefix(n.Subtype.String(), "AT_"), " $0"))
}

func (b *binder) unsupportedAction(n *pg.AlterTableCmd) error {
	return sqlerr.Unsupported("%s ... %s", b.commandName(), actionName(n))
}

// heapActions tune PostgreSQL's storage, and change no answer.
var heapActions = []pg.AlterTableType{
	pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions, pg.AlterTableType_AT_SetStorage,
	pg.AlterTableType_AT_SetCompression, pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster, pg.AlterTableType_AT_ReplicaIdentity,
	pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged,
}

// leftToParent reports whether an action gives a partition a key, as pg_dump does after giving it to the partition's table.
func (a *alteration) leftToParent(n *pg.AlterTableCmd) bool {
	kind := n.Def.GetConstraint().GetContype()
	return a.old.Parent != nil && (kind == pg.ConstrType_CONSTR_PRIMARY || kind == pg.ConstrType_CONSTR_UNIQUE || kind == pg.ConstrType_CONSTR_FOREIGN)
}

func (a *alteration) act(n *pg.AlterTableCmd) error {
	switch {
	case slices.Contains(heapActions, n.Subtype):
		a.skipStorage(actionName(n))
		return nil
	case a.leftToParent(n):
		a.notify(Warning, sqlerr.Warning, `partition "%s" has only the keys of table "%s", skipping`, a.old.Name.Name, a.old.Parent.Name.Name)
		return nil
	case a.old.Materialized != nil && n.Subtype != pg.AlterTableType_AT_SetRelOptions:
		return sqlerr.New(sqlerr.WrongObjectType, `ALTER action %s cannot be performed on relation "%s"`, actionName(n), a.old.Name.Name)
	}
	if err := a.checkInheritance(n); err != nil {
		return err
	}
	switch n.Subtype {
	case pg.AlterTableType_AT_SetRelOptions:
		return a.setOptions(n.Def.GetList().Items)
	case pg.AlterTableType_AT_AddColumn:
		return a.addColumn(n.Def.GetColumnDef(), n.MissingOk)
	case pg.AlterTableType_AT_AddConstraint:
		return cmp.Or(a.constrain(a.table, []*pg.Constraint{n.Def.GetConstraint()}), a.mergeChecks())
	case pg.AlterTableType_AT_DropConstraint, pg.AlterTableType_AT_ValidateConstraint:
		place := constraintPosition(a.table, n.Name)
		if place < 0 {
			return a.skipIf(n.MissingOk, undefinedConstraint(&a.table.Header, n.Name))
		} else if n.Subtype == pg.AlterTableType_AT_ValidateConstraint {
			a.table.Constraints[place].Unverified = false
		} else {
			a.forgetVerified(func(c catalog.Constraint) bool { return c.Name == n.Name })
			a.table.Constraints = slices.Delete(a.table.Constraints, place, place+1)
		}
		return nil
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_ColumnDefault, pg.AlterTableType_AT_SetNotNull,
		pg.AlterTableType_AT_DropNotNull, pg.AlterTableType_AT_AlterColumnType, pg.AlterTableType_AT_DropExpression,
		pg.AlterTableType_AT_AddIdentity, pg.AlterTableType_AT_SetIdentity, pg.AlterTableType_AT_DropIdentity:
		place := columnPosition(a.table.Columns, n.Name)
		if place < 0 {
			// The IF EXISTS of any other action is about the identity or the expression.
			return a.skipIf(n.MissingOk && n.Subtype == pg.AlterTableType_AT_DropColumn, undefinedColumnOf(&a.table.Header, n.Name))
		}
		return a.actOnColumn(n, place)
	}
	return a.unsupportedAction(n)
}

// skipIf turns an error into a notice, as IF EXISTS and IF NOT EXISTS do.
func (b *binder) skipIf(tolerated bool, err *sqlerr.Error) error {
	if !tolerated {
		return err
	}
	b.notify(Notice, sqlerr.SuccessfulCompletion, "%s, skipping", err)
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
		if !isComputed(*column) {
			return a.skipIf(n.MissingOk, a.columnError(column, sqlerr.ObjectNotInPrerequisiteState, "is not a stored generated column"))
		}
		column.Generation, column.Default, column.Uses = "", "", nil
	case pg.AlterTableType_AT_SetNotNull:
		column.NotNull = true
	case pg.AlterTableType_AT_DropNotNull:
		if column.NotNull = false; slices.Contains(primaryKey(a.table), column.ID) {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" is in a primary key`, column.Name)
		} else if column.Generation.IsIdentity() {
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
	if column.Generation != "" {
		return a.columnError(column, sqlerr.SyntaxError, "is an identity or generated column")
	} else if a.only {
		editPartitions(a.table, func(p *catalog.Partition) { p.Columns = a.table.Member(p).PartitionColumns() })
	}
	column.Default, column.Uses = "", nil
	if syntax != nil {
		err = a.setDefault(column, syntax, nil)
	}
	if !a.only {
		a.passOn(column.ID, func(own *catalog.PartitionColumn) { own.Default, own.Uses = column.Default, column.Uses })
	}
	return err
}

func (a *alteration) setOptions(list []*pg.Node) error {
	options, err := a.tableOptions(list)
	for _, option := range options {
		switch option.Name {
		case "buckets":
			a.result.Buckets, err = buckets(a.table, option)
		case "distributed_by", "colocate_with", "auto_partition", "sort_by":
			err = sqlerr.Unsupported(`changing parameter "%s"`, option.Name)
		default:
			err = setTableOption(a.table, option)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (a *alteration) addColumn(n *pg.ColumnDef, ifNotExists bool) error {
	if columnPosition(a.table.Columns, n.Colname) >= 0 {
		return a.skipIf(ifNotExists, existingColumn(&a.table.Header, n.Colname))
	}
	var constraints []*pg.Constraint
	if err := a.binder.addColumn(a.table, n, &constraints); err != nil {
		return err
	}
	if err := checkColumns(a.table.Columns); err != nil {
		return err
	}
	column := &a.table.Columns[len(a.table.Columns)-1]
	a.table.LastColumn++
	column.ID = a.table.LastColumn
	if isComputed(*column) {
		a.values, a.rewrite = append(a.values, expr.Null(column.Type)), true
		return a.constrain(a.table, constraints)
	}
	value, err := a.storedDefault(*column)
	if err != nil {
		return err
	}
	if value.IsVolatile() {
		a.rewrite = true
	} else if fill, err := expr.EvalConstant(a.Env, value); err != nil {
		return err
	} else if value = expr.Const(column.Type, fill); !fill.Null {
		column.Fill = &fill
	}
	a.values = append(a.values, value)
	return a.constrain(a.table, constraints)
}

// viewsUsing returns the views that read a column.
func (a *alteration) viewsUsing(column catalog.Column) (views []*catalog.View, err error) {
	var ids []catalog.ID
	for _, member := range a.family(a.old) {
		ids = append(ids, member.ID)
	}
	readers, err := a.readers(ids...)
	for _, r := range readers {
		uses := slices.ContainsFunc(ids, func(id catalog.ID) bool { return r.definition.uses[Origin{id, column.ID}] })
		if uses && !slices.Contains(a.result.Dropped, r.view.ID) {
			views = append(views, r.view)
		}
	}
	return views, err
}

func (a *alteration) dropColumn(place int, cascade bool) error {
	if err := a.checkOutsidePartitionKey("drop", place); err != nil {
		return err
	}
	column := a.table.Columns[place]
	switch computed, err := a.computedFrom(a.table, column.ID); {
	case err != nil:
		return err
	case computed != nil && !cascade:
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop column %s of table %s because column %s depends on it", column.Name, a.table.Name.Name, computed.Name)
	case computed != nil:
		if err := a.dropColumn(columnWithID(a.table.Columns, computed.ID), true); err != nil {
			return err
		}
		return a.dropColumn(columnWithID(a.table.Columns, column.ID), true)
	}
	views, err := a.viewsUsing(column)
	if err != nil {
		return err
	} else if len(views) > 0 && !cascade {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop column %s of table %s because other objects depend on it", column.Name, a.table.Name.Name).
			WithDetail("view %s depends on column %s of table %s", views[0].Name.Name, column.Name, a.table.Name.Name).
			WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	}
	for _, view := range views {
		a.notify(Notice, sqlerr.SuccessfulCompletion, "drop cascades to view %s", view.Name.Name)
		a.result.Dropped = append(a.result.Dropped, view.ID)
	}
	if cascade {
		a.dropSequencesOf(column)
	}
	a.table.Columns, a.values = slices.Delete(a.table.Columns, place, place+1), slices.Delete(a.values, place, place+1)
	for _, key := range []*[]int{&a.table.SortBy, &a.table.Distribution.Columns, &a.table.Partitioning.Columns} {
		*key = withoutPlace(*key, place)
	}
	a.table.Constraints = slices.DeleteFunc(a.table.Constraints, func(c catalog.Constraint) bool { return slices.Contains(c.Columns, column.ID) })
	return nil
}

// dropSequencesOf has the sequences that a column owns go first, with every default that draws from them.
func (a *alteration) dropSequencesOf(column catalog.Column) {
	for _, sequence := range a.ownedSequences(a.old) {
		if sequence.Column != column.ID || sequence.Identity {
			continue
		}
		a.result.Dropped = append(a.result.Dropped, sequence.ID)
		for i, other := range a.table.Columns {
			if slices.Contains(other.Uses, sequence.ID) {
				a.table.Columns[i].Default, a.table.Columns[i].Uses = "", nil
			}
		}
	}
}

// withoutPlace returns where the columns of a key are once one of the table's has gone.
func withoutPlace(key []int, gone int) (places []int) {
	for _, place := range key {
		if place > gone {
			places = append(places, place-1)
		} else if place < gone {
			places = append(places, place)
		}
	}
	return places
}

// checkOutsidePartitionKey refuses to drop or retype a column that decides a row's partition.
func (a *alteration) checkOutsidePartitionKey(verb string, place int) error {
	if slices.Contains(a.table.Partitioning.Columns, place) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot %s column "%s" because it is part of the partition key of relation "%s"`,
			verb, a.table.Columns[place].Name, a.table.Name.Name)
	}
	return nil
}

// finish plans what the actions have left to do: to write the rows anew, or else to test them against new checks.
func (a *alteration) finish() (*Alter, error) {
	followers, err := a.followers(a.old, a.table)
	if err != nil {
		return nil, err
	}
	a.result.Relations = slices.Concat([]catalog.Relation{a.table}, a.result.Relations, followers)
	if a.rewrite {
		isNew := func(column catalog.Column) bool { return a.old.Position(column.ID) < 0 }
		if err := a.compute(a.table, a.values, false, isNew); err != nil {
			return nil, err
		}
	}
	rows := a.project(a.rows, a.values, storedNames(a.table.Columns))
	if _, err := a.writeChecks(a.table, rows.Output); err != nil { // even one that is not verified must fit the new types
		return nil, err
	} else if a.rewrite {
		a.result.Rewrite, err = a.write(withoutUnverified(a.table), rows)
		return a.result, err
	}
	checks, err := a.checks(a.table, rows.Output)
	var branches []*expr.Expr
	for _, check := range checks {
		was, is := constraintPosition(a.old, check.Name), constraintPosition(a.table, check.Name)
		verified := was >= 0 && !a.old.Constraints[was].Unverified && a.old.Constraints[was].Condition == a.table.Constraints[is].Condition
		if !verified && !a.table.Constraints[is].Unverified {
			branches = append(branches, expr.Not(check.Condition), textConst(check.Name))
		}
	}
	if len(branches) > 0 {
		broken := a.project(rows, []*expr.Expr{expr.Case(types.Text, append(branches, expr.Null(types.Text))...)}, nil)
		first := &plan.Limit{Unary: plan.Over(a.filter(broken, expr.Not(expr.IsNull(broken.Output[0].Ref())))), Count: expr.Int(types.Int8, 1)}
		a.result.Violation = &plan.Query{Root: first, Names: []string{"constraint"}, IDs: a.ids}
	}
	return a.result, err
}

// withoutUnverified returns a table less its NOT VALID checks, which the rows that it has need not meet.
func withoutUnverified(table *catalog.Table) *catalog.Table {
	table = catalog.Copy(table).(*catalog.Table)
	unverified := func(c catalog.Constraint) bool { return c.Unverified }
	table.Constraints = slices.DeleteFunc(table.Constraints, unverified)
	editPartitions(table, func(p *catalog.Partition) { p.Checks = slices.DeleteFunc(p.Checks, unverified) })
	return table
}
