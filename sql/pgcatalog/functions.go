package pgcatalog

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// body computes a function of the catalog for one row.
type body func(d *Database, args []types.Value) (types.Value, error)

// declare registers a function that runs where the catalog is.
func declare(name string, result types.Type, f body, args ...types.Type) *function.Scalar {
	scalar := function.Declare(name, result, function.RowWise(func(call *function.Call, row int) (types.Value, error) {
		d, ok := call.Env.Objects.(*Database)
		if !ok {
			return types.Null, sqlerr.Unsupported("calling %s away from the catalog", name)
		}
		return f(d, mapped(call.Args, func(v *vector.Vector) types.Value { return v.Value(row) }))
	}), args...)
	scalar.Volatility, scalar.OnCoordinator = function.Stable, true
	return scalar
}

// ofRelation is a body that describes the relation whose OID is its first argument. It is null unless that is an R.
func ofRelation[R catalog.Relation](describe func(d *Database, relation R, args []types.Value) types.Value) body {
	return func(d *Database, args []types.Value) (types.Value, error) {
		if relation, ok := d.relationOf(args[0].Int).(R); ok {
			return describe(d, relation, args[1:]), nil
		}
		return types.Null, nil
	}
}

// ofRoutine is ofRelation for a function.
func ofRoutine(describe func(*routine) types.Value) body {
	return func(_ *Database, args []types.Value) (types.Value, error) {
		if r := routineOf(args[0].Int); r != nil {
			return describe(r), nil
		}
		return types.Null, nil
	}
}

// ofNothing is the body for a kind of object that Shoal does not have, so that no OID names one.
func ofNothing(*Database, []types.Value) (types.Value, error) { return types.Null, nil }

func init() {
	declareDefinitions()
	declareVisibility()
	declareComments()
	declareSizes()
	for _, t := range allTypes() {
		if t.NamesObject() && !t.Array {
			declare("to_"+typeName(t), t, findOrNull(t.Kind), types.Text)
		}
	}
	declare("format_type", types.Text, formatType, types.OID, types.Int4).CalledOnNull = true
	function.Declare("pg_encoding_to_char", types.Name, function.Pure1(encodingName), types.Int4)
	function.Declare("pg_char_to_encoding", types.Int4, function.Pure1(func(name string) int32 { return int32(charset.Named(name).Number()) }), types.Name)
}

func encodingName(number int32) string {
	if encoding := charset.Numbered(int(number)); encoding != nil {
		return encoding.Name()
	}
	return ""
}

func declareDefinitions() {
	oid, flag, integer := types.OID, types.Bool, types.Int4
	view := ofRelation(func(d *Database, relation catalog.Relation, _ []types.Value) types.Value {
		if view := queryOf(relation); view != nil {
			return str(d.definitionOf(view))
		}
		return types.Null
	})
	rule := ofRelation(func(d *Database, view *catalog.View, _ []types.Value) types.Value {
		return str(`CREATE RULE "_RETURN" AS ON SELECT TO ` + d.Name(types.KindRegClass, uint32(view.ID)) + " DO INSTEAD" + d.definitionOf(view))
	})
	// A pg_node_tree here is SQL already.
	expression := func(_ *Database, args []types.Value) (types.Value, error) { return args[0], nil }
	for _, pretty := range [][]types.Type{nil, {flag}} {
		with := func(args ...types.Type) []types.Type { return append(args, pretty...) }
		declare("pg_get_viewdef", types.Text, view, with(oid)...)
		declare("pg_get_viewdef", types.Text, byName(view), with(types.Text)...)
		declare("pg_get_ruledef", types.Text, rule, with(oid)...)
		declare("pg_get_expr", types.Text, expression, with(types.NodeTree, oid)...)
		declare("pg_get_constraintdef", types.Text, constraintDefinition, with(oid)...)
		declare("pg_get_triggerdef", types.Text, ofNothing, with(oid)...)
	}
	declare("pg_get_viewdef", types.Text, view, oid, integer)
	declare("pg_get_indexdef", types.Text, ofRelation(indexDefinition), oid)
	declare("pg_get_indexdef", types.Text, ofRelation(indexDefinition), oid, integer, flag)
	for _, name := range []string{"pg_get_statisticsobjdef", "pg_get_statisticsobjdef_columns"} {
		declare(name, types.Text, ofNothing, oid)
	}
	declare("pg_get_function_result", types.Text, orStored(ofRoutine(func(r *routine) types.Value {
		return str(choose(r.set != nil, "SETOF ", "") + formatBareType(r.resultType()))
	}), func(d *Database, r *catalog.Routine) types.Value { return strOrNull(d.resultOf(r)) }), oid)
	for _, name := range []string{"pg_get_function_arguments", "pg_get_function_identity_arguments"} {
		declare(name, types.Text, orStored(ofRoutine(func(r *routine) types.Value { return str(r.arguments(", ")) }), func(d *Database, r *catalog.Routine) types.Value {
			return str(d.parameterList(r, false, name == "pg_get_function_arguments"))
		}), oid)
	}
	declare("pg_tablespace_location", types.Text, func(*Database, []types.Value) (types.Value, error) { return str(""), nil }, oid)
}

func declareVisibility() {
	declare("pg_table_is_visible", types.Bool, ofRelation(func(d *Database, relation catalog.Relation, _ []types.Value) types.Value {
		return types.BoolValue(d.isVisible(relation.Describe()))
	}), types.OID)
	declare("pg_type_is_visible", types.Bool, func(d *Database, args []types.Value) (types.Value, error) {
		_, exists := d.bareTypeName(args[0].Int)
		t, _ := d.typeOf(args[0].Int)
		return choose(exists, types.BoolValue(d.isTypeVisible(t)), types.Null), nil
	}, types.OID)
	declare("pg_collation_is_visible", types.Bool, func(d *Database, args []types.Value) (types.Value, error) {
		return choose(d.names(types.KindRegCollation, uint32(args[0].Int)), yes, types.Null), nil
	}, types.OID)
	for _, name := range []string{"pg_function_is_visible", "pg_operator_is_visible"} {
		builtin := ofRoutine(func(r *routine) types.Value { return types.BoolValue(!strings.HasPrefix(r.Name, informationSchema)) })
		declare(name, types.Bool, orStored(builtin, func(d *Database, r *catalog.Routine) types.Value { return types.BoolValue(d.isRoutineVisible(r)) }), types.OID)
	}
	declare("pg_relation_is_publishable", types.Bool, ofRelation(func(*Database, catalog.Relation, []types.Value) types.Value { return no }), types.RegClass)
	declare("pg_my_temp_schema", types.OID, func(d *Database, _ []types.Value) (types.Value, error) {
		return num(d.schemas().ids[catalog.TempSchema]), nil
	})
	// A session is shown no temporary schema but its own.
	function.Declare("pg_is_other_temp_schema", types.Bool, function.Pure1(func(int64) bool { return false }), types.OID)
}

func declareComments() {
	comment := func(d *Database, args []types.Value) (types.Value, error) {
		in := func(class string) bool { return len(args) == 1 || args[1].Bytes == class }
		if relation := d.ByID(catalog.ID(args[0].Int)); relation != nil && in(classOf(relation)) {
			return strOrNull(relation.Describe().Comment), nil
		}
		if c := d.constraintOf(args[0].Int); c != nil && in("pg_constraint") {
			return strOrNull(c.Comment), nil
		}
		if len(args) > 1 && in("pg_policy") {
			return strOrNull(d.policyComment(args[0].Int)), nil
		}
		if c := d.domainConstraintOf(args[0].Int); c != nil && in("pg_constraint") {
			return strOrNull(c.Comment), nil
		}
		schema, _ := d.schemaOf(args[0].Int)
		return choose(in("pg_namespace"), strOrNull(schema.Comment), types.Null), nil
	}
	declare("obj_description", types.Text, comment, types.OID)
	declare("obj_description", types.Text, comment, types.OID, types.Name)
	declare("col_description", types.Text, ofRelation(func(_ *Database, relation catalog.Relation, args []types.Value) types.Value {
		if columns, number := relation.Describe().Columns, args[0].Int; number >= 1 && number <= int64(len(columns)) {
			return strOrNull(columns[number-1].Comment)
		}
		return types.Null
	}), types.OID, types.Int4)
}

func declareSizes() {
	size := ofRelation(func(d *Database, relation catalog.Relation, _ []types.Value) types.Value {
		if table, ok := relation.(*catalog.Table); ok {
			return choose(d.showsSize(table), num(d.sizeOf(table)), types.Null)
		}
		return num(0)
	})
	for _, name := range []string{"pg_relation_size", "pg_table_size", "pg_total_relation_size"} {
		declare(name, types.Int8, size, types.RegClass)
	}
	declare("pg_indexes_size", types.Int8, ofRelation(func(*Database, catalog.Relation, []types.Value) types.Value { return num(0) }), types.RegClass)
	// Scans are not counted.
	declare("pg_stat_get_numscans", types.Int8, ofNothing, types.OID)
	for _, by := range []types.Type{types.Name, types.OID} {
		declare("pg_database_size", types.Int8, databaseSize, by)
	}
	function.Declare("pg_size_pretty", types.Text, function.Pure1(func(size int64) string { return prettySize(types.NewDecimal(size, 0)) }), types.Int8)
	function.Declare("pg_size_pretty", types.Text, function.Pure1(prettySize), types.Numeric)
}

// checkDatabase takes a name or an OID.
// databaseSize takes a name or an OID.
func databaseSize(d *Database, args []types.Value) (types.Value, error) {
	for _, database := range d.Actor.Children(0) {
		if database.Name == args[0].Bytes || int64(database.ID) == args[0].Int {
			return num(d.Source.DatabaseSize(database.ID)), d.Actor.Require(access.Connect, database)
		}
	}
	if args[0].Bytes == "" {
		return types.Null, sqlerr.New(sqlerr.UndefinedObject, "database with OID %d does not exist", args[0].Int)
	}
	return types.Null, sqlerr.New(sqlerr.InvalidCatalogName, `database "%s" does not exist`, args[0].Bytes)
}

// prettySize moves to the next unit at 10,240 of this one, and rounds half away from zero.
func prettySize(size types.Decimal) string {
	const limit = 10 << 10
	whole := func(n int64) types.Decimal { return types.NewDecimal(n, 0) }
	if size.Class != types.Finite {
		return size.String() + " PB"
	} else if size.Abs().Compare(whole(limit)) < 0 {
		return size.String() + " bytes"
	}
	units, halves := []string{"kB", "MB", "GB", "TB", "PB"}, size.Quo(whole(512), 0, types.TowardZero)
	for len(units) > 1 && halves.Abs().Compare(whole(2*limit-1)) >= 0 {
		units, halves = units[1:], halves.Quo(whole(1024), 0, types.TowardZero)
	}
	return halves.Quo(whole(2), 0, types.Nearest).String() + " " + units[0]
}

func formatType(d *Database, args []types.Value) (types.Value, error) {
	id, modifier := args[0], args[1]
	name, known := d.bareTypeName(id.Int)
	t, hasValues := d.typeOf(id.Int)
	switch {
	case id.Null:
		return types.Null, nil
	case !known:
		return str(choose(id.Int == 0, "-", "???")), nil
	case modifier.Null || !hasValues || isVector(t) || t.Kind >= types.KindAny:
		return str(name), nil
	}
	return str(d.formatType(types.FromTypMod(t, int32(modifier.Int)))), nil
}

// byName lets a body that takes a relation's OID take its name.
func byName(f body) body {
	return func(d *Database, args []types.Value) (types.Value, error) {
		id, err := d.Find(types.KindRegClass, args[0].Bytes)
		if err != nil {
			return types.Null, err
		}
		args[0] = num(id)
		return f(d, args)
	}
}

func findOrNull(kind types.Kind) body {
	absent := []sqlerr.Code{
		sqlerr.UndefinedTable, sqlerr.UndefinedObject, sqlerr.UndefinedFunction, sqlerr.AmbiguousFunction, sqlerr.InvalidSchemaName, sqlerr.InvalidName,
	}
	return func(d *Database, args []types.Value) (types.Value, error) {
		id, err := d.Find(kind, args[0].Bytes)
		// A type that PostgreSQL has and Shoal lacks does not exist here either.
		if err != nil && (slices.Contains(absent, sqlerr.From(err).Code) || kind == types.KindRegType && sqlerr.Is(err, sqlerr.FeatureNotSupported)) {
			return types.Null, nil
		}
		return num(id), err
	}
}

func checkColumn(relation *catalog.Header, name string) error {
	if !slices.ContainsFunc(relation.Columns, func(c catalog.Column) bool { return c.Name == name }) {
		return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, relation.Name.Name)
	}
	return nil
}
