package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// addColumn adds a column to a new table, and to constraints those that concern more than the column.
func (b *binder) addColumn(table *catalog.Table, n *pg.ColumnDef, constraints *[]*pg.Constraint) (err error) {
	column := catalog.Column{Name: n.Colname}
	// source is what gives the column its values, of which it may have one.
	var source *pg.Constraint
	if n.TypeName == nil {
		column = b.attributeOf(table, n.Colname)
	} else if t, isSerial := serialTypes[strings.Join(parse.Words(n.TypeName.Names), ".")]; isSerial && n.TypeName.ArrayBounds == nil {
		column.Type, source = t, &pg.Constraint{}
		err = b.drawFromSequence(table, &column, catalog.Series{}, nil)
	} else {
		err = b.setType(&column, n)
	}
	if err != nil {
		return err
	}
	var nullable bool
	for _, node := range n.Constraints {
		switch c := node.GetConstraint(); c.Contype {
		case pg.ConstrType_CONSTR_NULL, pg.ConstrType_CONSTR_NOTNULL:
			nullable, column.NotNull = nullable || c.Contype == pg.ConstrType_CONSTR_NULL, column.NotNull || c.Contype == pg.ConstrType_CONSTR_NOTNULL
			if nullable && column.NotNull {
				err = sqlerr.At(c.Location, sqlerr.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`, n.Colname, table.Name.Name)
			}
		case pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_IDENTITY, pg.ConstrType_CONSTR_GENERATED:
			if source != nil {
				return sqlerr.At(c.Location, sqlerr.SyntaxError, `multiple default values specified for column "%s" of table "%s"`, n.Colname, table.Name.Name)
			}
			source = c
			switch c.Contype {
			case pg.ConstrType_CONSTR_DEFAULT:
				err = b.setDefault(&column, c.RawExpr)
			case pg.ConstrType_CONSTR_IDENTITY:
				column.Generated = identityKind(c.GeneratedWhen)
				err = b.drawFromSequence(table, &column, catalog.Series{}, c.Options)
			default:
				column.Generated, *constraints = catalog.Computed, append(*constraints, ofColumn(c, n.Colname))
			}
		default:
			*constraints = append(*constraints, ofColumn(c, n.Colname))
		}
		if err != nil {
			return err
		}
	}
	table.Columns = append(table.Columns, column)
	return nil
}

// ofColumn returns a column's constraint as one of the table's.
func ofColumn(c *pg.Constraint, column string) *pg.Constraint {
	c = proto.CloneOf(c)
	c.Keys = []*pg.Node{pg.MakeStrNode(column)}
	c.FkAttrs = c.Keys
	return c
}

// setType gives a column the type and the collation of a definition.
func (b *binder) setType(column *catalog.Column, n *pg.ColumnDef) (err error) {
	t, err := b.TypeName(n.TypeName)
	column.Declare(t)
	column.Collation = ""
	if err == nil {
		err = b.requireTypes(*column)
	}
	if domain := b.DomainOf(t); domain != nil {
		column.Collation = domain.Base().Collation
	}
	if err != nil {
		return err
	} else if len(n.Fdwoptions) > 0 {
		return sqlerr.Unsupported("a column's options").At(n.Location)
	}
	if n.Compression != "" || n.StorageName != "" {
		b.skipStorage("a column's STORAGE or COMPRESSION")
	}
	if n.CollClause != nil {
		column.Collation, err = b.ColumnCollation(n.CollClause, column.Type)
	}
	return err
}

func (b *binder) setDefault(column *catalog.Column, syntax *pg.Node) error {
	stored, err := b.ResolveDefault(*column, syntax)
	column.Default, column.Uses = stored.Text, stored.Uses
	return err
}

func defaultOf(column catalog.Column) bind.Expression {
	return bind.Expression{Text: column.Default, Reads: column.Reads}
}

// generate gives a column the expression of GENERATED ALWAYS AS.
func (b *binder) generate(table *catalog.Table, n *pg.Constraint) error {
	column := &table.Columns[table.Find(parse.LastWord(n.Keys))]
	stored, err := b.ResolveImmutable(&table.Header, n.RawExpr, bind.Purpose{Name: "generation expression", Target: column}, nil)
	if err != nil {
		return err
	}
	for _, id := range stored.Reads {
		if read := table.Columns[table.Position(id)]; read.IsComputed() {
			return sqlerr.At(parse.Location(n.RawExpr), sqlerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, read.Name)
		}
	}
	column.Default, column.Reads, column.Uses = stored.Text, stored.Reads, stored.Uses
	return nil
}

// checkColumns refuses columns that a relation cannot have.
func checkColumns(columns []catalog.Column) error {
	const maxColumns = 1600
	if len(columns) > maxColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
	}
	named := make(map[string]bool, len(columns))
	for _, column := range columns {
		if named[column.Name] {
			return bind.RepeatedColumn(column.Name)
		}
		named[column.Name] = true
		if category := column.Type.Element().Category(); category == types.CategoryPseudo || category == types.CategoryUnknown {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column.Name, column.Type)
		}
	}
	return nil
}

// numberColumns gives a new relation's columns their ids, and checks them.
func numberColumns(columns []catalog.Column) error {
	for i := range columns {
		columns[i].ID = catalog.ColumnID(i + 1)
	}
	return checkColumns(columns)
}
