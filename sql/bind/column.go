package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// addColumn adds a column to a new table, and to constraints those that concern more than the column.
func (b *binder) addColumn(table *catalog.Table, n *pg.ColumnDef, constraints *[]*pg.Constraint) (err error) {
	column := catalog.Column{Name: n.Colname}
	if column.Type, err = b.typeName(n.TypeName); err != nil {
		return err
	}
	switch {
	case n.Compression != "" || n.StorageName != "" || len(n.Fdwoptions) > 0:
		return sqlerr.Unsupported("choosing a column's storage").At(n.Location)
	case n.CollClause != nil:
		if err := checkCollation(n.CollClause, column.Type); err != nil {
			return err
		}
	}
	var nullable bool
	for _, node := range n.Constraints {
		switch c := node.GetConstraint(); c.Contype {
		case pg.ConstrType_CONSTR_NULL, pg.ConstrType_CONSTR_NOTNULL:
			nullable, column.NotNull = nullable || c.Contype == pg.ConstrType_CONSTR_NULL, column.NotNull || c.Contype == pg.ConstrType_CONSTR_NOTNULL
			if nullable && column.NotNull {
				err = errorAt(c.Location, sqlerr.SyntaxError, `conflicting NULL/NOT NULL declarations for column "%s" of table "%s"`, n.Colname, table.Name.Name)
			}
		case pg.ConstrType_CONSTR_DEFAULT:
			if column.Default != "" {
				return errorAt(c.Location, sqlerr.SyntaxError, `multiple default values specified for column "%s" of table "%s"`, n.Colname, table.Name.Name)
			}
			column.Default, err = b.defaultText(column, n, c)
		default:
			*constraints = append(*constraints, &pg.Constraint{Contype: c.Contype, Location: c.Location, Keys: []*pg.Node{pg.MakeStrNode(n.Colname)}})
		}
		if err != nil {
			return err
		}
	}
	table.Columns = append(table.Columns, column)
	return nil
}

// defaultText checks a DEFAULT, and returns its expression as it was written.
func (b *binder) defaultText(column catalog.Column, n *pg.ColumnDef, c *pg.Constraint) (string, error) {
	b.definition = &viewDefinition{} // stored text has no parameters
	_, err := b.columnDefault(column, c.RawExpr)
	if b.definition = nil; err != nil {
		return "", err
	}
	ends := []int32{n.CollClause.GetLocation()}
	for _, other := range n.Constraints {
		ends = append(ends, other.GetConstraint().Location)
	}
	tokens, err := b.tokensAfter(c.Location, pg.Token_DEFAULT)
	if err != nil {
		return "", err
	}
	last := outermostIndex(tokens, func(token *pg.ScanToken) bool {
		return token.Token == parse.Comma || token.Token == parse.CloseParenthesis || slices.Contains(ends, token.Start)
	}) - 1
	return b.stmt.Between(tokens[0].Start, tokens[last].End), nil
}

// constrain applies a new table's constraints.
func (b *binder) constrain(table *catalog.Table, constraints []*pg.Constraint) error {
	var keyed bool
	for _, c := range constraints {
		name := strings.TrimPrefix(c.Contype.String(), "CONSTR_")
		primary := c.Contype == pg.ConstrType_CONSTR_PRIMARY
		switch {
		case strings.HasPrefix(name, "ATTR_"): // when to check what is never checked
			continue
		case primary && keyed:
			return errorAt(c.Location, sqlerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, table.Name.Name)
		case primary:
			name, keyed = "PRIMARY KEY", true
		case c.Contype == pg.ConstrType_CONSTR_FOREIGN:
			return sqlerr.Unsupported("FOREIGN KEY").At(c.Location)
		case c.Contype != pg.ConstrType_CONSTR_UNIQUE:
			return sqlerr.Unsupported("%s", name).At(c.Location)
		}
		for _, key := range words(c.Keys) {
			place := columnPosition(table.Columns, key)
			if place < 0 {
				return errorAt(c.Location, sqlerr.UndefinedColumn, `column "%s" named in key does not exist`, key)
			}
			table.Columns[place].NotNull = table.Columns[place].NotNull || primary
		}
		b.notify(Warning, sqlerr.Warning, `%s (%s) is not enforced: table "%s" will accept duplicates`,
			name, strings.Join(words(c.Keys), ", "), table.Name.Name)
	}
	return nil
}
