package pgcatalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_proc"] = listFunctions
	listers["pg_catalog.pg_operator"] = listOperators
	listers["pg_catalog.pg_aggregate"] = listAggregates
}

// firstRoutineID leaves room below PostgreSQL's first user OID, which is how
// pg_dump tells what is built in. A routine's OID holds for one release.
const firstRoutineID = 5100

// routine is a function of any kind, or an operator.
type routine struct {
	function.Signature
	id           uint32
	volatility   function.Volatility
	calledOnNull bool
	leakproof    bool
	aggregate    *function.Aggregate
	set          *function.Set
	isWindow     bool
}

func (r *routine) isOperator() bool { return !unicode.IsLetter(rune(r.Name[0])) && r.Name[0] != '_' }

// name returns the routine's name without its schema, and the schema's OID.
func (r *routine) name() (string, int) {
	name, qualified := strings.CutPrefix(r.Name, informationSchema+".")
	return name, choose(qualified, informationSchemaID, catalogSchemaID)
}

type routineSet struct {
	all    []*routine
	byName map[string][]*routine
}

var routines = sync.OnceValue(func() (set routineSet) {
	for _, f := range function.Scalars.All() {
		set.all = append(set.all, &routine{Signature: f.Signature, volatility: f.Volatility, calledOnNull: f.CalledOnNull, leakproof: f.Failure == function.Leakproof})
	}
	for _, f := range function.Aggregates.All() {
		set.all = append(set.all, &routine{Signature: f.Signature, calledOnNull: true, aggregate: f})
	}
	for _, f := range function.Sets.All() {
		set.all = append(set.all, &routine{Signature: f.Signature, volatility: f.Volatility, calledOnNull: f.CalledOnNull, set: f})
	}
	set.all = append(slices.DeleteFunc(set.all, func(r *routine) bool { return r.Internal || r.Extension != "" }), ioRoutines()...)
	set.all = append(set.all, windowRoutines()...)
	slices.SortStableFunc(set.all, func(a, b *routine) int { return cmp.Compare(a.Name, b.Name) })
	set.byName = map[string][]*routine{}
	for i, r := range set.all {
		r.id, set.byName[r.Name] = uint32(firstRoutineID+i), append(set.byName[r.Name], r)
	}
	return set
})

// windowRoutines are the functions that only the Window operator computes.
func windowRoutines() (all []*routine) {
	add := func(name plan.WindowFunc, result types.Type, args ...types.Type) {
		all = append(all, &routine{Signature: function.Signature{Name: string(name), Args: args, Result: result}, isWindow: true})
	}
	for _, name := range []plan.WindowFunc{plan.RowNumber, plan.Rank, plan.DenseRank} {
		add(name, types.Int8)
	}
	add(plan.PercentRank, types.Float8)
	add(plan.CumeDist, types.Float8)
	add(plan.Ntile, types.Int4, types.Int4)
	for _, name := range []plan.WindowFunc{plan.Lag, plan.Lead, plan.FirstValue, plan.LastValue} {
		add(name, types.AnyElement, types.AnyElement)
	}
	for _, name := range []plan.WindowFunc{plan.Lag, plan.Lead, plan.NthValue} {
		add(name, types.AnyElement, types.AnyElement, types.Int4)
	}
	for _, name := range []plan.WindowFunc{plan.Lag, plan.Lead} {
		add(name, types.AnyCompatible, types.AnyCompatible, types.Int4, types.AnyCompatible)
	}
	return all
}

// ioRoutines stand for package codec's parsers and printers, which SQL cannot call.
func ioRoutines() (all []*routine) {
	seen := map[string]bool{}
	for _, t := range append(slices.Clone(allTypes()), types.Type{Kind: types.KindEnum}) {
		stem := ioStem(t)
		if seen[stem] {
			continue
		}
		seen[stem] = true
		if stem == "array_" {
			t = types.ArrayOf(types.AnyElement)
		} else if t.Category() == types.CategoryRange {
			t = choose(t.IsRange(), types.AnyRange, types.AnyMultirange)
		}
		for suffix, ends := range map[string][2]types.Type{"in": {types.Text, t}, "out": {t, types.Text}, "recv": {types.Bytea, t}, "send": {t, types.Bytea}} {
			all = append(all, &routine{Signature: function.Signature{Name: stem + suffix, Args: ends[:1], Result: ends[1]}})
		}
	}
	for _, name := range []string{"domain_in", "domain_recv"} {
		all = append(all, &routine{Signature: function.Signature{Name: name, Args: []types.Type{types.Text}, Result: types.Any}})
	}
	return all
}

// routineOf returns nil if no routine has the OID.
func routineOf(id int64) *routine {
	if all, at := routines().all, id-firstRoutineID; at >= 0 && at < int64(len(all)) {
		return all[at]
	}
	return nil
}

func typeID(t types.Type) types.Value { return num(t.OID()) }

func (r *routine) resultType() types.Type {
	return choose(r.set != nil && len(r.set.Columns) > 0, types.Record, r.Result)
}

func listFunctions(d *Database, add func(row)) {
	listStoredRoutines(d, add)
	for _, r := range routines().all {
		if r.isOperator() {
			continue
		}
		name, schema := r.name()
		entry := row{
			"oid": num(r.id), "proname": str(name), "pronamespace": num(schema), "proowner": num(ownerID), "prosrc": str(name),
			"prolang": num(internalLanguageID), "procost": {Float: 1}, "prokind": str(choose(r.aggregate != nil, "a", choose(r.isWindow, "w", "f"))),
			"proisstrict": types.BoolValue(!r.calledOnNull), "proretset": types.BoolValue(r.set != nil), "proparallel": str("s"), "proleakproof": types.BoolValue(r.leakproof),
			"provolatile": str("isv"[r.volatility : r.volatility+1]), "prorettype": typeID(r.resultType()),
			"pronargs": num(len(r.Args)), "proargtypes": fromZero(types.OID, mapped(r.Args, typeID)),
		}
		if r.Variadic {
			entry["provariadic"] = typeID(r.Args[len(r.Args)-1])
		}
		add(entry)
	}
}

func listOperators(_ *Database, add func(row)) {
	for _, r := range routines().all {
		if r.isOperator() {
			infix := len(r.Args) == 2
			add(row{
				"oid": num(r.id), "oprname": str(r.Name), "oprnamespace": num(catalogSchemaID), "oprowner": num(ownerID),
				"oprkind": str(choose(infix, "b", "l")), "oprleft": choose(infix, typeID(r.Args[0]), num(0)),
				"oprright": typeID(r.Args[len(r.Args)-1]), "oprresult": typeID(r.Result), "oprcode": num(r.id),
			})
		}
	}
}

func listAggregates(d *Database, add func(row)) {
	listStoredAggregates(d, add)
	for _, r := range routines().all {
		if f := r.aggregate; f != nil {
			add(row{
				"aggfnoid": num(r.id), "aggnumdirectargs": num(max(f.DirectArgs, 0)), "aggfinalmodify": str("r"), "aggmfinalmodify": str("r"),
				"aggkind": str(choose(f.DirectArgs == function.Hypothetical, "h", choose(f.OrderedSet, "o", "n"))),
			})
		}
	}
}

// arguments returns them as a function's definition would list them.
func (r *routine) arguments(separator string) string {
	names := mapped(r.Args, formatBareType)
	if r.Variadic {
		names[len(names)-1] = "VARIADIC " + names[len(names)-1]
	}
	return strings.Join(names, separator)
}
