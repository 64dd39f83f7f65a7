package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

func (b *binder) createComposite(n *pg.CompositeTypeStmt) (*statement.Statement, error) {
	t, err := b.newType(parse.RelationPath(n.Typevar), types.ClassComposite)
	for i := 0; err == nil && i < len(n.Coldeflist); i++ {
		err = b.addAttribute(t, n.Coldeflist[i].GetColumnDef())
	}
	if err != nil {
		return nil, err
	}
	return statement.New("CREATE TYPE", create(t)), cmp.Or(checkColumns(t.Columns), b.giveID(&t.Header))
}

func (b *binder) addAttribute(t *catalog.Type, n *pg.ColumnDef) error {
	t.LastColumn++
	t.Columns = append(t.Columns, catalog.Column{ID: t.LastColumn, Name: n.Colname})
	return b.setType(&t.Columns[len(t.Columns)-1], n)
}

// ownedComposite finds one as PostgreSQL does, among the relations.
func (b *binder) ownedComposite(rv *pg.RangeVar) (*catalog.Type, error) {
	if _, err := b.LookupRelation(rv); err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	return b.ownedType(parse.RelationPath(rv), types.ClassComposite)
}

func (b *binder) alterComposite(n *pg.AlterTableStmt) (*statement.Statement, error) {
	t, err := b.ownedComposite(n.Relation)
	if err != nil {
		return nil, err
	}
	actions := slices.Clone(n.Cmds)
	slices.SortStableFunc(actions, func(x, y *pg.Node) int { return passOf(x.GetAlterTableCmd()) - passOf(y.GetAlterTableCmd()) })
	stmt, cascade := statement.New("ALTER TYPE"), true
	for _, node := range actions {
		action := node.GetAlterTableCmd()
		steps, err := b.alterAttribute(t, action)
		if err != nil {
			return nil, err
		}
		stmt.Steps, cascade = append(stmt.Steps, steps...), cascade && action.Behavior == pg.DropBehavior_DROP_CASCADE
	}
	typed, err := b.typedTables(t, cascade)
	if err := cmp.Or(err, checkColumns(t.Columns), checkNotWithinItself(&t.Header)); err != nil {
		return nil, err
	}
	stmt.Steps, b.followsType = append(stmt.Steps, replace(t)), true
	for _, table := range typed {
		steps, err := b.alterations(table, false, actions)
		if err != nil {
			return nil, err
		}
		stmt.Steps = append(stmt.Steps, steps...)
	}
	return stmt, nil
}

// alterAttribute edits a composite, and returns the steps that must come first.
func (b *binder) alterAttribute(t *catalog.Type, n *pg.AlterTableCmd) ([]statement.Step, error) {
	switch definition, place := n.Def.GetColumnDef(), t.Find(n.Name); {
	case n.Subtype == pg.AlterTableType_AT_AddColumn && t.Find(definition.Colname) >= 0:
		return nil, existingColumn(&t.Header, definition.Colname)
	case n.Subtype == pg.AlterTableType_AT_AddColumn:
		return nil, b.addAttribute(t, definition)
	case place < 0:
		return nil, b.skipIf(n.MissingOk, bind.UndefinedColumn(&t.Header, n.Name))
	case n.Subtype == pg.AlterTableType_AT_DropColumn:
		return b.dropAttribute(t, place, n.Behavior == pg.DropBehavior_DROP_CASCADE)
	default:
		views, err := b.viewsOfField(t, t.Columns[place])
		if err == nil && len(views) > 0 {
			err = sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule")
		}
		if err := cmp.Or(err, b.checkRowsUnstored(t), b.setType(&t.Columns[place], definition)); err != nil {
			return nil, err
		}
		return nil, b.checkHolders(t)
	}
}

func (b *binder) dropAttribute(t *catalog.Type, place int, cascade bool) ([]statement.Step, error) {
	attribute := t.Columns[place]
	t.Columns = slices.Delete(t.Columns, place, place+1)
	views, err := b.viewsOfField(t, attribute)
	if err != nil {
		return nil, err
	} else if len(views) > 0 && !cascade {
		return nil, errFieldInUse(t, attribute, b.Catalog.ByID(views[0]))
	}
	steps, err := b.releaseField(t, attribute, cascade)
	return append(steps, &statement.Drop{IDs: views, Cascade: true}), err
}

func (b *binder) renameAttribute(n *pg.RenameStmt) (*statement.Statement, error) {
	t, err := b.ownedComposite(n.Relation)
	if err != nil {
		return nil, err
	}
	typed, err := b.typedTables(t, n.Behavior == pg.DropBehavior_DROP_CASCADE)
	stmt := statement.New("ALTER TYPE", replace(t))
	for _, table := range typed {
		changed := catalog.Copy(table)
		stmt.Steps, err = append(stmt.Steps, replace(changed)), cmp.Or(err, renameColumn(changed, n.Subname, n.Newname))
	}
	return stmt, cmp.Or(err, renameColumn(t, n.Subname, n.Newname))
}

// What follows is true of a table's row type too.

// checkNotWithinItself refuses a composite whose values would have no end.
func checkNotWithinItself(composite *catalog.Header) error {
	seen := map[*types.Definition]bool{nil: true}
	var reaches func(t types.Type) bool
	reaches = func(t types.Type) bool {
		if seen[t.Defined] {
			return false
		}
		seen[t.Defined] = true
		return catalog.ID(t.Defined.OID) == composite.ID || slices.ContainsFunc(t.Defined.Attributes, func(a types.Attribute) bool { return reaches(a.Type) })
	}
	if slices.ContainsFunc(composite.Columns, func(c catalog.Column) bool { return reaches(c.Type) }) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", composite.Name.Name)
	}
	return nil
}

// checkRowsUnstored refuses a change that would give another meaning to a composite's values, if any may be stored.
func (b *binder) checkRowsUnstored(composite catalog.Relation) error {
	for _, h := range b.holdersOf(composite) {
		if _, isTable := h.relation.(*catalog.Table); isTable || h.column().Default != "" {
			return sqlerr.New(sqlerr.FeatureNotSupported, `cannot alter %s "%s" because column "%s.%s" uses it`,
				catalog.Noun(composite), composite.Describe().Name.Name, h.relation.Describe().Name.Name, h.column().Name)
		}
	}
	return nil
}

// checkHolders fails unless the checks of the domains over a composite suit the attributes that it is to have.
func (b *binder) checkHolders(t *catalog.Type) error {
	for _, user := range b.Catalog.Attached(t.ID) {
		domain, isType := user.(*catalog.Type)
		if !isType || domain.Class != types.ClassDomain || domain.Base().Type.UserOID() != uint32(t.ID) {
			continue
		}
		table := catalog.Copy(&catalog.Table{Header: domain.Header, Constraints: domain.Constraints}).(*catalog.Table)
		table.Columns[0].Type.Defined, table.Columns[0].Domain = t.RowType().Defined, nil
		if err := b.CheckExpressions(table); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) viewsOfField(composite catalog.Relation, field catalog.Column) (ids []catalog.ID, _ error) {
	id := composite.Describe().ID
	for _, view := range b.Catalog.Dependents(id) {
		query, err := b.resolveView(view)
		if err != nil {
			return nil, err
		} else if query.Uses(id, field.ID) {
			ids = append(ids, view.ID)
		}
	}
	return ids, nil
}

func errFieldInUse(composite catalog.Relation, field catalog.Column, user catalog.Relation) error {
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop column %s of %s %s because other objects depend on it",
		field.Name, catalog.Noun(composite), composite.Describe().Name.Name).
		WithDetail("%s %s depends on it", catalog.Noun(user), user.Describe().Name.Name)
}

// releaseField returns the steps that drop the indexes, checks and defaults which name a field. Without cascade it fails if there are any.
func (b *binder) releaseField(composite catalog.Relation, field catalog.Column, cascade bool) (steps []statement.Step, _ error) {
	id := composite.Describe().ID
	for _, user := range b.Catalog.Attached(id) {
		changed, texts := expressionsOf(b.Catalog, cmp.Or(b.released[user.Describe().ID], user))
		released := false
		for _, s := range texts {
			switch used, err := b.UsesField(s.table, s.expression(), s.target, statement.Origin{Relation: id, Column: field.ID}); {
			case err != nil:
				return nil, err
			case !used:
			case !cascade || user.Describe().ID == id:
				return nil, errFieldInUse(composite, field, user)
			case s.target != nil && s.target.IsComputed():
				return nil, sqlerr.Unsupported("dropping a field that a generated column reads")
			default:
				*s.text, released = "", true
			}
		}
		if released {
			steps, b.released[user.Describe().ID] = append(steps, withoutEmptied(changed)), changed
		}
	}
	return steps, nil
}

// withoutEmptied returns the step that takes away those parts of a relation whose expressions have been emptied.
func withoutEmptied(changed catalog.Relation) statement.Step {
	emptied := func(c catalog.Constraint) bool { return c.Kind == catalog.Check && c.Condition == "" }
	switch r := changed.(type) {
	case *catalog.Table:
		r.Constraints = slices.DeleteFunc(r.Constraints, emptied)
		editPartitions(r, func(p *catalog.Partition) { p.Checks = slices.DeleteFunc(p.Checks, emptied) })
	case *catalog.Type:
		r.Constraints = slices.DeleteFunc(r.Constraints, emptied)
	default:
		return &statement.Drop{IDs: []catalog.ID{changed.Describe().ID}, Cascade: true}
	}
	return replace(changed)
}
