package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

var grantTags = map[bool]string{true: "GRANT", false: "REVOKE"}

var grantClasses = map[pg.ObjectType]access.Class{
	pg.ObjectType_OBJECT_DATABASE: access.Database, pg.ObjectType_OBJECT_SCHEMA: access.Schema,
	pg.ObjectType_OBJECT_TABLE: access.Table, pg.ObjectType_OBJECT_SEQUENCE: access.Sequence, pg.ObjectType_OBJECT_TYPE: access.Type,
	pg.ObjectType_OBJECT_FUNCTION: access.Function, pg.ObjectType_OBJECT_PROCEDURE: access.Function, pg.ObjectType_OBJECT_ROUTINE: access.Function,
}

// granting reads all of a GRANT or REVOKE but its objects.
func (b *binder) granting(n *pg.GrantStmt) (g access.Granting, class access.Class, err error) {
	class = grantClasses[n.Objtype]
	if class == "" {
		return g, class, sqlerr.Unsupported("%s ON %s", grantTags[n.IsGrant], objectKind(n.Objtype))
	}
	if grantor, err := b.role(n.Grantor); err != nil {
		return g, class, err
	} else if grantor != 0 && grantor != b.Actor.ID {
		return g, class, sqlerr.New(sqlerr.FeatureNotSupported, "grantor must be current user")
	}
	g = access.Granting{Revoke: !n.IsGrant, Option: n.GrantOption, Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE}
	for _, node := range n.Privileges {
		written := node.GetAccessPriv()
		privilege := access.Named(written.PrivName)
		switch {
		case privilege == 0 && written.PrivName != "": // ALL of some columns has no name
			return g, class, sqlerr.New(sqlerr.SyntaxError, `unrecognized privilege type "%s"`, written.PrivName)
		case written.Cols == nil:
			g.Privileges |= privilege
		case n.Targtype == pg.GrantTargetType_ACL_TARGET_DEFAULTS:
			return g, class, sqlerr.New(sqlerr.InvalidGrantOperation, "default privileges cannot be set for columns")
		case class != access.Table:
			return g, class, sqlerr.New(sqlerr.InvalidGrantOperation, "column privileges are only valid for relations")
		}
	}
	g.Grantees, err = b.grantees(n.Grantees)
	return g, class, err
}

// grantees is roles for a list that may have PUBLIC.
func (b *binder) grantees(specs []*pg.Node) ([]catalog.ID, error) {
	return parse.Map(specs, func(node *pg.Node) (catalog.ID, error) {
		if node.GetRoleSpec().Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC {
			return access.Public, nil
		}
		return b.role(node.GetRoleSpec())
	})
}

func checkApplies(privileges access.Privileges, class access.Class) error {
	if odd := privileges &^ class.All(); odd != 0 {
		return sqlerr.New(sqlerr.InvalidGrantOperation, "invalid privilege type %s for %s", odd.Each()[0], class)
	}
	return nil
}

func (b *binder) grant(n *pg.GrantStmt) (*statement.Statement, error) {
	g, class, err := b.granting(n)
	if err != nil {
		return nil, err
	}
	var objects []*access.Object
	for _, node := range n.Objects {
		named, err := b.grantTargets(n, class, node)
		if err != nil {
			return nil, sqlerr.Unlocated(err)
		}
		objects = append(objects, named...)
	}
	err = checkApplies(g.Privileges&^access.Usage, class) // ON TABLE may name a sequence
	change := access.GrantOn{Granting: g}
	for _, o := range objects {
		change.Objects, err = append(change.Objects, o.ID), cmp.Or(err, checkApplies(g.Privileges, o.Class))
	}
	if len(n.Privileges) > 0 && g.Privileges == 0 {
		change.Objects = nil // all are on columns
	}
	onColumns, columnErr := b.grantOnColumns(n, g, objects)
	return statement.New(grantTags[n.IsGrant], slices.Insert(onColumns, 0, b.administer(change))...), cmp.Or(err, columnErr)
}

func (b *binder) grantTargets(n *pg.GrantStmt, class access.Class, node *pg.Node) ([]*access.Object, error) {
	if class == access.Function {
		return b.grantedRoutines(n, node)
	}
	if n.Targtype != pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
		o, err := b.object(class, node)
		return []*access.Object{o}, err
	}
	schema, err := b.object(access.Schema, node)
	if err != nil {
		return nil, err
	}
	others := func(o *access.Object) bool { return o.Class != class }
	return slices.DeleteFunc(b.Actor.Children(schema.ID), others), b.require(b.privilege(access.Usage, schema))
}

// object finds what GRANT or OWNER TO names.
func (b *binder) object(class access.Class, node *pg.Node) (o *access.Object, _ error) {
	name := node.GetString_().GetSval()
	switch class {
	case access.Database:
		return b.database(name)
	case access.Schema:
		if !b.Catalog.HasSchema(name) {
			return nil, bind.UndefinedSchema(name)
		}
		o = b.Actor.Child(b.Actor.Database, name)
	case access.Table, access.Sequence:
		relation, err := b.LookupRelation(node.GetRangeVar())
		if err != nil {
			return nil, err
		}
		o = b.Actor.Object(relation.Describe().ID)
		if class == access.Sequence && (o == nil || o.Class != class) {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a sequence`, node.GetRangeVar().Relname)
		} else if o != nil && o.Class == access.Index {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is an index`, o.Name)
		} else if o != nil && o.Class == access.Type {
			return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is a composite type`, o.Name)
		}
	case access.Type:
		t, err := b.lookupType(parse.Words(node.GetList().Items))
		if err != nil {
			return nil, err
		}
		o = b.Actor.Object(t.ID)
	}
	if o == nil {
		return nil, sqlerr.Unsupported("changing the owner or the privileges of a %s that is built in", class)
	}
	return o, nil
}

func (b *binder) alterDefaultPrivileges(n *pg.AlterDefaultPrivilegesStmt) (*statement.Statement, error) {
	g, class, err := b.granting(n.Action)
	if err == nil {
		err = checkApplies(g.Privileges, class)
	}
	creators, schemas := []catalog.ID{b.Actor.ID}, []catalog.ID{0}
	for i := 0; i < len(n.Options) && err == nil; i++ {
		switch option := n.Options[i].GetDefElem(); {
		case i > 0 && slices.ContainsFunc(n.Options[:i], func(other *pg.Node) bool { return other.GetDefElem().Defname == option.Defname }):
			err = sqlerr.At(option.Location, sqlerr.SyntaxError, "conflicting or redundant options")
		case option.Defname == "roles":
			creators, err = b.roles(option.Arg.GetList().Items)
		case class == access.Schema:
			err = sqlerr.New(sqlerr.InvalidGrantOperation, "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
		default:
			schemas, err = parse.Map(option.Arg.GetList().Items, func(node *pg.Node) (catalog.ID, error) {
				schema, err := b.object(access.Schema, node)
				if err != nil {
					return 0, err
				}
				return schema.ID, nil
			})
		}
	}
	change := access.GrantByDefault{Creators: creators, Schemas: schemas, Class: class, Granting: g}
	return statement.New("ALTER DEFAULT PRIVILEGES", b.administer(change)), err
}

func (b *binder) alterOwner(n *pg.AlterOwnerStmt) (*statement.Statement, error) {
	class := grantClasses[n.ObjectType]
	if class == "" {
		return nil, sqlerr.Unsupported("ALTER %s", objectKind(n.ObjectType))
	}
	o, err := b.object(class, n.Object)
	if err != nil {
		return nil, err
	}
	return b.setOwner(statement.New("ALTER "+strings.ToUpper(string(class))), o.ID, n.Newowner)
}

// setOwner ends a statement with OWNER TO.
func (b *binder) setOwner(stmt *statement.Statement, id catalog.ID, spec *pg.RoleSpec) (*statement.Statement, error) {
	owner, err := b.role(spec)
	stmt.Steps = append(stmt.Steps, b.administer(access.SetOwner{Object: id, Owner: owner}))
	return stmt, err
}

func (b *binder) reassignOwned(n *pg.ReassignOwnedStmt) (*statement.Statement, error) {
	roles, err := b.roles(n.Roles)
	if err != nil {
		return nil, err
	}
	owner, err := b.role(n.Newrole)
	return statement.New("REASSIGN OWNED", b.administer(access.ReassignOwned{Roles: roles, Owner: owner})), err
}

func (b *binder) dropOwned(n *pg.DropOwnedStmt) (*statement.Statement, error) {
	roles, err := b.roles(n.Roles)
	return statement.New("DROP OWNED", b.administer(access.DropOwned{Roles: roles, Cascade: n.Behavior == pg.DropBehavior_DROP_CASCADE})), err
}
