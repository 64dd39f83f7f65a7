package pgcatalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// The routines that users define. Those that are built in are in pg_proc.go.

// languageIDs are PostgreSQL's. An aggregate has no language.
var languageIDs = map[catalog.Language]int{"": internalLanguageID, catalog.SQL: 14, catalog.PLpgSQL: 13672}

func init() {
	listers["pg_catalog.pg_language"] = func(_ *Database, add func(row)) {
		for _, language := range []catalog.Language{"", catalog.SQL, catalog.PLpgSQL} {
			add(row{
				"oid": num(languageIDs[language]), "lanname": str(cmp.Or(language, "internal")), "lanowner": num(ownerID),
				"lanispl": types.BoolValue(language == catalog.PLpgSQL), "lanpltrusted": types.BoolValue(language != ""),
			})
		}
	}
	declare("pg_get_functiondef", types.Text, routineDefinition, types.OID)
	declare("pg_get_function_sqlbody", types.Text, orStored(ofNothing, func(_ *Database, r *catalog.Routine) types.Value {
		return strOrNull(standardBody(r))
	}), types.OID)
	declare("pg_get_function_arg_default", types.Text, func(d *Database, args []types.Value) (types.Value, error) {
		if r, number := d.storedRoutine(args[0].Int), int(args[1].Int); r != nil && number >= 1 && number <= len(r.Parameters) {
			return strOrNull(d.parameterDefault(r.Parameters[number-1])), nil
		}
		return types.Null, nil
	}, types.OID, types.Int4)
}

func (d *Database) storedRoutine(id int64) *catalog.Routine {
	r, _ := d.ByID(catalog.ID(id)).(*catalog.Routine)
	return r
}

func (d *Database) storedRoutines() (all []*catalog.Routine) {
	for _, schema := range d.Source.Schemas() {
		all = append(all, d.Routines(catalog.Name{Schema: schema.Name})...)
	}
	return all
}

// orStored extends to users' routines a body that describes a built-in one.
func orStored(builtin body, describe func(*Database, *catalog.Routine) types.Value) body {
	return func(d *Database, args []types.Value) (types.Value, error) {
		if r := d.storedRoutine(args[0].Int); r != nil {
			return describe(d, r), nil
		}
		return builtin(d, args)
	}
}

func listStoredRoutines(d *Database, add func(row)) {
	for _, r := range d.storedRoutines() {
		o, inputs := access.OfRoutine(d.Actor.Catalog, r), r.InputTypes()
		entry := row{
			"oid": num(r.ID), "proname": str(r.Name.Name), "pronamespace": num(d.schemas().ids[r.Name.Schema]), "proowner": num(o.Owner),
			"prolang": num(languageIDs[r.Language]), "procost": {Float: r.Cost}, "prorows": {Float: r.Rows}, "prokind": str(r.Kind[:1]),
			"prosecdef": types.BoolValue(r.SecurityDefiner), "proleakproof": types.BoolValue(r.Leakproof), "proisstrict": types.BoolValue(r.Strict),
			"proretset": types.BoolValue(r.ReturnsSet), "provolatile": str(r.Volatility[:1]), "proparallel": str(r.Parallel[:1]),
			"pronargs": num(len(inputs)), "prorettype": num(r.Result), "proargtypes": fromZero(types.OID, mapped(inputs, num[uint32])),
			"prosrc": str(choose(r.Kind == catalog.Aggregate, "aggregate_dummy", quotedBody(r))), "prosqlbody": strOrNull(standardBody(r)),
			"proconfig": listOrNull(types.Text, mapped(r.Settings, func(s catalog.Default) types.Value { return str(s.Name + "=" + s.Value) })),
			"proacl":    d.listedACL(o),
		}
		d.describeParameters(r, entry)
		add(entry)
	}
}

// describeParameters adds the columns of pg_proc that are null unless some parameter is more than a type.
func (d *Database) describeParameters(r *catalog.Routine, entry row) {
	list := func(t types.Type, of func(catalog.Parameter) types.Value) types.Value {
		return listOrNull(t, mapped(r.Parameters, of))
	}
	var defaults []string
	for _, p := range r.Parameters {
		if p.Mode != catalog.In {
			entry["proallargtypes"] = list(types.OID, func(p catalog.Parameter) types.Value { return num(p.Type) })
			entry["proargmodes"] = list(types.Byte, func(p catalog.Parameter) types.Value { return str(p.Mode) })
		}
		if p.Name != "" {
			entry["proargnames"] = list(types.Text, func(p catalog.Parameter) types.Value { return str(p.Name) })
		}
		if t, _ := d.typeOf(int64(p.Type)); p.Mode == catalog.Variadic {
			entry["provariadic"] = typeID(t.Element())
		}
		if p.Default != "" {
			defaults = append(defaults, d.parameterDefault(p))
		}
	}
	entry["pronargdefaults"], entry["proargdefaults"] = num(len(defaults)), strOrNull(strings.Join(defaults, ", "))
}

func listStoredAggregates(d *Database, add func(row)) {
	id := func(ref catalog.FunctionRef) types.Value {
		if builtin := routines().byName[ref.Builtin]; len(builtin) > 0 {
			return num(builtin[0].id)
		}
		return num(ref.Routine)
	}
	for _, r := range d.storedRoutines() {
		if steps := r.Steps; steps != nil {
			entry := row{
				"aggfnoid": num(r.ID), "aggkind": str("n"), "aggtransfn": id(steps.Transition), "aggfinalfn": id(steps.Final), "aggcombinefn": id(steps.Combine),
				"aggfinalextra": types.BoolValue(steps.FinalExtra), "aggfinalmodify": str("r"), "aggmfinalmodify": str("r"), "aggtranstype": num(steps.State),
			}
			if steps.Initial != nil {
				entry["agginitval"] = str(*steps.Initial)
			}
			add(entry)
		}
	}
}

func quotedBody(r *catalog.Routine) string { return choose(r.Form == catalog.QuotedBody, r.Body, "") }

func standardBody(r *catalog.Routine) string {
	switch r.Form {
	case catalog.ReturnBody:
		return "RETURN " + strings.TrimPrefix(r.Body, "SELECT ")
	case catalog.AtomicBody:
		return "BEGIN ATOMIC\n" + r.Body + "END"
	}
	return ""
}

func (d *Database) signatureType(oid uint32) string {
	name, _ := d.bareTypeName(int64(oid)) // the routine depends on it
	return name
}

func (d *Database) parameterDefault(p catalog.Parameter) string {
	if p.Default == "" {
		return ""
	}
	spelled := d.SpellExpression(&catalog.Header{}, p.Default, nil)
	if t, known := d.typeOf(int64(p.Type)); known && t.Kind < types.KindAny && (stringLiteral.MatchString(spelled) || spelled == "NULL") {
		return spelled + "::" + d.signatureType(p.Type)
	}
	return spelled
}

var modeWords = map[catalog.Mode]string{catalog.Out: "OUT ", catalog.InOut: "INOUT ", catalog.Variadic: "VARIADIC "}

// parameterList writes the columns of RETURNS TABLE, or else the other parameters.
func (d *Database) parameterList(r *catalog.Routine, columns, defaults bool) string {
	var list []string
	for _, p := range r.Parameters {
		if (p.Mode == catalog.TableColumn) != columns {
			continue
		}
		written := cmp.Or(modeWords[p.Mode], choose(r.Kind == catalog.Procedure, "IN ", ""))
		if p.Name != "" {
			written += text.QuoteIdentifier(p.Name) + " "
		}
		written += d.signatureType(p.Type)
		if defaults && p.Default != "" {
			written += " DEFAULT " + d.parameterDefault(p)
		}
		list = append(list, written)
	}
	return strings.Join(list, ", ")
}

// resultOf is empty for a procedure.
func (d *Database) resultOf(r *catalog.Routine) string {
	if columns := d.parameterList(r, true, false); columns != "" {
		return "TABLE(" + columns + ")"
	}
	return choose(r.Kind == catalog.Procedure, "", choose(r.ReturnsSet, "SETOF ", "")+d.signatureType(r.Result))
}

func routineDefinition(d *Database, args []types.Value) (types.Value, error) {
	r := d.storedRoutine(args[0].Int)
	if builtin := routineOf(args[0].Int); builtin != nil {
		return types.Null, sqlerr.Unsupported("the definition of the built-in function %s", builtin.Name)
	} else if r == nil {
		return types.Null, nil
	} else if r.Kind == catalog.Aggregate {
		return types.Null, sqlerr.New(sqlerr.WrongObjectType, `"%s" is an aggregate function`, r.Name.Name)
	}
	lines := []string{fmt.Sprintf("CREATE OR REPLACE %s %s.%s(%s)",
		strings.ToUpper(string(r.Kind)), text.QuoteIdentifier(r.Name.Schema), text.QuoteIdentifier(r.Name.Name), d.parameterList(r, false, true))}
	lines = append(lines, choose(r.Kind == catalog.Procedure, "", " RETURNS "+d.resultOf(r)), " LANGUAGE "+string(r.Language), attributesOf(r))
	for _, s := range r.Settings {
		values := []string{s.Value}
		if s.Name == "search_path" {
			values = settings.Schemas(s.Value, "$user")
		}
		written := cmp.Or(strings.Join(mapped(values, text.QuoteLiteral), ", "), "''")
		lines = append(lines, " SET "+text.QuoteIdentifier(s.Name)+" TO "+written)
	}
	quote := "$" + string(r.Kind)
	for strings.Contains(r.Body, quote) {
		quote += "x"
	}
	lines = append(lines, cmp.Or(standardBody(r), "AS "+quote+"$"+r.Body+quote+"$"))
	return str(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n") + "\n"), nil
}

// attributesOf writes those that are not the defaults, each after a space.
func attributesOf(r *catalog.Routine) string {
	return choose(r.Volatility == catalog.Volatile, "", " "+strings.ToUpper(string(r.Volatility))) +
		choose(r.Parallel == "unsafe", "", " PARALLEL "+strings.ToUpper(r.Parallel)) +
		choose(r.Strict, " STRICT", "") + choose(r.SecurityDefiner, " SECURITY DEFINER", "") + choose(r.Leakproof, " LEAKPROOF", "") +
		choose(r.Cost == 100, "", fmt.Sprintf(" COST %.6g", r.Cost)) + choose(r.Rows == 0 || r.Rows == 1000, "", fmt.Sprintf(" ROWS %.6g", r.Rows))
}

// visibleRoutines returns those that a name without a schema may mean.
func (d *Database) visibleRoutines(name string) (visible []*catalog.Routine) {
	for _, schema := range d.SearchPath() {
		for _, r := range d.Routines(catalog.Name{Schema: schema, Name: name}) {
			hides := func(earlier *catalog.Routine) bool { return slices.Equal(earlier.InputTypes(), r.InputTypes()) }
			if schema != catalog.TempSchema && !slices.ContainsFunc(visible, hides) {
				visible = append(visible, r)
			}
		}
	}
	return visible
}

func (d *Database) isRoutineVisible(r *catalog.Routine) bool {
	return slices.Contains(d.visibleRoutines(r.Name.Name), r)
}

// routineName is the text of a regproc or a regprocedure.
func (d *Database) routineName(r *catalog.Routine, kind types.Kind) string {
	name, bare := text.QuoteIdentifier(r.Name.Name), d.isRoutineVisible(r)
	if kind == types.KindRegProcedure {
		name += "(" + strings.Join(mapped(r.InputTypes(), d.signatureType), ",") + ")"
	} else {
		bare = bare && len(d.visibleRoutines(r.Name.Name))+len(routines().byName[r.Name.Name]) == 1
	}
	return choose(bare, "", text.QuoteIdentifier(r.Name.Schema)+".") + name
}

// findStoredRoutines returns the OIDs of those that have a name, and if typed is set, some input types.
func (d *Database) findStoredRoutines(written string, typed bool, inputs []uint32) (ids []uint32) {
	path, err := splitName(written)
	if err != nil {
		return nil
	}
	found := d.visibleRoutines(path[0])
	if len(path) > 1 {
		found = d.Routines(catalog.Name{Schema: path[len(path)-2], Name: path[len(path)-1]})
	}
	for _, r := range found {
		if !typed || slices.Equal(r.InputTypes(), inputs) {
			ids = append(ids, uint32(r.ID))
		}
	}
	return ids
}
