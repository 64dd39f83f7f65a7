package pgcatalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// inquiry is a function such as has_table_privilege.
type inquiry struct {
	name       string
	class      access.Class
	privileges access.Privileges
	// kind is what reads the object's name.
	kind types.Kind
	// column is the type of an argument after the object, if there is one.
	column []types.Type
}

func init() {
	for _, role := range [][]types.Type{nil, {types.Name}, {types.OID}} {
		for _, q := range []inquiry{
			{"has_table_privilege", access.Table, access.Table.All(), types.KindRegClass, nil},
			{"has_any_column_privilege", access.Table, access.ColumnPrivileges, types.KindRegClass, nil},
			{"has_column_privilege", access.Table, access.ColumnPrivileges, types.KindRegClass, []types.Type{types.Text}},
			{"has_column_privilege", access.Table, access.ColumnPrivileges, types.KindRegClass, []types.Type{types.Int2}},
			{"has_sequence_privilege", access.Sequence, access.Sequence.All(), types.KindRegClass, nil},
			{"has_schema_privilege", access.Schema, access.Schema.All(), types.KindRegNamespace, nil},
			{"has_function_privilege", access.Function, access.Execute, types.KindRegProcedure, nil},
			{"has_type_privilege", access.Type, access.Usage, types.KindRegType, nil},
			{"has_database_privilege", access.Database, access.Database.All(), types.KindOID, nil},
		} {
			for _, object := range []types.Type{types.Text, types.OID} {
				declare(q.name, types.Bool, ofRole(role, q.answer(object)), slices.Concat(role, []types.Type{object}, q.column, []types.Type{types.Text})...)
			}
		}
		for _, group := range []types.Type{types.Name, types.OID} {
			declare("pg_has_role", types.Bool, ofRole(role, hasRole(group)), slices.Concat(role, []types.Type{group, types.Text})...)
		}
	}
}

// question is a body that is about one role.
type question func(d *Database, who access.Actor, args []types.Value) (types.Value, error)

// ofRole asks about the role that the first argument gives, if it has a type, and else about the user.
func ofRole(given []types.Type, ask question) body {
	return func(d *Database, args []types.Value) (_ types.Value, err error) {
		who := d.Actor
		if len(given) > 0 {
			who.ID = catalog.ID(args[0].Int)
			if given[0] == types.Name && args[0].Bytes != "public" {
				if who.ID, err = d.findRole(args[0].Bytes); err != nil {
					return types.Null, err
				}
			}
		}
		return ask(d, who, args[len(given):])
	}
}

// anyListed reports whether any word of a list holds. test is given them in upper case, and says whether it knows each.
func anyListed(list string, test func(word, option string) (holds, known bool)) (types.Value, error) {
	some := false
	for item := range strings.SplitSeq(list, ",") {
		word, option, _ := strings.Cut(strings.ToUpper(strings.TrimSpace(item)), " WITH ")
		holds, known := test(word, option)
		some = some || holds
		if !known {
			return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, strings.TrimSpace(item))
		}
	}
	return types.BoolValue(some), nil
}

func hasRole(given types.Type) question {
	return func(d *Database, who access.Actor, args []types.Value) (_ types.Value, err error) {
		group := catalog.ID(args[0].Int)
		if given == types.Name {
			if group, err = d.findRole(args[0].Bytes); err != nil {
				return types.Null, err
			}
		}
		return anyListed(args[1].Bytes, func(word, option string) (bool, bool) {
			holds, known := map[string]bool{"MEMBER": who.IsSuperuser() || who.Joins(group), "USAGE": who.Inherits(group), "SET": who.CanBecome(group)}[word]
			return choose(option == "", holds, who.Administers(group)), known && (option == "" || option == "ADMIN OPTION" || option == "GRANT OPTION")
		})
	}
}

func (q inquiry) answer(given types.Type) question {
	return func(d *Database, who access.Actor, args []types.Value) (types.Value, error) {
		o, err := q.find(d, given, args)
		if err != nil {
			return types.Null, err
		}
		var held, grantable access.Privileges
		if o != nil {
			held, grantable = q.holds(d, who, o, args[1])
		}
		holds, err := anyListed(args[len(args)-1].Bytes, func(word, option string) (bool, bool) {
			wanted := access.Named(word) & q.privileges
			return choose(option == "", held, grantable)&wanted != 0, wanted != 0 && (option == "" || option == "GRANT OPTION")
		})
		return choose(o == nil, types.Null, holds), err
	}
}

// holds is for an object that find has found.
func (q inquiry) holds(d *Database, who access.Actor, o *access.Object, column types.Value) (held, grantable access.Privileges) {
	switch {
	case q.privileges != access.ColumnPrivileges || len(o.ColumnGrants) == 0:
		return who.Holds(o)
	case len(q.column) == 0:
		return who.HoldsOnAnyColumn(o)
	}
	relation, place := d.relationOf(int64(o.ID)).Describe(), int(column.Int)-1
	if q.column[0] == types.Text {
		place = relation.Find(column.Bytes)
	}
	if place < 0 {
		return who.HoldsOnColumn(o, cmp.Or(catalog.SystemColumnID(column.Bytes), catalog.ColumnID(column.Int)))
	}
	return who.HoldsOnColumn(o, relation.Columns[place].ID)
}

// find fails for a name that is unknown, and returns nil for such a number.
func (q inquiry) find(d *Database, given types.Type, args []types.Value) (_ *access.Object, err error) {
	id, name := uint32(args[0].Int), args[0].Bytes
	switch {
	case q.class == access.Database:
		databases := d.Actor.Children(0)
		if at := slices.IndexFunc(databases, func(o *access.Object) bool { return o.Name == name || uint32(o.ID) == id }); at >= 0 {
			return databases[at], nil
		}
		return nil, choose[error](given == types.OID, nil, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, name))
	case given != types.OID:
		if id, err = d.Find(q.kind, choose(q.class == access.Schema, text.QuoteIdentifier(name), name)); err != nil {
			return nil, err
		}
	case !d.names(q.kind, id):
		return nil, nil
	}
	switch q.class {
	case access.Table, access.Sequence:
		return q.findRelation(d, id, args[1])
	case access.Schema:
		schema, _ := d.schemaOf(int64(id))
		return d.rightsOnSchema(schema), nil
	case access.Function:
		if r := d.storedRoutine(int64(id)); r != nil {
			return access.OfRoutine(d.Actor.Catalog, r), nil
		}
	case access.Type:
		t, _ := d.typeOf(int64(id))
		return d.rightsOnType(t), nil
	}
	return &access.Object{Class: q.class, Rights: access.Rights{Owner: access.BootstrapSuperuser}}, nil
}

func (q inquiry) findRelation(d *Database, id uint32, column types.Value) (*access.Object, error) {
	relation := d.relationOf(int64(id))
	if relation == nil { // a table of the schema system, which has no OID
		return nil, nil
	}
	switch o, header := d.rightsOn(relation), relation.Describe(); {
	case q.class == access.Sequence && o.Class != q.class:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a sequence`, header.Name.Name)
	case len(q.column) == 0:
		return o, nil
	case kindOf(relation) != "v" && (catalog.SystemColumnID(column.Bytes) != 0 || column.Int < 0 && column.Int >= int64(catalog.SystemColumnID("tableoid"))):
		return o, nil
	case q.column[0] == types.Text:
		return o, checkColumn(header, column.Bytes)
	default:
		return choose(column.Int >= 1 && column.Int <= int64(len(header.Columns)), o, nil), nil
	}
}
