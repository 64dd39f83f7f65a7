package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// createRange makes a range type and its multirange.
func (b *binder) createRange(n *pg.CreateRangeStmt) (*statement.Statement, error) {
	single, err := b.newType(parse.Words(n.TypeName), types.ClassRange)
	if err != nil {
		return nil, err
	}
	given, err := rangeAttributes(n.Params)
	if err != nil {
		return nil, err
	}
	single.Columns = []catalog.Column{{ID: 1, Name: "subtype"}}
	if err := b.setSubtype(single.Base(), given); err != nil {
		return nil, err
	}
	path := []string{single.Name.Schema, multirangeName(single.Name.Name)}
	if named := given["multirange_type_name"]; named != nil {
		path = parse.Words(named.Names)
	}
	multiple, err := b.newType(path, types.ClassMultirange)
	if err != nil {
		return nil, err
	} else if err := cmp.Or(b.giveID(&single.Header), b.giveID(&multiple.Header)); err != nil {
		return nil, err
	}
	single.Multirange, multiple.PartOf = types.Named{OID: uint32(multiple.ID), Name: multiple.Name.Name}, single.ID
	described := types.Description{OID: uint32(single.ID), Name: single.Name.Name, Class: single.Class, Base: single.Base().Type, Multirange: single.Multirange}
	multiple.Columns = []catalog.Column{{ID: 1, Name: "range", Type: types.Define(types.KindRange, described)}}
	return statement.New("CREATE TYPE", create(single), create(multiple)), nil
}

// rangeAttributes returns their values, each of which the grammar takes for the name of a type.
func rangeAttributes(params []*pg.Node) (map[string]*pg.TypeName, error) {
	given := map[string]*pg.TypeName{}
	for _, param := range params {
		n := param.GetDefElem()
		value := n.Arg.GetTypeName()
		if n.Arg.GetString_() != nil {
			value = &pg.TypeName{Names: []*pg.Node{n.Arg}, Location: n.Location}
		}
		switch {
		case !slices.Contains([]string{"subtype", "subtype_opclass", "collation", "canonical", "subtype_diff", "multirange_type_name"}, n.Defname):
			return nil, sqlerr.New(sqlerr.SyntaxError, `type attribute "%s" not recognized`, n.Defname)
		case value == nil:
			return nil, sqlerr.New(sqlerr.SyntaxError, "argument of %s must be a name", n.Defname)
		case given[n.Defname] != nil:
			return nil, sqlerr.At(n.Location, sqlerr.SyntaxError, "conflicting or redundant options")
		case n.Defname == "canonical":
			return nil, sqlerr.Unsupported("a range's canonical function").At(n.Location)
		}
		given[n.Defname] = value
	}
	if given["subtype"] == nil {
		return nil, sqlerr.New(sqlerr.SyntaxError, `type attribute "subtype" is required`)
	}
	return given, nil
}

func (b *binder) setSubtype(column *catalog.Column, given map[string]*pg.TypeName) error {
	definition := &pg.ColumnDef{TypeName: given["subtype"]}
	if collation := given["collation"]; collation != nil {
		definition.CollClause = &pg.CollateClause{Collname: collation.Names, Location: collation.Location}
	}
	if err := b.setType(column, definition); err != nil {
		return err
	}
	column.Type = column.Type.Base()
	switch t, class := column.Type, given["subtype_opclass"]; {
	case checkColumns([]catalog.Column{*column}) != nil:
		return sqlerr.New(sqlerr.DatatypeMismatch, "range subtype cannot be %s", t)
	case !t.Ordered():
		return sqlerr.New(sqlerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, t)
	case column.Domain != nil || t.UserOID() != 0 && t.Kind != types.KindEnum || t.NamesObject():
		return sqlerr.Unsupported("a range of type %s", column.Declared())
	case class != nil && parse.LastWord(class.Names) != t.Kind.Info().Name+"_ops":
		return sqlerr.Unsupported("a range's operator class")
	case !b.OrdersByCodePoint(t, column.Collation):
		return sqlerr.Unsupported("a range of text that has a linguistic collation").WithHint(`Give it collation = "C".`)
	}
	return nil
}

func multirangeName(rangeName string) string {
	name := strings.Replace(rangeName, "range", "multirange", 1)
	if name == rangeName {
		const suffix = "_multirange"
		return strings.ToValidUTF8(name[:min(len(name), bind.MaxNameBytes-len(suffix))], "") + suffix
	}
	return strings.ToValidUTF8(name[:min(len(name), bind.MaxNameBytes)], "")
}
