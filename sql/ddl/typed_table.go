package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A typed table has the attributes of a composite for its columns, and they change only with those.

func (b *binder) typeForTable(n *pg.TypeName) (*catalog.Type, error) {
	t, err := b.lookupClass(parse.Words(n.Names), types.ClassComposite)
	if err != nil {
		return nil, err
	}
	return t, b.requireOn(access.Usage, t)
}

// typedElements gives a new table its type, and returns its elements with a definition for each attribute.
func (b *binder) typedElements(table *catalog.Table, n *pg.CreateStmt) ([]*pg.Node, error) {
	if n.OfTypename == nil {
		return n.TableElts, nil
	}
	t, err := b.typeForTable(n.OfTypename)
	if err != nil {
		return nil, err
	}
	table.OfType = t.ID
	elements := make([]*pg.Node, len(t.Columns))
	for _, element := range n.TableElts {
		definition := element.GetColumnDef()
		switch place := t.Find(definition.GetColname()); {
		case definition == nil:
			elements = append(elements, element)
		case place < 0:
			return nil, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" does not exist`, definition.Colname)
		case elements[place] != nil:
			return nil, bind.RepeatedColumn(definition.Colname)
		default:
			elements[place] = element
		}
	}
	for place, column := range t.Columns {
		if elements[place] == nil {
			elements[place] = &pg.Node{Node: &pg.Node_ColumnDef{ColumnDef: &pg.ColumnDef{Colname: column.Name}}}
		}
	}
	return elements, nil
}

// attributeOf returns the column that a typed table has for an attribute.
func (b *binder) attributeOf(table *catalog.Table, name string) catalog.Column {
	t := b.Catalog.ByID(table.OfType).Describe()
	column := t.Columns[t.Find(name)]
	column.Comment = ""
	return column
}

// typedTables returns those of a composite that is being altered, which without cascade it may not have.
func (b *binder) typedTables(t *catalog.Type, cascade bool) (tables []*catalog.Table, _ error) {
	for _, user := range b.Catalog.Attached(t.ID) {
		table, isTable := user.(*catalog.Table)
		if !isTable || table.OfType != t.ID || table.Parent != nil {
			continue
		} else if !cascade {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot alter type "%s" because it is the type of a typed table`, t.Name.Name).
				WithHint("Use ALTER ... CASCADE to alter the typed tables too.")
		} else if err := b.requireOwner(table); err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func errTypedTable(action string) error {
	return sqlerr.New(sqlerr.WrongObjectType, "cannot %s typed table", action)
}

var typedActions = map[pg.AlterTableType]string{
	pg.AlterTableType_AT_AddColumn: "add column to", pg.AlterTableType_AT_DropColumn: "drop column from", pg.AlterTableType_AT_AlterColumnType: "alter column type of",
}

// checkRowType refuses an action on a table's columns that its own type, or the uses of its row type, do not allow.
// To drop one with CASCADE drops what names it as a field.
func (a *alteration) checkRowType(n *pg.AlterTableCmd) error {
	fills := func(c *pg.Node) bool {
		kind := c.GetConstraint().Contype
		return kind == pg.ConstrType_CONSTR_DEFAULT || kind == pg.ConstrType_CONSTR_IDENTITY || kind == pg.ConstrType_CONSTR_GENERATED
	}
	switch place := a.old.Find(n.Name); {
	case typedActions[n.Subtype] == "":
	case a.table.OfType != 0 && !a.followsType:
		return errTypedTable(typedActions[n.Subtype])
	case n.Subtype == pg.AlterTableType_AT_DropColumn && place >= 0:
		steps, err := a.releaseField(a.old, a.old.Columns[place], n.Behavior == pg.DropBehavior_DROP_CASCADE)
		a.after = append(a.after, steps...)
		return err
	case n.Subtype == pg.AlterTableType_AT_AlterColumnType || slices.ContainsFunc(n.Def.GetColumnDef().GetConstraints(), fills):
		return a.checkRowsUnstored(a.old)
	}
	return nil
}

// setOfType binds OF, or with no name NOT OF.
func (a *alteration) setOfType(n *pg.TypeName) error {
	if n == nil && a.table.OfType == 0 {
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a typed table`, a.table.Name.Name)
	} else if n == nil {
		a.table.OfType = 0
		return nil
	} else if a.table.Parent != nil {
		return sqlerr.New(sqlerr.WrongObjectType, "typed tables cannot inherit")
	}
	t, err := a.typeForTable(n)
	if err != nil {
		return err
	}
	for i, attribute := range t.Columns {
		if i == len(a.table.Columns) {
			return sqlerr.New(sqlerr.DatatypeMismatch, `table is missing column "%s"`, attribute.Name)
		} else if column := a.table.Columns[i]; column.Name != attribute.Name {
			return sqlerr.New(sqlerr.DatatypeMismatch, `table has column "%s" where type requires "%s"`, column.Name, attribute.Name)
		} else if column.Declared() != attribute.Declared() || column.Collation != attribute.Collation {
			return sqlerr.New(sqlerr.DatatypeMismatch, `table "%s" has different type for column "%s"`, a.table.Name.Name, column.Name)
		}
	}
	if extra := a.table.Columns[len(t.Columns):]; len(extra) > 0 {
		return sqlerr.New(sqlerr.DatatypeMismatch, `table has extra column "%s"`, extra[0].Name)
	}
	a.table.OfType = t.ID
	return nil
}
