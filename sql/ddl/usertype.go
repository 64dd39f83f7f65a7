package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// typeStatement binds the statements about domains and composite types. It returns nil and no error for any other.
func (b *binder) typeStatement(tree *pg.Node) (*statement.Statement, error) {
	switch rename, comment := tree.GetRenameStmt(), tree.GetCommentStmt(); {
	case tree.GetCreateDomainStmt() != nil:
		return b.createDomain(tree.GetCreateDomainStmt())
	case tree.GetAlterDomainStmt() != nil:
		return b.alterDomain(tree.GetAlterDomainStmt())
	case rename.GetRenameType() == pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return b.renameDomainConstraint(rename)
	case comment.GetObjtype() == pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return b.commentOnDomainConstraint(comment)
	case tree.GetCompositeTypeStmt() != nil:
		return b.createComposite(tree.GetCompositeTypeStmt())
	case tree.GetAlterTableStmt().GetObjtype() == pg.ObjectType_OBJECT_TYPE:
		return b.alterComposite(tree.GetAlterTableStmt())
	case rename.GetRenameType() == pg.ObjectType_OBJECT_ATTRIBUTE:
		return b.renameAttribute(rename)
	}
	if kind, _ := kindAndObjects(tree); kind != nil && *kind == pg.ObjectType_OBJECT_DOMAIN {
		return b.asTypeStatement(proto.CloneOf(tree))
	}
	return nil, nil
}

// kindAndObjects returns where a statement that applies to many kinds of object says which, and what it names.
func kindAndObjects(tree *pg.Node) (*pg.ObjectType, []*pg.Node) {
	switch n := tree.Node.(type) {
	case *pg.Node_DropStmt:
		return &n.DropStmt.RemoveType, n.DropStmt.Objects
	case *pg.Node_GrantStmt:
		return &n.GrantStmt.Objtype, n.GrantStmt.Objects
	case *pg.Node_RenameStmt:
		return &n.RenameStmt.RenameType, []*pg.Node{n.RenameStmt.Object}
	case *pg.Node_AlterObjectSchemaStmt:
		return &n.AlterObjectSchemaStmt.ObjectType, []*pg.Node{n.AlterObjectSchemaStmt.Object}
	case *pg.Node_AlterOwnerStmt:
		return &n.AlterOwnerStmt.ObjectType, []*pg.Node{n.AlterOwnerStmt.Object}
	case *pg.Node_CommentStmt:
		return &n.CommentStmt.Objtype, []*pg.Node{n.CommentStmt.Object}
	}
	return nil, nil
}

// asTypeStatement binds one that says DOMAIN where it could say TYPE.
func (b *binder) asTypeStatement(tree *pg.Node) (*statement.Statement, error) {
	kind, objects := kindAndObjects(tree)
	for _, object := range objects {
		if _, err := b.lookupClass(typePath(object), types.ClassDomain); sqlerr.Is(err, sqlerr.WrongObjectType) {
			return nil, err
		}
	}
	*kind = pg.ObjectType_OBJECT_TYPE
	stmt, err := Bind(b.Binder, tree)
	if err != nil {
		return nil, err
	}
	stmt.Tag = strings.Replace(stmt.Tag, "TYPE", "DOMAIN", 1)
	return stmt, nil
}

// typePath returns a type's name, which the grammar gives in two forms.
func typePath(object *pg.Node) []string {
	return parse.Words(slices.Concat(object.GetList().GetItems(), object.GetTypeName().GetNames()))
}

// newType returns one without contents, under a name that is free.
func (b *binder) newType(path []string, class types.Class) (*catalog.Type, error) {
	name, err := b.SplitName(path, parse.Nowhere)
	if err == nil {
		name, err = b.creationName(rangeVar(name))
	}
	if err != nil {
		return nil, err
	} else if holder := b.Catalog.Relation(name); holder != nil {
		return nil, nameTaken("type", holder)
	}
	return &catalog.Type{Header: catalog.Header{Name: name}, Class: class}, nil
}

// lookupType finds one that a user has made.
func (b *binder) lookupType(path []string) (*catalog.Type, error) {
	name, err := b.SplitName(path, parse.Nowhere)
	if err != nil {
		return nil, err
	}
	found := b.FindType(name)
	t, isType := found.(*catalog.Type)
	switch _, builtIn := types.ByName(name.Name); {
	case isType:
		return t, b.CheckUsage(name, t)
	case found != nil:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is a table's row type", name.Name).WithHint("Use ALTER TABLE instead.")
	case builtIn:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is a built-in type", name.Name)
	case name.Schema != "" && !b.Catalog.HasSchema(name.Schema):
		return nil, bind.UndefinedSchema(name.Schema)
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, strings.Join(path, "."))
}

var classNouns = map[types.Class]string{types.ClassEnum: "an enum", types.ClassDomain: "a domain", types.ClassComposite: "a composite type"}

func (b *binder) lookupClass(path []string, class types.Class) (*catalog.Type, error) {
	t, err := b.lookupType(path)
	if sqlerr.Is(err, sqlerr.WrongObjectType) || err == nil && t.Class != class {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is not %s", path[len(path)-1], classNouns[class])
	}
	return t, err
}

// ownedType returns a copy, to be edited, of a type of the user's.
func (b *binder) ownedType(path []string, class types.Class) (*catalog.Type, error) {
	t, err := b.lookupClass(path, class)
	if err != nil {
		return nil, err
	}
	return catalog.Copy(t).(*catalog.Type), b.requireOwner(t)
}

// requireTypes asks for USAGE on the types of some new columns.
func (b *binder) requireTypes(columns ...catalog.Column) (err error) {
	for _, column := range columns {
		switch t, isType := b.Catalog.ByID(catalog.ID(column.Declared().UserOID())).(*catalog.Type); {
		case isType:
			err = cmp.Or(err, b.requireOn(access.Usage, t))
		case column.Type.Defined != nil && column.Type.UserOID() == 0:
			return sqlerr.Unsupported("a column of a system relation's row type")
		}
	}
	return err
}

// holder is a column of a table, a view or a type.
type holder struct {
	relation catalog.Relation
	place    int
}

func (h holder) column() catalog.Column { return h.relation.Describe().Columns[h.place] }

// usersOf returns all that depends directly on a type, or on a relation.
func (b *binder) usersOf(id catalog.ID) []catalog.Relation {
	users := b.Catalog.Attached(id)
	for _, view := range b.Catalog.Dependents(id) {
		users = append(users, b.Catalog.ByID(view.ID))
	}
	return users
}

// holdersOf returns the columns whose values have within them, at any depth, those of a type or a relation's rows.
func (b *binder) holdersOf(relation catalog.Relation) (holders []holder) {
	for held := familyIDs(relation); len(held) > 0; held = held[1:] {
		for _, user := range b.usersOf(held[0]) {
			known := slices.ContainsFunc(holders, func(h holder) bool { return h.relation.Describe().ID == user.Describe().ID })
			for place, column := range user.Describe().Columns {
				if table, isTable := user.(*catalog.Table); catalog.ID(column.Declared().UserOID()) != held[0] || isTable && table.Parent != nil {
					continue
				} else if !known {
					held, known = append(held, familyIDs(user)...), true
				}
				holders = append(holders, holder{user, place})
			}
		}
	}
	return holders
}

// storedIn leaves those of some holders that are tables' columns.
func storedIn(holders []holder) []holder {
	return slices.DeleteFunc(holders, func(h holder) bool {
		_, isTable := h.relation.(*catalog.Table)
		return !isTable
	})
}
