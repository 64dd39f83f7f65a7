package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

// administration binds the statements about roles and privileges. It returns nil and no error for any other.
func (b *binder) administration(tree *pg.Node) (*statement.Statement, error) {
	switch n := tree.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		return b.createRole(n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return b.alterRole(n.AlterRoleStmt)
	case *pg.Node_DropRoleStmt:
		return b.dropRoles(n.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return b.grantRoles(n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return b.grant(n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return b.alterDefaultPrivileges(n.AlterDefaultPrivilegesStmt)
	case *pg.Node_AlterOwnerStmt:
		return b.alterOwner(n.AlterOwnerStmt)
	case *pg.Node_ReassignOwnedStmt:
		return b.reassignOwned(n.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return b.dropOwned(n.DropOwnedStmt)
	case *pg.Node_AlterSystemStmt:
		return b.alterSystem(n.AlterSystemStmt)
	case *pg.Node_AlterRoleSetStmt:
		return b.alterRoleSet(n.AlterRoleSetStmt)
	case *pg.Node_AlterDatabaseSetStmt:
		return b.alterDatabaseSet("ALTER DATABASE", n.AlterDatabaseSetStmt.Dbname, n.AlterDatabaseSetStmt.Setstmt)
	case *pg.Node_RenameStmt:
		if stmt := n.RenameStmt; stmt.RenameType == pg.ObjectType_OBJECT_ROLE {
			role, err := b.roleNamed(stmt.Subname)
			return statement.New("ALTER ROLE", b.administer(access.RenameRole{Role: role, Name: stmt.Newname})), err
		}
	case *pg.Node_CommentStmt:
		if stmt := n.CommentStmt; stmt.Objtype == pg.ObjectType_OBJECT_ROLE {
			role, err := b.roleNamed(stmt.Object.GetString_().Sval)
			return statement.New("COMMENT", b.administer(access.CommentOnRole{Role: role, Text: stmt.Comment})), err
		}
	}
	return nil, nil
}

func (b *binder) roleNamed(name string) (catalog.ID, error) {
	role, err := access.FindRole(b.Actor.Catalog, name)
	if err != nil {
		return 0, err
	}
	return role.ID, nil
}

// role finds one that is not PUBLIC. It returns 0 if none is written.
func (b *binder) role(spec *pg.RoleSpec) (catalog.ID, error) {
	switch {
	case spec == nil:
		return 0, nil
	case spec.Roletype == pg.RoleSpecType_ROLESPEC_CSTRING:
		return b.roleNamed(spec.Rolename)
	case spec.Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC:
		return b.roleNamed("public")
	case spec.Roletype == pg.RoleSpecType_ROLESPEC_SESSION_USER:
		return catalog.ID(b.Env.Settings.Identity.SessionUser), nil
	}
	return b.Actor.ID, nil
}

func (b *binder) roles(specs []*pg.Node) ([]catalog.ID, error) {
	return parse.Map(specs, func(node *pg.Node) (catalog.ID, error) { return b.role(node.GetRoleSpec()) })
}

// roleClauses is the options of CREATE ROLE or ALTER ROLE.
type roleClauses struct {
	access.RoleOptions
	groups, members, admins []catalog.ID
}

func (b *binder) roleClauses(options []*pg.Node) (c roleClauses, err error) {
	flags := map[string]**bool{
		"superuser": &c.Superuser, "createrole": &c.CreateRole, "createdb": &c.CreateDB, "canlogin": &c.Login,
		"inherit": &c.Inherit, "isreplication": &c.Replication, "bypassrls": &c.BypassRLS,
	}
	lists := map[string]*[]catalog.ID{"addroleto": &c.groups, "rolemembers": &c.members, "adminmembers": &c.admins}
	var seen []string
	for _, node := range options {
		option := node.GetDefElem()
		if slices.Contains(seen, option.Defname) {
			return c, sqlerr.At(option.Location, sqlerr.SyntaxError, "conflicting or redundant options")
		}
		seen = append(seen, option.Defname)
		switch {
		case flags[option.Defname] != nil:
			*flags[option.Defname] = new(option.Arg.GetBoolean().GetBoolval())
		case lists[option.Defname] != nil:
			*lists[option.Defname], err = b.roles(option.Arg.GetList().Items)
		default:
			err = b.roleValue(&c.RoleOptions, option)
		}
		if err != nil {
			return c, err
		}
	}
	return c, nil
}

func (b *binder) roleValue(o *access.RoleOptions, option *pg.DefElem) error {
	switch text := option.Arg.GetString_().GetSval(); option.Defname {
	case "password":
		o.Password = &text
		if text == "" && option.Arg != nil {
			b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "empty string is not a valid password, clearing password")
		}
	case "connectionlimit":
		o.ConnectionLimit = new(int(option.Arg.GetInteger().GetIval()))
		if *o.ConnectionLimit < -1 {
			return sqlerr.New(sqlerr.InvalidParameterValue, "invalid connection limit: %d", *o.ConnectionLimit)
		}
	case "validUntil":
		moment, err := codec.ParseValue(b.Env, types.TimestampTZ, text)
		o.ValidUntil = &moment.Int
		return err
	default:
		b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "SYSID can no longer be specified")
	}
	return nil
}

func (b *binder) createRole(n *pg.CreateRoleStmt) (*statement.Statement, error) {
	c, err := b.roleClauses(n.Options)
	if c.Login == nil {
		c.Login = new(n.StmtType == pg.RoleStmtType_ROLESTMT_USER)
	}
	change := access.CreateRole{Name: n.Role, RoleOptions: c.RoleOptions, Groups: c.groups, Members: c.members, Admins: c.admins}
	return statement.New("CREATE ROLE", b.administer(change)), err
}

func (b *binder) alterRole(n *pg.AlterRoleStmt) (*statement.Statement, error) {
	role, err := b.role(n.Role)
	if err != nil {
		return nil, err
	}
	c, err := b.roleClauses(n.Options)
	stmt := statement.New("ALTER ROLE")
	if c.members == nil || c.RoleOptions != (access.RoleOptions{}) {
		stmt.Steps = append(stmt.Steps, b.administer(access.AlterRole{Role: role, RoleOptions: c.RoleOptions}))
	}
	if c.members != nil { // ALTER GROUP
		stmt.Steps = append(stmt.Steps, b.administer(access.Memberships{Revoke: n.Action <= 0, Roles: []catalog.ID{role}, Members: c.members}))
	}
	return stmt, err
}

func (b *binder) dropRoles(n *pg.DropRoleStmt) (*statement.Statement, error) {
	steps, err := parse.Map(n.Roles, func(node *pg.Node) (statement.Step, error) {
		if node.GetRoleSpec().Roletype != pg.RoleSpecType_ROLESPEC_CSTRING {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
		}
		return b.administer(access.DropRole{Name: node.GetRoleSpec().Rolename, MissingOK: n.MissingOk}), nil
	})
	return statement.New("DROP ROLE", steps...), err
}

func (b *binder) grantRoles(n *pg.GrantRoleStmt) (*statement.Statement, error) {
	o, err := b.memberOptions(n)
	if err != nil {
		return nil, err
	}
	members, err := b.roles(n.GranteeRoles)
	if err != nil {
		return nil, err
	}
	roles, err := parse.Map(n.GrantedRoles, func(node *pg.Node) (catalog.ID, error) {
		if node.GetAccessPriv().Cols != nil {
			return 0, sqlerr.New(sqlerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE")
		}
		return b.roleNamed(node.GetAccessPriv().PrivName)
	})
	change := access.Memberships{Revoke: !n.IsGrant, Roles: roles, Members: members, MemberOptions: o}
	return statement.New(grantTags[n.IsGrant]+" ROLE", b.administer(change)), err
}

func (b *binder) memberOptions(n *pg.GrantRoleStmt) (o access.MemberOptions, err error) {
	flags := map[string]**bool{"admin": &o.Admin, "inherit": &o.Inherit, "set": &o.Set}
	for _, node := range n.Opt {
		option := node.GetDefElem()
		if flags[option.Defname] == nil {
			return o, sqlerr.At(option.Location, sqlerr.SyntaxError, `unrecognized role option "%s"`, option.Defname)
		}
		*flags[option.Defname] = new(option.Arg.GetBoolean().GetBoolval())
	}
	o.Cascade = n.Behavior == pg.DropBehavior_DROP_CASCADE
	o.Grantor, err = b.role(n.Grantor)
	return o, err
}
