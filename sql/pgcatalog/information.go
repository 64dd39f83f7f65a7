package pgcatalog

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// These are the lesser of PostgreSQL's system information functions.
func init() {
	for name, in := range map[string]string{"opclass": "pg_opclass", "opfamily": "pg_opfamily", "conversion": "pg_conversion",
		"ts_config": "pg_ts_config", "ts_dict": "pg_ts_dict", "ts_parser": "pg_ts_parser", "ts_template": "pg_ts_template", "statistics_obj": "pg_statistic_ext",
	} {
		declare("pg_"+name+"_is_visible", types.Bool, func(d *Database, args []types.Value) (types.Value, error) { // all of them are built in
			return choose(d.rowWith(in, "oid", args[0]) == nil, types.Null, yes), nil
		}, types.OID)
	}
	declareFixedPrivileges()
	declareStandardHelpers()
	declare("to_regtypemod", types.Int4, func(d *Database, args []types.Value) (types.Value, error) {
		if id, err := findOrNull(types.KindRegType)(d, args); id.Null || err != nil {
			return types.Null, err
		}
		t, err := d.ParseType(args[0].Bytes)
		return choose(err == nil, num(t.TypMod()), num(-1)), nil // SQL's own reader refuses the pseudo-types
	}, types.Text)
	declare("pg_relation_filenode", types.OID, ofRelation(func(_ *Database, table *catalog.Table, _ []types.Value) types.Value {
		return choose(kindOf(table) == "p", types.Null, num(table.ID))
	}), types.RegClass)
	declare("pg_filenode_relation", types.RegClass, func(d *Database, args []types.Value) (types.Value, error) {
		table, stored := d.relationOf(args[1].Int).(*catalog.Table)
		return choose(stored && kindOf(table) != "p" && (args[0].Int == 0 || args[0].Int == defaultTablespaceID), args[1], types.Null), nil
	}, types.OID, types.OID)
	// No table is one file, has a replica identity or has extended statistics.
	declare("pg_relation_filepath", types.Text, ofNothing, types.RegClass)
	declare("pg_get_replica_identity_index", types.RegClass, ofNothing, types.RegClass)
	declare("pg_get_statisticsobjdef_expressions", types.ArrayOf(types.Text), ofNothing, types.OID)
	databases := function.DeclareSet("pg_tablespace_databases", types.OID, function.Listed(listDatabasesIn), types.OID)
	databases.Volatility, databases.OnCoordinator = function.Stable, true
	declare("makeaclitem", types.ACLItem, makeACLItem, types.OID, types.OID, types.Text, types.Bool)
	function.Declare("pg_size_bytes", types.Int8, function.Try1(sizeInBytes), types.Text)
}

// rowWith returns the first row of one of pg_catalog's relations that has a value in a column, or nil.
func (d *Database) rowWith(relation, column string, value types.Value) (found row) {
	if list := listers[catalogSchema+"."+relation]; list != nil {
		list(d, func(r row) {
			if found == nil && r[column] == value {
				found = r
			}
		})
	}
	return found
}

func listDatabasesIn(env *function.Env, args []*vector.Vector, row int) ([]types.Value, error) {
	d, ok := env.Objects.(*Database)
	if !ok {
		return nil, sqlerr.Unsupported("calling pg_tablespace_databases away from the catalog")
	}
	all := mapped(d.Source.Databases(), func(database catalog.Database) types.Value { return num(database.ID) })
	return choose(args[0].Integer(row) == defaultTablespaceID, all, nil), nil
}

// declareFixedPrivileges is for the kinds of object on which nothing can be granted.
func declareFixedPrivileges() {
	for _, role := range [][]types.Type{nil, {types.Name}, {types.OID}} {
		for kind, q := range map[string]struct{ relation, column, privilege string }{
			"language": {"pg_language", "lanname", "USAGE"}, "tablespace": {"pg_tablespace", "spcname", "CREATE"},
			"server": {"pg_foreign_server", "srvname", "USAGE"}, "foreign_data_wrapper": {"pg_foreign_data_wrapper", "fdwname", "USAGE"},
		} {
			for given, column := range map[types.Type]string{types.Text: q.column, types.OID: "oid"} {
				declare("has_"+kind+"_privilege", types.Bool, ofRole(role, func(d *Database, who access.Actor, args []types.Value) (types.Value, error) {
					found := d.rowWith(q.relation, column, args[0])
					if found == nil && given == types.Text {
						return types.Null, sqlerr.New(sqlerr.UndefinedObject, `%s "%s" does not exist`, strings.ReplaceAll(kind, "_", " "), args[0].Bytes)
					}
					holds, err := anyListed(args[1].Bytes, func(word, option string) (bool, bool) {
						return who.IsSuperuser() || option == "" && found["lanpltrusted"] == yes, word == q.privilege
					})
					return choose(found == nil, types.Null, holds), err
				}), slices.Concat(role, []types.Type{given, types.Text})...)
			}
		}
		declare("has_parameter_privilege", types.Bool, ofRole(role, func(_ *Database, who access.Actor, args []types.Value) (types.Value, error) {
			return anyListed(args[1].Bytes, func(word, _ string) (bool, bool) { return who.IsSuperuser(), word == "SET" || word == "ALTER SYSTEM" })
		}), slices.Concat(role, []types.Type{types.Text, types.Text})...)
	}
}

// declareStandardHelpers is for those that define information_schema in PostgreSQL, and that drivers' queries have borrowed.
func declareStandardHelpers() {
	for name, column := range map[string]string{
		"char_max_length": "character_maximum_length", "char_octet_length": "character_octet_length", "datetime_precision": "datetime_precision",
		"numeric_precision": "numeric_precision", "numeric_precision_radix": "numeric_precision_radix", "numeric_scale": "numeric_scale",
	} {
		declare(informationSchema+"._pg_"+name, types.Int4, func(d *Database, args []types.Value) (types.Value, error) {
			if t, known := d.typeOf(args[0].Int); known && !t.Array {
				if limit, has := limitsOf(types.FromTypMod(t, int32(args[1].Int)))[column]; has {
					return limit, nil
				}
			}
			return types.Null, nil
		}, types.OID, types.Int4)
	}
	declare(informationSchema+"._pg_index_position", types.Int4, ofRelation(func(_ *Database, x *index, args []types.Value) types.Value {
		at := slices.IndexFunc(x.parts(), func(key catalog.IndexKey) bool { return int64(x.table.Position(key.Column)+1) == args[0].Int })
		return choose(at < 0, types.Null, num(at+1))
	}), types.OID, types.Int2)
}

func makeACLItem(d *Database, args []types.Value) (types.Value, error) {
	grant := access.Grant{Grantee: catalog.ID(args[0].Int), Grantor: catalog.ID(args[1].Int)}
	_, err := anyListed(args[2].Bytes, func(word, option string) (bool, bool) {
		grant.Privileges |= access.Named(word)
		return false, access.Named(word) != 0 && option == ""
	})
	grant.Grantable = choose(args[3] == yes, grant.Privileges, 0)
	return str(d.nameInACL(grant.Grantee) + "=" + grant.Privileges.Letters(grant.Grantable) + "/" + d.nameInACL(grant.Grantor)), err
}

var writtenSize = regexp.MustCompile(`(?i)^\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*(|bytes|[kmgtp]?b)\s*$`)

// sizeInBytes reverses prettySize.
func sizeInBytes(written string) (int64, error) {
	parts := writtenSize.FindStringSubmatch(written)
	if parts == nil {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, `invalid size: "%s"`, written).
			WithHint(`Valid units are "bytes", "B", "kB", "MB", "GB", "TB", and "PB".`)
	}
	size, _ := new(big.Rat).SetString(parts[1]) // the pattern admits only numbers
	power := strings.IndexByte("kmgtp", strings.ToLower(parts[2] + "b")[0]) + 1
	bytes, err := strconv.ParseInt(size.Mul(size, big.NewRat(1<<(10*power), 1)).FloatString(0), 10, 64)
	if err != nil {
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")
	}
	return bytes, nil
}
