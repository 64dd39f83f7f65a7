package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/shoaldb/shoal/sql/access"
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
	if t, isSerial := serialTypes[strings.Join(words(n.TypeName.Names), ".")]; isSerial && n.TypeName.ArrayBounds == nil {
		column.Type, source = t, &pg.Constraint{}
		err = b.drawFromSequence(table, &column, catalog.Series{}, nil)
	} else {
		column.Type, err = b.columnType(n)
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
				err = errorAt(c.Location, sqlerr.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`, n.Colname, table.Name.Name)
			}
		case pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_IDENTITY, pg.ConstrType_CONSTR_GENERATED:
			if source != nil {
				return errorAt(c.Location, sqlerr.SyntaxError, `multiple default values specified for column "%s" of table "%s"`, n.Colname, table.Name.Name)
			}
			switch source = c; c.Contype {
			case pg.ConstrType_CONSTR_DEFAULT:
				err = b.setDefault(&column, c.RawExpr, n)
			case pg.ConstrType_CONSTR_IDENTITY:
				column.Generation = identityGeneration(c.GeneratedWhen)
				err = b.drawFromSequence(table, &column, catalog.Series{}, c.Options)
			default:
				column.Generation, *constraints = catalog.Computed, append(*constraints, ofColumn(c, n.Colname))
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

func (b *binder) columnType(n *pg.ColumnDef) (types.Type, error) {
	t, err := b.typeName(n.TypeName)
	if err == nil && t.Enum != "" {
		enum := b.Catalog.ByID(catalog.ID(t.Enum.OID()))
		err = cmp.Or(b.requireToName(catalog.Name{}, enum), b.requireNow(access.Usage, enum))
	}
	switch {
	case err != nil:
	case len(n.Fdwoptions) > 0:
		err = sqlerr.Unsupported("a column's options").At(n.Location)
	case n.Compression != "" || n.StorageName != "":
		b.skipStorage("a column's STORAGE or COMPRESSION")
	case n.CollClause != nil:
		err = checkCollation(n.CollClause, t)
	}
	return t, err
}

// setDefault checks a DEFAULT, and keeps its expression as it was written. That
// ends with the item of a list that it is in, or at another part of the column's definition.
func (b *binder) setDefault(column *catalog.Column, syntax *pg.Node, within *pg.ColumnDef) error {
	defer b.store()()
	if _, err := b.columnDefault(*column, syntax); err != nil {
		return err
	}
	ends := []int32{within.GetCollClause().GetLocation()}
	for _, other := range within.GetConstraints() {
		ends = append(ends, other.GetConstraint().Location)
	}
	rest, err := b.tokensFrom(location(syntax))
	if err != nil {
		return err
	}
	first := len(b.tokens) - len(rest)
	for b.tokens[first-1].Token != pg.Token_DEFAULT { // parentheses have no node
		first--
	}
	tokens := b.tokens[first:]
	if end := outermostIndex(tokens, func(token *pg.ScanToken) bool {
		return token.Token == parse.Comma || token.Token == parse.CloseParenthesis || slices.Contains(ends, token.Start)
	}); end >= 0 {
		tokens = tokens[:end]
	}
	column.Default, column.Uses = b.storedText(tokens[0].Start, tokens[len(tokens)-1].End), b.definition.used()
	return nil
}

// checkColumns refuses columns that a relation cannot have.
func checkColumns(columns []catalog.Column) error {
	const maxColumns = 1600
	if len(columns) > maxColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
	}
	for i, column := range columns {
		if columnPosition(columns, column.Name) < i {
			return repeatedColumn(column.Name)
		}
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
