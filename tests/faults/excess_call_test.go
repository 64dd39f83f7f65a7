package faults_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/function/extension"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/tests/rig"
)

var (
	callRounds  = flag.Int("calls", 0, "how many times to call every function on excessive arguments (default: a few functions, once)")
	callSeed    = flag.Uint64("calls-seed", 1, "chooses those arguments")
	callsOnly   = flag.String("calls-matching", "", "leaves out the functions whose signatures do not match")
	callTimeout = flag.Duration("calls-for", 300*time.Millisecond, "how long each call may run before it is canceled")
)

// form is SQL with a %s for each argument.
type form struct {
	name, sql string
	args      []types.Type
}

func placeholders(n int) string { return strings.Join(slices.Repeat([]string{"%s"}, n), ", ") }

// spell returns a call of a function, or the use of an operator.
func spell(s *function.Signature) string {
	name := strings.TrimPrefix(s.Name, extension.Caseless)
	switch escaped := strings.ReplaceAll(name, "%", "%%"); {
	case unicode.IsLetter(rune(name[0])) && (name == "greatest" || name == "least"):
		return name + "(" + placeholders(len(s.Args)) + ")"
	case unicode.IsLetter(rune(name[0])):
		return `"` + name + `"(` + placeholders(len(s.Args)) + ")"
	case len(s.Args) == 1:
		return "(" + escaped + " %s)"
	default:
		return "(%s " + escaped + " %s)"
	}
}

// registryForms has a statement for each function that SQL can name. It lacks FROM.
func registryForms() (forms []form) {
	add := func(s *function.Signature, sql string) {
		args := slices.Clone(s.Args)
		if strings.HasPrefix(s.Name, extension.Caseless) {
			args[0], args[1] = types.Type{Kind: types.KindCIText}, types.Type{Kind: types.KindCIText}
		}
		if !s.Internal {
			forms = append(forms, form{s.ID(), sql, args})
		}
	}
	for _, f := range function.Scalars.All() {
		add(&f.Signature, "SELECT "+spell(&f.Signature))
	}
	for _, f := range function.Sets.All() {
		add(&f.Signature, "SELECT "+spell(&f.Signature))
	}
	for _, f := range function.Aggregates.All() {
		switch {
		case f.DirectArgs == function.Hypothetical:
			add(&function.Signature{Name: f.Name, Args: []types.Type{types.AnyElement}}, "SELECT "+f.Name+"(NULL) WITHIN GROUP (ORDER BY %s)")
		case f.OrderedSet && f.DirectArgs > 0:
			fraction := "0.5"
			if f.Args[0].Array {
				fraction = "array_fill(0.5::float8, ARRAY[100000])"
			}
			add(&function.Signature{Name: f.Name, Args: f.Args[1:]}, "SELECT "+f.Name+"("+fraction+") WITHIN GROUP (ORDER BY %s)")
		case f.OrderedSet:
			add(&f.Signature, "SELECT "+f.Name+"() WITHIN GROUP (ORDER BY %s)")
		case len(f.Args) == 0:
			add(&f.Signature, "SELECT "+f.Name+"(*)")
		default:
			add(&f.Signature, "SELECT "+spell(&f.Signature))
		}
	}
	return forms
}

// syntaxForms reach the casts, the internal functions, and the operators that compare and hash.
func syntaxForms() (forms []form) {
	text, jsonb, element, array := types.Text, types.JSONB, types.AnyElement, types.ArrayOf(types.AnyElement)
	for sql, args := range map[string][]types.Type{
		"%s = %s": {element, element}, "%s < %s": {element, element}, "%s = ANY (%s)": {element, array}, "%s LIKE ANY (%s)": {text, types.ArrayOf(text)},
		"%s ~ ANY (%s)": {text, types.ArrayOf(text)}, "(%s)[2:%s]": {array, types.Int4}, "ARRAY[%s, %s]": {array, array}, "ROW(%s, %s)::text": {types.Any, types.Any},
		"concat(VARIADIC %s)": {array}, "jsonb_build_array(VARIADIC %s)": {array}, `%s COLLATE "unicode" < %s`: {text, text}, "%s SIMILAR TO %s": {text, text},
		"%s IS JSON WITH UNIQUE KEYS": {text}, "JSON_QUERY(%s, %s WITH WRAPPER)": {jsonb, types.JSONPath}, "JSON_VALUE(%s, %s)": {jsonb, types.JSONPath},
		"JSON_EXISTS(%s, %s)": {jsonb, types.JSONPath}, "JSON_OBJECT(%s: %s WITH UNIQUE KEYS)": {text, types.Any}, "%s::text[]": {array}, "%s::text": {types.Any},
		"(SELECT count(*) FROM JSON_TABLE(%s, '$.**' COLUMNS (v jsonb PATH '$')))": {jsonb}, "assigned(%s, %s, %s)": {jsonb, text, types.Int4},
		"count(DISTINCT %s)": {element}, "rank() OVER (ORDER BY %s)": {element}, "%s::bit(80000000)": {types.Int4}, "%s::char(10000000)": {text},
	} {
		forms = append(forms, form{sql, "SELECT " + sql, args})
	}
	for _, kind := range types.Kinds() {
		if t := (types.Type{Kind: kind}); kind > types.KindUnknown && kind < types.KindEnum && kind != types.KindVoid && kind != types.KindRecord {
			forms = append(forms, form{"cast to " + t.String(), "SELECT %s::" + typeName(t), []types.Type{text}})
		}
	}
	return forms
}

func typeName(t types.Type) string {
	if t.Array {
		return typeName(t.Element()) + "[]"
	}
	return `"` + t.Kind.Info().Name + `"`
}

// caller fills forms in. Each large value is stored in a table when it is first wanted, so that its calls spend no time on making it.
type caller struct {
	*watched
	*rand.Rand
	tables map[string]string
}

func (c *caller) concrete(t, element types.Type) types.Type {
	switch t.Kind {
	case types.KindAny:
		return anyTypes[c.IntN(len(anyTypes))]
	case types.KindAnyRange, types.KindAnyCompatibleRange:
		return types.Type{Kind: types.KindNumRange}
	case types.KindAnyMultirange, types.KindAnyCompatibleMultirange:
		return types.Type{Kind: types.KindNumMultirange}
	case types.KindAnyElement, types.KindAnyCompatible:
		element.Array = element.Array || t.Array
		return element
	}
	return t
}

// argument returns a value of a type, and the table that it is in, if any.
func (c *caller) argument(t types.Type) (sql, table string) {
	choices := samplesOf(t)
	sql = choices[c.IntN(len(choices))]
	if t.Kind == types.KindRecord {
		return sql, ""
	}
	sql = "(" + sql + ")::" + typeName(t)
	if !strings.Contains(sql, "repeat(") && !strings.Contains(sql, "_agg(") {
		return sql, ""
	}
	if c.tables[sql] == "" {
		c.tables[sql] = fmt.Sprint("sample", len(c.tables))
		c.Run(fmt.Sprintf("SET statement_timeout = 0; CREATE TABLE %s AS SELECT %s::text AS v; ALTER TABLE %[1]s ALTER v TYPE %[3]s USING v::%[3]s", c.tables[sql], sql, typeName(t)))
		c.settle(sql)
	}
	return sql, c.tables[sql]
}

// statement also describes what it has made, for a report.
func (c *caller) statement(f form) (sql, description string) {
	element := elementTypes[c.IntN(len(elementTypes))]
	if slices.ContainsFunc(f.args, func(t types.Type) bool { return t.Kind >= types.KindAnyRange }) {
		element = types.Numeric
	}
	from := "generate_series(1, 3)"
	var args, described []any
	for i, declared := range f.args {
		value, table := c.argument(c.concrete(declared, element))
		described = append(described, value)
		if table != "" {
			value, from = fmt.Sprintf("a%d.v", i), from+fmt.Sprintf(", %s a%d", table, i)
		}
		args = append(args, value)
	}
	return fmt.Sprintf(f.sql, args...) + " FROM " + from, fmt.Sprintf(f.sql, described...)
}

// needsMore matches the functions that also take a list of columns, or a type that only a user can make.
var needsMore = regexp.MustCompile(`^(enum_|jsonb?_populate_record)`)

func TestEveryFunctionSparesTheNode(t *testing.T) {
	const fewCalls = 20
	c := &caller{startWatched(t), rand.New(rand.NewPCG(*callSeed, 0)), map[string]string{}}
	for _, e := range extension.All {
		c.Run(`CREATE EXTENSION IF NOT EXISTS "` + e.Name + `"`)
	}
	c.Run("CREATE FUNCTION assigned(j jsonb, k text, n int) RETURNS jsonb LANGUAGE plpgsql AS 'BEGIN j[k][n][n][n] := j; RETURN j; END'")
	only := regexp.MustCompile(*callsOnly)
	forms := slices.DeleteFunc(slices.Concat(registryForms(), syntaxForms()), func(f form) bool { return !only.MatchString(f.name) })
	slices.SortStableFunc(forms, func(a, b form) int { return strings.Compare(a.name, b.name) })
	if *callRounds == 0 {
		forms = slices.DeleteFunc(forms, func(f form) bool { return !slices.ContainsFunc(f.args, canBeLarge) })
		c.Shuffle(len(forms), func(i, j int) { forms[i], forms[j] = forms[j], forms[i] })
		forms = forms[:min(len(forms), fewCalls)]
	}
	outcomes := map[string]int{}
	for _, f := range forms {
		for range max(*callRounds, 1) {
			sql, description := c.statement(f)
			c.Run("SET statement_timeout = 0")
			if _, err := c.Prepare(t.Context(), "", sql, nil); err != nil && rig.Code(err)[:2] == "42" && !needsMore.MatchString(f.name) {
				t.Errorf("%s is never called: %.200s: %v", f.name, sql, err)
			}
			outcomes[c.try(c.Client, sql, *callTimeout)]++
			c.settle(description)
		}
	}
	c.Run("SET statement_timeout = 0")
	c.serveOthers()
	for _, code := range slices.Sorted(maps.Keys(outcomes)) {
		t.Logf("%d calls ended with %q", outcomes[code], code)
	}
}
