package random_test

import (
	"regexp"
	"slices"
	"strings"
)

// idioms lists, by what they give, expressions as people write them. A word in angle brackets is an
// expression of that class. The classes of jsonb say what the value holds, so that no function fails on it.
var idioms = map[string][]string{
	"int": {
		"cardinality(<int[]>)", "array_length(<text[]>, 1)", "(<int[]>)[<int>]", "array_position(<text[]>, <text>)", "array_lower(<int[]>, 1)",
		"jsonb_array_length(<list>)", "(<object> ->> 'id')::int", "(<object> -> 'id' #>> '{}')::int", "length(<text>)", "(<text>).length", "<int> + 1",
		"num_nulls(<any>, <row>)", "(SELECT max(e) FROM unnest(<int[]>) e)", "(SELECT count(*)::int FROM jsonb_object_keys(<object>))",
		"(SELECT sum((e ->> 'id')::int)::int FROM jsonb_array_elements(<objects>) e)", "cardinality(ARRAY[<row>])",
		"(ARRAY[[1, <int>], [<int>, 4]])[<int>][2]", "array_upper(ARRAY[ARRAY[<int>], ARRAY[2]], <int>)",
		"(SELECT i::int FROM unnest(<text[]>) WITH ORDINALITY u (e, i) WHERE e = <text> ORDER BY i LIMIT 1)",
		"(SELECT e.id FROM jsonb_to_record(<object>) e (id int))", "(jsonb_populate_record(NULL::pet, <object>)).id",
	},
	"text": {
		"(<any>)::text", "(<row>)::text", "CAST(<row> AS varchar)::text", "concat(<row>, <any>)", "format('%s %L', <row>, <any>)", "(<text> || <row>)",
		"(<text[]>)[<int>]", "array_to_string(<int[]>, ',', '-')", "(<object> ->> 'name')", "(<list> ->> <int>)", "jsonb_typeof(<jsonb>)",
		"(<text>).upper", "(<objects> #>> '{0,name}')", "((<object>)['name'] #>> '{}')", "(row_to_json(<row>) ->> 'name')", "md5((<row>)::text)",
		"(SELECT string_agg(e, ',' ORDER BY e) FROM jsonb_array_elements_text(<list>) e)",
		"(SELECT string_agg(key || '=' || value, ',' ORDER BY key) FROM jsonb_each_text(<object>))",
		"(SELECT min(e::text) FROM json_each(to_json(<row>)) e)", "(SELECT e FROM unnest(<text[]>) e ORDER BY e DESC NULLS LAST LIMIT 1)",
	},
	"numeric": {"(<int>)::numeric(5, 2)", "(SELECT max(e.price) FROM jsonb_populate_recordset(NULL::pet, <objects>) e)"},
	"boolean": {
		"(<row> IS NULL)", "(<row> IS NOT NULL)", "(<any> IS NULL)", "(<any> IS DISTINCT FROM NULL)", "(<int> < <int>)", "(<text> = <text>)",
		"(<int> = ANY (<int[]>::int[]))", "(<text> <> ALL (<text[]>::text[]))", "(<int> > ALL (<int[]>::int[]))", "(<text> LIKE ANY (<text[]>::text[]))",
		"(<int[]> @> <int[]>)", "(<text[]> && <text[]>)", "(<int[]> < <int[]>)", "(<object> @> <object>)", "(<object> ? <text>)", "(<list> ?| <text[]>)",
		"(NOT <boolean>)", "(<boolean> OR <boolean>)", "(<boolean> AND <boolean>)", "((<int>, <text>) < (<int>, <text>))",
		"((<int>, <text>) IN ((1, 'a'), (<int>, <text>)))", "((<int>, <text>) NOT IN (SELECT id, name FROM person))",
		"(<int> IN (SELECT unnest(<int[]>)))", "(<text> IN (SELECT jsonb_array_elements_text(<list>)))", "(<text> = ANY (SELECT jsonb_object_keys(<object>)))",
		"EXISTS (SELECT FROM jsonb_array_elements(<objects>) e WHERE e ->> 'name' = <text>)", "(SELECT bool_and(e > <int>) FROM unnest(<int[]>) e)",
	},
	"int[]": {
		"ARRAY[<int>, <int>]", "(<int[]>)[<int>:<int>]", "(<int[]>)[2:]", "(<int[]>)[:<int>]", "(<int[]> || <int>)", "array_cat(<int[]>, <int[]>)",
		"array_remove(<int[]>, <int>)", "array_positions(<text[]>, <text>)", "ARRAY(SELECT DISTINCT unnest(<int[]>) ORDER BY 1)",
		"ARRAY(SELECT unnest(<int[]>) EXCEPT SELECT unnest(<int[]>) ORDER BY 1)", "ARRAY(SELECT generate_subscripts(<text[]>, 1))",
		"ARRAY(SELECT unnest((ARRAY[[1, <int>], [<int>, 4]])[:<int>][2:]))", "ARRAY(SELECT generate_subscripts(<int[]>, 1, true))",
		"ARRAY(SELECT e + 1 FROM unnest(<int[]>) e)", "(SELECT array_agg(e ORDER BY i DESC) FROM unnest(<int[]>) WITH ORDINALITY u (e, i))",
		"(SELECT array_agg(a[i] ORDER BY i) FROM (SELECT <int[]>) s (a), generate_subscripts(a, 1) i)",
	},
	"text[]": {
		"ARRAY[<text>, <text>]", "(<int[]>)::text[]", "string_to_array(<text>, ' ')", "array_append(<text[]>, <text>)", "(<text[]>)[1:2]",
		"ARRAY(SELECT jsonb_array_elements_text(<list>))", "ARRAY(SELECT jsonb_object_keys(<object>))", "ARRAY[<row>]::text[]",
		"(SELECT array_agg(e) FROM json_array_elements_text((<list>)::json) e)", "(SELECT array_agg(DISTINCT e ORDER BY e) FROM unnest(<text[]>) e)",
		"(SELECT e.tags FROM jsonb_to_record(<object>) AS e (tags text[]))",
	},
	"object": {
		"jsonb_build_object('id', <int>, 'name', <text>, 'other', <any>)", "(<object> || <object>)", "(<object> - <text>)", "jsonb_strip_nulls(<object>)",
		"(<objects> -> <int>)", "jsonb_set(<object>, '{other}', <jsonb>)", "(SELECT jsonb_object_agg(key, value) FROM jsonb_each(<object>) WHERE key <> <text>)",
		"(SELECT to_jsonb(p) - 'price' FROM pet p WHERE p.id = <int> ORDER BY p LIMIT 1)", "to_jsonb(jsonb_populate_record(NULL::pet, <object>))",
	},
	"objects": {
		"jsonb_build_array(coalesce(<object>, '{}'))", "(<objects> || <objects>)",
		"(SELECT jsonb_agg(e ORDER BY e ->> 'name', e) FROM jsonb_array_elements(<objects>) e)",
		"(SELECT jsonb_agg(e - 'id') FROM jsonb_array_elements(<objects>) e WHERE e ? 'name')",
		"(SELECT jsonb_agg(e) FROM jsonb_to_recordset(<objects>) e (id int, name text))", "(SELECT jsonb_agg(p ORDER BY p) FROM pet p WHERE p.id = <int>)",
	},
	"list": {
		"to_jsonb(<int[]>)", "to_jsonb(<text[]>)", "jsonb_build_array(<any>, <row>)", "<objects>", "to_jsonb(ARRAY[<row>])",
		"(SELECT jsonb_agg(DISTINCT e) FROM jsonb_array_elements(<list>) e)", "(SELECT jsonb_agg(e) FROM jsonb_each(<object>) e)",
		"jsonb_path_query_array(<objects>, '$[*].id')",
	},
	"jsonb": {"<object>", "<list>", "to_jsonb(<any>)", "to_jsonb(<row>)", "(<list> -> <int>)", "(<json>)::jsonb"},
	"json": {
		"row_to_json(<row>)", "row_to_json(<row>, true)", "to_json(<any>)", "json_build_object('r', <row>)", "array_to_json(ARRAY[<row>])",
		"(SELECT json_agg(s) FROM (SELECT <any> AS one, <any> AS two) s)", "(SELECT row_to_json(_) FROM (SELECT <int>, <row>) _ (x))",
		"(SELECT json_object_agg(e.key, e) FROM json_each_text((<object>)::json) e)",
	},
}

var classLiterals = map[string][]string{
	"int":     {"0", "1", "2", "3"},
	"text":    {"'a'::text", "'name'::text", "'b c'::text", "''::text"},
	"numeric": {"1.50"},
	"boolean": {"true", "false"},
	"int[]":   {"ARRAY[2, 1]", "'{}'::int[]", "'{1,NULL,1}'::int[]", "'[0:1]={3,2}'::int[]"},
	"text[]":  {"ARRAY['a', 'b c']", "'{NULL,a}'::text[]"},
	"object":  {`'{}'::jsonb`, `'{"id":2,"name":"a","tags":["a"]}'::jsonb`},
	"objects": {`'[]'::jsonb`, `'[{"id":1,"price":2.555},{"name":"a"}]'::jsonb`},
	"list":    {`'["a",1,null,[2]]'::jsonb`},
	"jsonb":   {`'null'::jsonb`, `'"a"'::jsonb`},
	"json":    {`'{"b": 1, "a": 2}'::json`},
}

var plainClasses = []string{"int", "int", "text", "text", "numeric", "boolean", "int[]", "text[]", "object", "objects", "list", "jsonb", "json"}

// setIdiom is a call that can stand in FROM. Its columns are "name class, ...", and one that has no name of its own has none here.
type setIdiom struct {
	call, columns string
	// defined marks one that needs a column definition list, and rowType one that gives a table's rows.
	defined bool
	rowType string
}

var setIdioms = []setIdiom{
	{call: "unnest(<int[]>)", columns: " int"}, {call: "unnest(<text[]>)", columns: " text"},
	{call: "generate_series(1, least(<int>, 3))", columns: " int"}, {call: "generate_subscripts(<int[]>, 1)", columns: " int"},
	{call: "jsonb_object_keys(<object>)", columns: " text"}, {call: "string_to_table(left(<text>, 4), ' ')", columns: " text"},
	{call: "regexp_matches(left(<text>, 2), '(.)', 'g')", columns: " text[]"}, {call: "jsonb_path_query(<objects>, '$[*]')", columns: " object"},
	{call: "jsonb_array_elements(<objects>)", columns: "value object"}, {call: "jsonb_array_elements(<list>)", columns: "value jsonb"},
	{call: "jsonb_array_elements_text(<list>)", columns: "value text"}, {call: "json_array_elements((<list>)::json)", columns: "value json"},
	{call: "jsonb_each(<object>)", columns: "key text, value jsonb"}, {call: "jsonb_each_text(<object>)", columns: "key text, value text"},
	{call: "json_each((<object>)::json)", columns: "key text, value json"},
	{call: "upper(<text>)", columns: " text"}, {call: "abs(<int>)", columns: " int"}, {call: "to_jsonb(<row>)", columns: " jsonb"},
	{call: "coalesce(<int[]>, '{}')", columns: " int[]"}, {call: "CAST(<int> + 1 AS text)", columns: " text"},
	{call: "jsonb_to_record(<object>)", columns: "id int, tags text[]", defined: true},
	{call: "jsonb_to_recordset(<objects>)", columns: "name text", defined: true},
	{call: "json_to_recordset((<objects>)::json)", columns: "id int, other jsonb", defined: true},
	{call: "jsonb_populate_record(NULL::record, <object>)", columns: "id int", defined: true},
	{call: "unnest(ARRAY[(<int>, <text>), (<int>, <text>), NULL])", columns: "id int, name text", defined: true},
	{call: "unnest(ARRAY[(<int>, <text>, 1), NULL]::pet[])", rowType: "pet"},
	{call: "jsonb_populate_record(NULL::pet, <object>)", rowType: "pet"}, {call: "jsonb_populate_recordset(NULL::pet, <objects>)", rowType: "pet"},
	{call: "unnest(ARRAY(SELECT p FROM pet p WHERE id < <int> ORDER BY p) || NULL::pet)", rowType: "pet"},
}

var idiomHole = regexp.MustCompile(`<[a-z]+(\[])?>`)

// fill generates an expression for each hole of a template.
func (g *namer) fill(template string, in sight) *piece {
	var parts []*piece
	text := idiomHole.ReplaceAllStringFunc(strings.ReplaceAll(template, "?", questionMark), func(hole string) string {
		parts = append(parts, g.ofClass(strings.Trim(hole, "<>"), in.deeper()))
		return "?"
	})
	return sql(text, parts...)
}

// ofClass returns an expression of a plain class, of "row", or of "any".
func (g *namer) ofClass(class string, in sight) *piece {
	switch class {
	case "any":
		return g.anyTerm(in).piece
	case "row":
		return g.rowTerm(in).piece
	}
	literal := verbatim(pick(g.generator, classLiterals[class]...))
	if g.chance(3) {
		return sql("NULL::" + typeOfClass(class))
	}
	wanted := func(t term) bool { return t.class == class }
	columns := slices.DeleteFunc(g.columnTerms(in), func(t term) bool { return !wanted(t) })
	switch {
	case len(columns) > 0 && (in.depth <= 0 || g.chance(55)):
		return pick(g.generator, columns...).or(literal)
	case in.depth <= 0 || g.chance(15):
		return literal
	case class == "boolean" && g.chance(45):
		return g.rowPredicate(in.deeper()).or(literal)
	case g.chance(8):
		return g.fill(strings.ReplaceAll(pick(g.generator, "coalesce(<>, <>)", "CASE WHEN <boolean> THEN <> END"), "<>", "<"+class+">"), in).or(literal)
	case g.chance(20):
		if fields := slices.DeleteFunc(g.fieldTerms(g.rowTerm(in.deeper())), func(t term) bool { return !wanted(t) }); len(fields) > 0 {
			return pick(g.generator, fields...).or(literal)
		}
	}
	return g.fill(pick(g.generator, idioms[class]...), in).or(literal)
}

func typeOfClass(class string) string {
	if class == "object" || class == "objects" || class == "list" {
		return "jsonb"
	}
	return class
}
