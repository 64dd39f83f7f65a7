package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// rowSecurity binds the statements about policies. It returns nil and no error for any other.
func (b *binder) rowSecurity(tree *pg.Node) (*statement.Statement, error) {
	const policy = pg.ObjectType_OBJECT_POLICY
	switch rename, drop, comment := tree.GetRenameStmt(), tree.GetDropStmt(), tree.GetCommentStmt(); {
	case rename.GetRenameType() == policy:
		return b.editPolicy("ALTER POLICY", rename.Relation, rename.Subname, func(table *catalog.Table, p *access.Policy) error {
			p.Name = rename.Newname
			return b.checkPolicyName(table, p.Name)
		})
	case drop.GetRemoveType() == policy:
		return b.dropPolicy(drop)
	case comment.GetObjtype() == policy:
		rv, name, err := b.policyPath(comment.Object)
		if err != nil {
			return nil, err
		}
		return b.editPolicy("COMMENT", rv, name, func(_ *catalog.Table, p *access.Policy) error {
			p.Comment = comment.Comment
			return nil
		})
	}
	switch n := tree.Node.(type) {
	case *pg.Node_CreatePolicyStmt:
		return b.createPolicy(n.CreatePolicyStmt)
	case *pg.Node_AlterPolicyStmt:
		alter := n.AlterPolicyStmt
		return b.editPolicy("ALTER POLICY", alter.Table, alter.PolicyName, func(table *catalog.Table, p *access.Policy) error {
			return b.setPolicy(table, p, alter.Roles, alter.Qual, alter.WithCheck)
		})
	}
	return nil, nil
}

// policyPath reads "name ON table" as DROP and COMMENT have it.
func (b *binder) policyPath(object *pg.Node) (table *pg.RangeVar, policy string, _ error) {
	path := parse.Words(object.GetList().GetItems())
	name, err := b.SplitName(path[:len(path)-1], parse.Nowhere)
	return rangeVar(name), path[len(path)-1], err
}

func (b *binder) policedTable(rv *pg.RangeVar) (*catalog.Table, error) {
	relation, err := b.alterable(rv, pg.ObjectType_OBJECT_TABLE, false)
	if err != nil {
		return nil, err
	} else if catalog.Noun(relation) != "table" {
		return nil, wrongKind(rv.Relname, pg.ObjectType_OBJECT_TABLE)
	}
	return relation.(*catalog.Table), nil
}

func (b *binder) findPolicy(rv *pg.RangeVar, name string) (*catalog.Table, access.Policy, error) {
	table, err := b.policedTable(rv)
	if err != nil {
		return nil, access.Policy{}, err
	}
	p, exists := b.objectOf(table).RowSecurity.Named(name)
	if !exists {
		return nil, p, sqlerr.New(sqlerr.UndefinedObject, `policy "%s" for table "%s" does not exist`, name, table.Name.Name)
	}
	return table, p, nil
}

func (b *binder) checkPolicyName(table *catalog.Table, name string) error {
	if _, taken := b.objectOf(table).RowSecurity.Named(name); taken {
		return sqlerr.New(sqlerr.DuplicateObject, `policy "%s" for table "%s" already exists`, name, table.Name.Name)
	}
	return nil
}

func (b *binder) createPolicy(n *pg.CreatePolicyStmt) (*statement.Statement, error) {
	table, err := b.policedTable(n.Table)
	if err != nil {
		return nil, err
	}
	p := access.Policy{Name: n.PolicyName, Commands: cmp.Or(access.Named(n.CmdName), access.AllCommands), Restrictive: !n.Permissive}
	if err := cmp.Or(b.setPolicy(table, &p, n.Roles, n.Qual, n.WithCheck), b.checkPolicyName(table, p.Name)); err != nil {
		return nil, err
	}
	if !b.Describing() {
		p.ID, err = b.Host.NewID(table.Name.Schema == catalog.TempSchema)
	}
	return statement.New("CREATE POLICY", b.administer(access.PutPolicy{Table: table.ID, Policy: p})), err
}

func (b *binder) editPolicy(tag string, rv *pg.RangeVar, name string, edit func(*catalog.Table, *access.Policy) error) (*statement.Statement, error) {
	table, p, err := b.findPolicy(rv, name)
	if err == nil {
		err = edit(table, &p)
	}
	if err != nil {
		return nil, err
	}
	return statement.New(tag, b.administer(access.PutPolicy{Table: table.ID, Policy: p})), nil
}

// setPolicy gives a policy those of its clauses that have been written.
func (b *binder) setPolicy(table *catalog.Table, p *access.Policy, roles []*pg.Node, using, check *pg.Node) (err error) {
	switch {
	case check != nil && (p.Commands == access.Select || p.Commands == access.Delete):
		return sqlerr.New(sqlerr.SyntaxError, "WITH CHECK cannot be applied to SELECT or DELETE")
	case using != nil && p.Commands == access.Insert:
		return sqlerr.New(sqlerr.SyntaxError, "only WITH CHECK expression allowed for INSERT")
	}
	if len(roles) > 0 {
		p.Roles, err = b.grantees(roles)
	}
	if len(p.Roles) > 1 && slices.Contains(p.Roles, access.Public) {
		b.Notify(bind.Warning, sqlerr.InvalidParameterValue, "ignoring specified roles other than PUBLIC")
		p.Roles = []catalog.ID{access.Public}
	}
	if using != nil && err == nil {
		p.Using, err = b.ResolvePolicy(table, using)
	}
	if check != nil && err == nil {
		p.Check, err = b.ResolvePolicy(table, check)
	}
	return err
}

func (b *binder) dropPolicy(n *pg.DropStmt) (*statement.Statement, error) {
	rv, name, err := b.policyPath(n.Objects[0])
	if err != nil {
		return nil, err
	}
	table, p, err := b.findPolicy(rv, name)
	if err != nil {
		missing := sqlerr.Is(err, sqlerr.UndefinedObject) || sqlerr.Is(err, sqlerr.UndefinedTable)
		return statement.New("DROP POLICY"), b.skipIf(n.MissingOk && missing, sqlerr.From(err))
	}
	return statement.New("DROP POLICY", b.administer(access.DropPolicy{Table: table.ID, Policy: p.ID})), nil
}

// switchRowSecurity binds ENABLE, DISABLE, FORCE and NO FORCE ROW LEVEL SECURITY.
func (a *alteration) switchRowSecurity(action pg.AlterTableType) error {
	change := access.SwitchRowSecurity{Table: a.table.ID}
	if action == pg.AlterTableType_AT_EnableRowSecurity || action == pg.AlterTableType_AT_DisableRowSecurity {
		change.Enabled = new(action == pg.AlterTableType_AT_EnableRowSecurity)
	} else {
		change.Forced = new(action == pg.AlterTableType_AT_ForceRowSecurity)
	}
	a.after = append(a.after, a.administer(change))
	return nil
}
