package pgcatalog

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
)

// The one role owns everything, so these functions only have to check that what they are asked of exists.

// inquiry is a function such as has_table_privilege.
type inquiry struct {
	name       string
	privileges string
	// The object is given by a name of this type, or by an OID that is valid as a kind.
	named types.Type
	kind  types.Kind
	// column is the type of an argument after the object, if there is one.
	column []types.Type
}

const columnPrivileges = "SELECT INSERT UPDATE REFERENCES"

func init() {
	for _, q := range []inquiry{
		{"has_table_privilege", columnPrivileges + " DELETE TRUNCATE TRIGGER MAINTAIN", types.Text, types.KindRegClass, nil},
		{"has_any_column_privilege", columnPrivileges, types.Text, types.KindRegClass, nil},
		{"has_column_privilege", columnPrivileges, types.Text, types.KindRegClass, []types.Type{types.Text}},
		{"has_column_privilege", columnPrivileges, types.Text, types.KindRegClass, []types.Type{types.Int2}},
		{"has_schema_privilege", "CREATE USAGE", types.Text, types.KindRegNamespace, nil},
		{"has_function_privilege", "EXECUTE", types.Text, types.KindRegProcedure, nil},
		{"has_type_privilege", "USAGE", types.Text, types.KindRegType, nil},
		{"has_database_privilege", "CREATE CONNECT TEMPORARY TEMP", types.Text, types.KindOID, nil},
		{"pg_has_role", "MEMBER USAGE SET", types.Name, types.KindRegRole, nil},
	} {
		for _, role := range [][]types.Type{nil, {types.Name}, {types.OID}} {
			for _, object := range []types.Type{q.named, types.OID} {
				declare(q.name, types.Bool, q.body(role, object), slices.Concat(role, []types.Type{object}, q.column, []types.Type{types.Text})...)
			}
		}
	}
	declare("acldefault", types.ArrayOf(types.ACLItem), defaultACL, types.Byte, types.OID)
}

func (q inquiry) body(role []types.Type, object types.Type) body {
	return func(d *Database, args []types.Value) (types.Value, error) {
		if err := q.checkPrivileges(args[len(args)-1].Bytes); err != nil {
			return types.Null, err
		}
		held := true
		if len(role) > 0 {
			if role[0] == types.Name {
				if err := d.checkRole(args[0].Bytes); err != nil {
					return types.Null, err
				}
			}
			held, args = role[0] == types.Name || args[0].Int == ownerID, args[1:]
		}
		exists, err := q.exists(d, object, args)
		return choose(exists, types.BoolValue(held), types.Null), err
	}
}

func (q inquiry) checkPrivileges(list string) error {
	for privilege := range strings.SplitSeq(list, ",") {
		word, _, _ := strings.Cut(strings.ToUpper(strings.TrimSpace(privilege)), " WITH ")
		if !slices.Contains(strings.Fields(q.privileges), word) {
			return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, strings.TrimSpace(privilege))
		}
	}
	return nil
}

// exists fails for a name that is unknown, and is false for such a number.
func (q inquiry) exists(d *Database, object types.Type, args []types.Value) (bool, error) {
	id := uint32(args[0].Int)
	switch name := args[0].Bytes; {
	case q.kind == types.KindOID:
		err := d.checkDatabase(args[0])
		return err == nil, choose(object == types.OID, nil, err)
	case object != types.OID:
		var err error
		if id, err = d.Find(q.kind, choose(q.kind == types.KindRegNamespace || q.kind == types.KindRegRole, text.QuoteIdentifier(name), name)); err != nil {
			return false, err
		}
	case !d.names(q.kind, id):
		return false, nil
	}
	if len(q.column) == 0 {
		return true, nil
	}
	relation := d.relationOf(int64(id)).Describe()
	if q.column[0] == types.Text {
		return true, checkColumn(relation, args[1].Bytes)
	}
	return args[1].Int >= 1 && args[1].Int <= int64(len(relation.Columns)), nil
}

// defaultACL returns the privileges that PostgreSQL gives a new object of a kind.
func defaultACL(d *Database, args []types.Value) (types.Value, error) {
	granted, known := map[string][2]string{
		"r": {"arwdDxtm"}, "s": {"rwU"}, "n": {"UC"}, "t": {"C"}, "c": {}, "L": {"rw"}, "F": {"U"}, "S": {"U"}, "p": {"sA"},
		"d": {"CTc", "Tc"}, "f": {"X", "X"}, "l": {"U", "U"}, "T": {"U", "U"},
	}[args[0].Bytes]
	if !known {
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized object type abbreviation: %s", args[0].Bytes)
	}
	owner := d.Name(types.KindRegRole, uint32(args[1].Int))
	var items []types.Value
	if granted[1] != "" {
		items = append(items, str("="+granted[1]+"/"+owner))
	}
	if granted[0] != "" {
		items = append(items, str(owner+"="+granted[0]+"/"+owner))
	}
	return types.List(items).Value(types.ACLItem), nil
}
