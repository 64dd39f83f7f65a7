package bind

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Views, defaults, checks and index expressions are stored as SQL that names objects by id, so that
// no rename or added column changes its meaning. Such a name is called a pin:
//
//	pg_oid."16384" t("1", id, "2", price)  the relation with that id, whose columns 1 and 2 the query calls id and price
//	pg_oid."16384" t("1", id, "as", a)     the same, where the author wrote the alias t(a)
//	pg_oid."16390", pg_oid."_16390"        a type or a row type, and its array
//	(e)."pg_oid.16390.2"                   the field of a composite that is attribute 2 of that type
//	pg_oid."16400".total(x)                a call of a routine, whose name was total
//	pg_oid.regclass(16385)                 a literal that names a relation
//	pg_oid.enum(16390, '80')               a literal of the type with that OID, by the hexadecimal bytes of its value
//	$1                                     in an expression over a row, the first column of a list that is stored beside it
//
// No schema can be called pg_oid. SQL without pins, as format 1 has it, means what its names do in the catalog that holds it.
const (
	pinSchema      = "pg_oid"
	pinnedRegClass = "regclass"
	pinnedEnum     = "enum"
	authorsAlias   = "as"
)

// storedSQL is a text with pins that is being bound.
type storedSQL struct {
	// row has the values of $1 onwards.
	row []*expr.Expr
}

// readStored begins such a text, and returns the way back.
func (b *Binder) readStored(row []*expr.Expr) (leave func()) {
	previous := b.stored
	b.stored = &storedSQL{row}
	return func() { b.stored = previous }
}

// relationPin is a mention of a relation in FROM.
type relationPin struct {
	id catalog.ID
	// columns has the id and the name of each column that the relation had.
	columns []catalog.Column
	// name is what the query calls the relation, and alias what the author wrote for it, or nil.
	name  string
	alias *pg.Alias
}

func (p relationPin) writeTo(rv *pg.RangeVar) {
	var list []*pg.Node
	for _, column := range p.columns {
		list = append(list, pg.MakeStrNode(strconv.Itoa(int(column.ID))), pg.MakeStrNode(column.Name))
	}
	if p.alias != nil {
		list = append(append(list, pg.MakeStrNode(authorsAlias)), p.alias.Colnames...)
	}
	rv.Catalogname, rv.Schemaname, rv.Relname = "", pinSchema, strconv.Itoa(int(p.id))
	rv.Alias = &pg.Alias{Aliasname: p.name, Colnames: list}
}

// relationPinOf returns nil unless the name is a pin.
func relationPinOf(rv *pg.RangeVar) *relationPin {
	if rv.GetSchemaname() != pinSchema {
		return nil
	}
	p := &relationPin{id: pinnedID(rv.Relname), name: rv.Alias.GetAliasname()}
	for list := rv.Alias.GetColnames(); len(list) > 0; list = list[2:] {
		word := parse.LastWord(list[:1])
		if word == authorsAlias {
			p.alias = &pg.Alias{Aliasname: p.name, Colnames: list[1:]}
			break
		}
		p.columns = append(p.columns, catalog.Column{ID: catalog.ColumnID(pinnedID(word)), Name: parse.LastWord(list[:2])})
	}
	return p
}

// pinnedID returns 0, which no object has, for what is not a number.
func pinnedID(digits string) catalog.ID {
	id, _ := strconv.ParseUint(digits, 10, 32)
	return catalog.ID(id)
}

// isCurrent reports whether a relation still has just the pin's columns.
func (p relationPin) isCurrent(relation *catalog.Header) bool {
	return slices.EqualFunc(p.columns, relation.Columns, func(a, b catalog.Column) bool { return a.ID == b.ID && a.Name == b.Name })
}

func (b *Binder) pinnedRelation(id catalog.ID) (catalog.Relation, error) {
	if relation := b.Catalog.ByID(id); relation != nil {
		return relation, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, "relation with OID %d does not exist", id)
}

// narrow leaves a source with the columns that a pin knows, under the names that it knows. Its whole row still has them all, as in PostgreSQL.
func (src *source) narrow(pin *relationPin) error {
	header := src.stored.Describe()
	src.name, src.schema, src.fields = pin.name, "", nil
	for _, column := range pin.columns {
		f := field{value: expr.Null(types.Text)} // dropped since, so the query does not read it
		if place := header.Position(column.ID); place >= 0 {
			f = src.row[place]
		}
		f.table, f.name = pin.name, column.Name
		src.fields = append(src.fields, f)
	}
	return src.rename(pin.alias, "table")
}

func pinPath(name string) []*pg.Node {
	return []*pg.Node{pg.MakeStrNode(pinSchema), pg.MakeStrNode(name)}
}

// pinnedName returns the last part of a pin's name, or nothing if the path is not that of one.
func pinnedName(path []*pg.Node) string {
	if len(path) == 2 && parse.LastWord(path[:1]) == pinSchema {
		return parse.LastWord(path)
	}
	return ""
}

// pinnedType returns the type or relation that a pin names, or nil if it is gone, and the "_" that stands for its array.
func pinnedType(in catalog.Catalog, name string) (_ catalog.Relation, prefix string) {
	digits := strings.TrimPrefix(name, "_")
	return in.ByID(pinnedID(digits)), strings.TrimSuffix(name, digits)
}

// literalPin returns the pin of a regclass, or of a user's type or an array of that.
func literalPin(literal *expr.Expr) *pg.Node {
	number := func(n int64) *pg.Node {
		if n > math.MaxInt32 { // the grammar takes it for a float
			return &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Val: &pg.A_Const_Fval{Fval: &pg.Float{Fval: strconv.FormatInt(n, 10)}}}}}
		}
		return pg.MakeAConstIntNode(n, parse.Nowhere)
	}
	if literal.Type == types.RegClass {
		return pg.MakeFuncCallNode(pinPath(pinnedRegClass), []*pg.Node{number(literal.Value.Int)}, parse.Nowhere)
	}
	value := pg.MakeAConstStrNode(hex.EncodeToString([]byte(literal.Value.Bytes)), parse.Nowhere)
	return pg.MakeFuncCallNode(pinPath(pinnedEnum), []*pg.Node{number(int64(literal.Type.OID())), value}, parse.Nowhere)
}

// pinnedLiteral reverses literalPin.
func pinnedLiteral(in catalog.Catalog, call *pg.FuncCall) (*expr.Expr, error) {
	digits, _ := parse.ConstantText(call.Args[0].GetAConst())
	if pinnedName(call.Funcname) == pinnedRegClass {
		return expr.Int(types.RegClass, int64(pinnedID(digits))), nil
	}
	t, err := CurrentType(in, uint32(pinnedID(digits)))
	if err != nil {
		return nil, err
	}
	value, err := hex.DecodeString(call.Args[1].GetAConst().GetSval().GetSval())
	return expr.Const(t, types.Value{Bytes: string(value)}), err
}

// DrawFrom returns the stored SQL of a default that draws from a sequence.
func DrawFrom(sequence catalog.ID) string {
	return fmt.Sprintf("nextval(%s.%s(%d))", pinSchema, pinnedRegClass, sequence)
}

// storedExpression binds stored SQL over the columns of a table's row. reads lists those that it calls $1 onwards.
func (b *Binder) storedExpression(table *catalog.Header, row []expr.Column, text string, reads []catalog.ColumnID) (*expr.Expr, error) {
	syntax, err := parse.Expression(text)
	if err != nil {
		return nil, err
	}
	values := make([]*expr.Expr, len(reads))
	for i, id := range reads {
		if place := table.Position(id); place >= 0 {
			values[i] = row[place].Ref()
		}
	}
	defer b.readStored(values)()
	mentions := b.mentions
	b.mentions = nil // it is the table that reads the row, and not the user
	e, err := b.rowScope(table, row).exprIn(inCheck, syntax)
	b.mentions = mentions
	return e, sqlerr.Unlocated(err)
}

// rowScope sees one row of a table, in the given columns.
func (b *Binder) rowScope(table *catalog.Header, columns []expr.Column) *scope {
	s := b.newScope(nil)
	src, _ := s.newSource(table.Name.Name, nil, catalog.Names(table.Columns), columns) // only an alias can be wrong
	src.belongsTo(table)
	for i, column := range table.Columns {
		b.setCollation(columns[i], derivation{name: column.Collation})
	}
	s.visible = []*source{src}
	return s
}

// belongsTo says that a source's fields are the columns of a relation.
func (src *source) belongsTo(relation *catalog.Header) {
	for i := range src.fields {
		src.fields[i].of, src.fields[i].column = src, relation.Columns[i].ID
	}
	src.row, src.rowType = src.fields, relation.RowType
	if computed, is := src.stored.(*catalog.Virtual); is {
		src.rowType = computed.RowType
	}
}
