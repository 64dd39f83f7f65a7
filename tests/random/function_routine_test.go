package random_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/value/types"
)

// routine is a function, an operator or a piece of syntax. Its arguments and result are the names of domains,
// where T is one type throughout a call, and "any" is another each time.
type routine struct {
	name string
	// syntax has a ? for each argument. If it is empty, they go in parentheses after the name.
	syntax   string
	args     []string
	variadic bool
	result   string
}

func matching(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(` + pattern + `)$`) }

// incomparable names what has no one right answer, beyond the functions that are volatile or need the coordinator:
// those that read the clock, describe the server, are Shoal's own, or may give any row.
var incomparable = matching(`now|(statement|transaction)_timestamp|version|unicode_(version|assigned)|pg_get_keywords|pg_timezone_(names|abbrevs)|approx_count_distinct|any_value`)

// approximate names the functions whose last digit may differ. Nothing is computed from their results.
var approximate = matching(`cbrt|\|\|/|erfc?|a?(sin|cos|tan|cot)[dh]?|atan2d?`)

// syntaxes are what the grammar or the binder provides, and the registry does not list: the result, the SQL, the arguments.
var syntaxes = [][3]string{
	{"bool", "(? = ?)", "T T"}, {"bool", "(? <> ?)", "T T"}, {"bool", "(? < ?)", "T T"}, {"bool", "(? >= ?)", "T T"},
	{"bool", "(? <= ?)", "date timestamp"}, {"bool", "(? > ?)", "timestamptz date"}, {"bool", "(? = ?)", "timestamp timestamptz"},
	{"bool", "(? IS DISTINCT FROM ?)", "T T"}, {"bool", "(? IS NULL)", "T"}, {"bool", "(? IS NOT TRUE)", "bool"}, {"bool", "(NOT ?)", "bool"},
	{"bool", "(? BETWEEN ? AND ?)", "T T T"}, {"bool", "(? IN (?, ?, ?))", "T T T T"}, {"bool", "(? NOT IN (?, ?))", "T T T"},
	{"bool", "(? = ANY (?))", "T T[]"}, {"bool", "(? <> ALL (?))", "T T[]"}, {"bool", "(? < ANY (?))", "T T[]"}, {"bool", "(? LIKE ANY (?))", "text like[]"},
	{"T", "coalesce(?, ?)", "T T"}, {"T", "nullif(?, ?)", "T T"}, {"T", "CASE WHEN ? THEN ? ELSE ? END", "bool T T"},
	{"T[]", "ARRAY[?, ?]", "T T"}, {"T[]", "ARRAY[?, ?]", "T[] T[]"}, {"T", "(?)[?]", "T[] int4"}, {"T", "(?)[?][?]", "T[] int4 int4"},
	{"T[]", "(?)[?:?]", "T[] int4 int4"}, {"T[]", "(?)[:?][?:]", "T[] int4 int4"}, {"jsonb", "(?)[?]", "jsonb key"}, {"jsonb", "(?)[?][?]", "jsonb key int4"},
	{"text", `(? COLLATE "C")`, "text"}, {"bool", `((? || '') COLLATE "unicode" < ?)`, "word word"}, {"bool", `((? || '') COLLATE "sv-x-icu" >= ALL (?))`, "word word[]"},
	{"text", "(?)::point::text", "shape"}, {"text", "(?)::box::text", "shape"}, {"text", "(?)::lseg::text", "shape"}, {"text", "(?)::line::text", "shape"},
	{"text", "(?)::path::text", "shape"}, {"text", "(?)::polygon::text", "shape"}, {"text", "(?)::circle::text", "shape"},
	{"text", "(?)::tsquery::text", "search"}, {"text", "(?)::xml::text", "markup"},
	{"text", "(? || ?)", "text any"}, {"text", "(? || ?)", "any text"}, {"text", "pg_typeof(?)::text", "any"},
	{"bool", "(? NOT LIKE ? ESCAPE ?)", "text like escape"}, {"bool", "(? ILIKE ?)", "text like"}, {"bool", "(? !~* ?)", "text pattern"},
	{"bool", "(? SIMILAR TO ?)", "text similar"}, {"text", "substring(? SIMILAR ? ESCAPE ?)", "text similar escape"},
	{"text", "substring(? FROM ? FOR ?)", "text int4 int4"}, {"text", "substring(? FOR ?)", "text int4"}, {"text", "trim(LEADING ? FROM ?)", "text text"},
	{"int4", "position(? IN ?)", "text text"}, {"text", "overlay(? PLACING ? FROM ?)", "text text int4"}, {"bool", "(? IS NFD NORMALIZED)", "text"},
	{"timestamp", "(? AT TIME ZONE ?)", "timestamptz zone"}, {"timestamptz", "(? AT LOCAL)", "timestamp"}, {"numeric", "extract(epoch FROM ?)", "interval"},
	{"bool", "((?, ?) OVERLAPS (?, ?))", "date date date interval"}, {"text", "concat_ws(?, VARIADIC ?)", "text T[]"},
	{"jsonb", "jsonb_build_array(VARIADIC ?)", "T[]"}, {"json", "json_extract_path(?, VARIADIC ?)", "json key[]"},
	{"interval", "make_interval(days => ?, secs => ?)", "int4 float8"},
}

// windowFunctions are the binder's.
var windowFunctions = []routine{
	{name: "row_number"}, {name: "rank"}, {name: "dense_rank"}, {name: "percent_rank"}, {name: "cume_dist"},
	{name: "ntile", args: []string{"int4"}}, {name: "first_value", args: []string{"T"}}, {name: "last_value", args: []string{"T"}},
	{name: "nth_value", args: []string{"T", "int4"}}, {name: "lag", args: []string{"T"}}, {name: "lead", args: []string{"T", "int4"}},
	{name: "lag", args: []string{"T", "int4", "T"}}, {name: "lead", args: []string{"T", "int4", "T"}},
}

// modifiedTypes are the targets of casts that round, pad or cut.
var modifiedTypes = map[string][]string{
	"numeric": {"numeric(5,2)", "numeric(20)", "numeric(38,10)", "numeric(3,-2)", "numeric(2,4)"}, `"bit"`: {"bit", "bit(3)", "bit(40)"}, "varbit": {"varbit(3)"},
	"varchar": {"varchar(3)"}, "bpchar": {"char(4)", "char"},
	"time": {"time(0)", "time(3)"}, "timetz": {"timetz(1)"}, "timestamp": {"timestamp(0)", "timestamp(3)"}, "timestamptz": {"timestamptz(2)"},
	"interval": {"interval(0)", "interval year", "interval day to minute", "interval second(2)", "interval hour", "interval year to month"},
}

// domainName returns the domain of a declared type, and whether there are values for it.
func domainName(t types.Type) (string, bool) {
	name := t.Kind.Info().Name
	switch t.Kind {
	case types.KindAnyElement, types.KindAnyCompatible:
		name = "T"
	case types.KindByte:
		name = `"char"`
	case types.KindBit:
		name = `"bit"`
	}
	known := slices.Contains(typeNames, name) || t.Kind >= types.KindAny || t.Kind == types.KindRecord
	if t.Array {
		name += "[]"
	}
	return name, known
}

// routineOf describes a function of the registry, unless it cannot be compared.
func routineOf(s *function.Signature) (r routine, ok bool) {
	r = routine{name: s.Name, variadic: s.Variadic}
	r.result, _ = domainName(s.Result)
	words := vocabularyOf(s)
	for _, arg := range s.Args {
		name, known := domainName(arg)
		if !known {
			return r, false
		}
		if i := slices.IndexFunc(words, func(word string) bool { return domainNamed(word).sqlType == name }); i >= 0 {
			name = words[i]
			words = slices.Delete(words, i, i+1)
		}
		r.args = append(r.args, name)
	}
	switch operator := verbatim(s.Name).template; {
	case unicode.IsLetter(rune(s.Name[0])):
	case len(s.Args) == 1:
		r.syntax = "(" + operator + " ?)"
	default:
		r.syntax = "(? " + operator + " ?)"
	}
	r.overRanges()
	sinceToday := s.Name == "age" && len(s.Args) == 1
	return r, !s.Internal && s.Extension == "" && !incomparable.MatchString(s.Name) && !sinceToday
}

// overRanges gives a routine of any range a particular one. Which it is depends on the name, so that both are tried.
func (r *routine) overRanges() {
	names := append(slices.Clone(r.args), r.result)
	if !slices.Contains(names, "anyrange") && !slices.Contains(names, "anymultirange") {
		return
	}
	actual := map[string]string{"anyrange": "int4range", "anymultirange": "int4multirange", "T": "int4"}
	if (len(r.name)+len(r.args[0]))%2 == 0 {
		actual = map[string]string{"anyrange": "numrange", "anymultirange": "nummultirange", "T": "hundredths"}
	}
	for i, name := range r.args {
		r.args[i] = cmp.Or(actual[name], name)
	}
	r.result = strings.Replace(cmp.Or(actual[r.result], r.result), "hundredths", "numeric", 1)
}

func vocabularyOf(s *function.Signature) []string {
	switch {
	case s.Name == "to_char" && s.Args[0].IsInteger():
		return []string{"numberFormat"}
	case s.Name == "to_char" && s.Args[0].Category() == types.CategoryNumeric:
		return []string{"shifting"}
	case s.Name == "to_char":
		return []string{"span", "template"}
	}
	for _, meaning := range meanings {
		if matching(meaning[0]).MatchString(s.Name) {
			return strings.Fields(meaning[1])
		}
	}
	return nil
}

// scalarRoutines returns the functions, operators, casts and syntax that give one value.
func scalarRoutines() (all []routine) {
	for _, f := range function.Scalars.All() {
		if r, ok := routineOf(&f.Signature); ok && f.Volatility != function.Volatile && !f.OnCoordinator {
			all = append(all, r)
		}
	}
	for _, s := range syntaxes {
		all = append(all, routine{result: s[0], syntax: s[1], args: strings.Fields(s[2])})
	}
	cast.Each(func(from, to types.Type, _ cast.Context) {
		source, knownSource := domainName(from)
		if target, known := domainName(to); known && knownSource && !isMiscast(from, to) {
			for _, spelled := range append([]string{target}, modifiedTypes[target]...) {
				all = append(all, routine{result: target, syntax: "CAST(? AS " + spelled + ")", args: []string{source}})
			}
			all = append(all, routine{result: target + "[]", syntax: "CAST(? AS " + target + "[])", args: []string{source + "[]"}})
		}
	})
	for _, name := range typeNames {
		all = append(all, routine{result: "text", syntax: "CAST(? AS text)", args: []string{name}},
			routine{result: name, syntax: "CAST(? AS " + name + ")", args: []string{"any"}})
	}
	return all
}

// isMiscast reports whether PostgreSQL's cast gives invalid text: it copies a "char" as it is, even a zero byte.
func isMiscast(from, to types.Type) bool {
	return from.Kind == types.KindByte && to.Kind == types.KindChar
}

func setRoutines() (all []routine) {
	for _, f := range function.Sets.All() {
		if r, ok := routineOf(&f.Signature); ok && f.Volatility != function.Volatile && !f.OnCoordinator {
			all = append(all, r)
		}
	}
	return all
}
