package random_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

// TestRandomDocuments stores documents in blocks that are just large enough to be shredded, and reads them by random paths.
// Without PostgreSQL the right answers come from whole documents, in blocks that are too small for that.
func TestRandomDocuments(t *testing.T) {
	const blockRows, blocks = 64, 6
	chosen := []rig.Variant{{Name: "unshredded", Nodes: 1, BlockRows: 8, Settings: "disabled_optimizer_rules=push_json_paths"}}
	for _, variant := range rig.Matrix {
		if slices.Contains(strings.Split(cmp.Or(*variants, "defaults,cluster-spill,cluster-unaided"), ","), variant.Name) {
			variant.BlockRows = blockRows
			chosen = append(chosen, variant)
		}
	}
	tr := newTrialOf(t, chosen)
	// Which of several bad rows is met first is left open.
	tr.excused = func(got, want rig.Result) bool {
		return strings.HasPrefix(got.Code, "22") && strings.HasPrefix(want.Code, "22")
	}
	w := &documentWriter{generator: tr.generator}
	tr.setUp("CREATE TABLE d (id int, doc jsonb)", w.insert(blocks, blockRows), w.insert(1, 5), "CREATE VIEW v AS SELECT id, doc, doc->'a' AS a FROM d")
	for tr.more() && tr.statements() < *queries/2 {
		tr.compare(verbatim(w.statement()))
	}
	tr.setUp("DELETE FROM d WHERE id % 7 = 0", "UPDATE d SET doc = jsonb_build_object('a', doc->'b', 'c', id) WHERE doc ? 'b' AND id % 3 = 0")
	for _, session := range tr.others {
		session.Must(t, "OPTIMIZE TABLE d")
	}
	tr.compare(sql("SELECT id, doc FROM d"))
	for tr.more() {
		tr.compare(verbatim(w.statement()))
	}
}

// documentWriter makes documents, and statements that read them.
type documentWriter struct {
	*generator
	rows int
	// paths has those of the shapes so far, as keys and indexes, so that most reads find something.
	paths [][]string
}

var documentKeys = []string{"a", "a", "b", "c", "0", `é"\`}

var scalarFamilies = [][]string{
	{"0", "1", "2", "-3", "40000", "3000000000"},
	{"1", "1.0", "1.00", "-0.5", "2.25", "0.000"},
	{"1", "999999999999999999", "1e30", "0.1e-25", "-12345678901234567890.50"},
	{`"x"`, `"x y"`, `"x!"`, `""`, `"é\n"`, `"a"`},
	{`"1"`, `" 2"`, `"1.5"`, `"2024-02-29"`, `"t"`},
	{`"2024-02-29"`, `"2023-12-31T23:59:59Z"`, `"2024-01-01 00:00+05"`},
	{"true", "false"},
	{"1", `"1"`, "null", "true", "[]", "{}", `"null"`},
}

func (w *documentWriter) scalar() string {
	return pick(w.generator, pick(w.generator, scalarFamilies...)...)
}

// shape returns a maker of values that are mostly alike.
func (w *documentWriter) shape(path []string) func() string {
	w.paths = append(w.paths, path)
	var usual func() string
	switch roll := w.IntN(3 + 2*len(path)); {
	case len(path) < 3 && (roll < 2 || len(path) == 0 && w.chance(80)):
		usual = w.objectShape(path)
	case len(path) < 3 && roll < 4:
		element, longest := w.shape(append(slices.Clip(path), "0")), pick(w.generator, 2, 3, 11)
		usual = func() string {
			elements := make([]string, w.IntN(longest+1))
			for i := range elements {
				elements[i] = element()
			}
			return "[" + strings.Join(elements, ",") + "]"
		}
	case w.chance(20):
		usual = func() string { return strconv.Itoa(w.rows) }
	default:
		family := pick(w.generator, scalarFamilies...)
		usual = func() string { return pick(w.generator, family...) }
	}
	odd := pick(w.generator, 0, 0, 0, 2, 30)
	return func() string {
		if w.chance(odd) {
			return w.scalar()
		}
		return usual()
	}
}

func (w *documentWriter) objectShape(path []string) func() string {
	var members []func() string
	for range 2 + w.IntN(4) {
		key, presence := pick(w.generator, documentKeys...), pick(w.generator, 100, 100, 60, 5)
		value := w.shape(append(slices.Clip(path), key))
		members = append(members, func() string {
			if !w.chance(presence) {
				return fmt.Sprintf(`"id%d": 1`, w.rows)
			}
			return strconv.Quote(key) + ":" + value()
		})
	}
	return func() string {
		texts := make([]string, len(members))
		for i, member := range members {
			texts[i] = member()
		}
		return "{" + strings.Join(texts, ",") + "}"
	}
}

// insert changes the shape after some of its blocks.
func (w *documentWriter) insert(blocks, blockRows int) string {
	var rows []string
	var shape func() string
	for row := range blocks * blockRows {
		if row == 0 || row%blockRows == 0 && w.chance(50) {
			shape = w.shape(nil)
		}
		w.rows++
		document := "'" + shape() + "'"
		if w.chance(3) {
			document = "NULL"
		}
		rows = append(rows, fmt.Sprintf("(%d, %s)", w.rows, document))
	}
	return "INSERT INTO d VALUES " + strings.Join(rows, ", ")
}

func (w *documentWriter) steps() []string {
	steps := slices.Clone(pick(w.generator, w.paths...))
	if len(steps) > 0 && w.chance(15) {
		steps[w.IntN(len(steps))] = pick(w.generator, "a", "1", "-1", "9", "id70")
	}
	if w.chance(10) {
		steps = append(steps, pick(w.generator, "a", "0", "-1"))
	}
	return steps
}

// reach spells steps from a value in one of the ways that there are. The arrow is > for text, or empty.
func (w *documentWriter) reach(from string, steps []string, arrow string) string {
	operands := make([]string, len(steps))
	for i, step := range steps {
		operands[i] = "'" + step + "'"
		if _, err := strconv.Atoi(step); err == nil && w.chance(70) {
			operands[i] = "(" + step + ")"
		}
	}
	switch last := len(steps) - 1; {
	case last < 0 || w.chance(20):
		quoted := make([]string, len(steps))
		for i, step := range steps {
			quoted[i] = strconv.Quote(step)
		}
		return fmt.Sprintf("(%s #>%s '{%s}')", from, arrow, strings.Join(quoted, ","))
	case arrow == "" && w.chance(20):
		return fmt.Sprintf("((%s)[%s])", from, strings.Join(operands, "]["))
	default:
		return fmt.Sprintf("(%s->%s%s)", strings.Join(append([]string{from}, operands[:last]...), "->"), arrow, operands[last])
	}
}

func (w *documentWriter) jsonPath(steps []string) string {
	path := pick(w.generator, "", "", "strict ") + "$"
	for _, step := range steps {
		if step == "0" {
			path += pick(w.generator, "[0]", "[*]", "[last]", "", `."0"`)
		} else {
			path += "." + strconv.Quote(step)
		}
	}
	return path + pick(w.generator, "", "", "", " ? (@ == "+w.scalarOnly()+")", " ? (@.a > 0)", ".size()", ".type()", ".*")
}

func (w *documentWriter) scalarOnly() string {
	return pick(w.generator, pick(w.generator, scalarFamilies[:7]...)...)
}

// containing returns a value that has something at the end of some steps.
func (w *documentWriter) containing(steps []string) string {
	switch {
	case len(steps) == 0:
		return w.scalar()
	case steps[0] == "0" && w.chance(70):
		return "[" + w.containing(steps[1:]) + "]"
	case w.chance(15):
		return fmt.Sprintf(`{"b": %s, %s: %s}`, w.scalar(), strconv.Quote(steps[0]), w.containing(steps[1:]))
	}
	return fmt.Sprintf("{%s: %s}", strconv.Quote(steps[0]), w.containing(steps[1:]))
}

// split returns a value on the way along a path, and the steps that are left.
func (w *documentWriter) split(from string) (string, []string) {
	steps := w.steps()
	if taken := w.IntN(len(steps) + 1); taken > 0 {
		return w.reach(from, steps[:taken], ""), steps[taken:]
	}
	return from, steps
}

// condition cannot fail.
func (w *documentWriter) condition(from string) string {
	part, rest := w.split(from)
	switch w.IntN(8) {
	case 0, 1:
		return fmt.Sprintf("%s @> '%s'", part, w.containing(rest))
	case 2:
		return fmt.Sprintf("%s %s", part, pick(w.generator, "? 'a'", "? 'x'", "? 'id70'", "?| '{b,c}'", "?& '{a,b}'", "IS NULL", "IS NOT NULL"))
	case 3:
		return fmt.Sprintf("%s @? '%s'", part, w.jsonPath(rest))
	case 4:
		return fmt.Sprintf("%s %s '%s'", w.reach(part, rest, ""), pick(w.generator, "=", "<", ">="), w.scalar())
	case 5:
		return fmt.Sprintf("NOT (%s)", w.condition(from))
	}
	return fmt.Sprintf("%s %s", w.reach(part, rest, ">"), pick(w.generator, "= 'x'", "> 'x'", "<= 'x y'", "= '1.0'", "IN ('1', 'true')", "= 'null'", "IS NULL", "< '2'"))
}

func (w *documentWriter) cast(from string, steps []string, types ...string) string {
	return w.reach(from, steps, pick(w.generator, "", ">", ">")) + "::" + pick(w.generator, types...)
}

func (w *documentWriter) value(from string) string {
	part, rest := w.split(from)
	switch w.IntN(9) {
	case 0:
		return w.condition(from)
	case 1:
		return fmt.Sprintf("CASE jsonb_typeof(%s) WHEN 'array' THEN jsonb_array_length(%[1]s) WHEN 'null' THEN -1 END", part)
	case 2:
		// For a null, PostgreSQL's JSON_EXISTS repeats the ON ERROR of the row before.
		name := pick(w.generator, "json_value", "json_query", "json_exists", "jsonb_path_query_first", "jsonb_path_query_array")
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s(%[1]s, '%[3]s') END", part, name, w.jsonPath(rest))
	case 3:
		return fmt.Sprintf("CASE WHEN jsonb_typeof(%s) = 'number' THEN %s END", w.reach(part, rest, ""), w.cast(part, rest, "numeric", "float8", "numeric(40,1)"))
	case 4:
		return fmt.Sprintf("CASE WHEN %s LIKE '202_-%%' THEN %[1]s::%s END", w.reach(part, rest, ">"), pick(w.generator, "date", "timestamp", "timestamptz"))
	}
	return w.reach(part, rest, pick(w.generator, "", ">"))
}

func (w *documentWriter) source() string {
	return pick(w.generator, "d", "d", "v", "(SELECT * FROM d WHERE id % 2 = 0 UNION ALL SELECT id, a FROM v) u",
		"(WITH m AS MATERIALIZED (SELECT * FROM d) SELECT x.id, y.doc FROM m x LEFT JOIN m y ON y.id = 2 * x.id) j", "(SELECT * FROM d ORDER BY id DESC LIMIT 99) l")
}

func (w *documentWriter) statement() string {
	steps, first := w.steps(), w.IntN(w.rows)
	number := w.cast("doc", steps, "smallint", "int", "bigint", "numeric", "float8")
	switch w.IntN(10) {
	case 0:
		return fmt.Sprintf("SELECT id, %s FROM %s WHERE id BETWEEN %d AND %d", w.cast("doc", steps, "int", "bigint", "numeric", "real", "boolean"), w.source(), first, first+w.IntN(9))
	case 1:
		// PostgreSQL keeps conditions of one cost in their order, but for equalities, so the guard must spell the path as the cast does.
		path := w.reach("doc", steps, "")
		return fmt.Sprintf("SELECT id FROM d WHERE jsonb_typeof(%s) LIKE 'number' AND (%[1]s%s)::numeric %s", path, pick(w.generator, "", " #>> '{}'"), pick(w.generator, "= 1", "> 2.25", "< 0", ">= 200"))
	case 2:
		return fmt.Sprintf("SELECT id FROM d WHERE %s %s", number, pick(w.generator, "= 1", "> 100", "IS NULL"))
	case 3:
		return fmt.Sprintf("SELECT %s, count(*), count(DISTINCT %s) FROM %s GROUP BY 1", w.reach("doc", steps, ">"), w.reach("doc", w.steps(), ""), w.source())
	case 4:
		return fmt.Sprintf("SELECT id FROM d ORDER BY %s %s, id LIMIT 7", w.reach("doc", steps, pick(w.generator, "", ">")), pick(w.generator, "", "DESC", "DESC NULLS LAST"))
	case 5:
		return fmt.Sprintf("SELECT x.id, y.id FROM d x JOIN d y ON %s = %s WHERE y.id = %d", w.reach("x.doc", steps, ">"), w.reach("y.doc", steps, ">"), first)
	case 6, 7:
		return w.unnesting(steps)
	}
	return fmt.Sprintf("SELECT id, %s, %s FROM %s WHERE %s", w.value("doc"), w.value("doc"), w.source(), pick(w.generator, "true", w.condition("doc")))
}

func (w *documentWriter) unnesting(steps []string) string {
	at := max(slices.Index(steps, "0"), 0)
	array, within := w.reach("doc", steps[:at], ""), steps[min(at+1, len(steps)):]
	guarded := fmt.Sprintf("(SELECT * FROM d WHERE %s) g", pick(w.generator, "id < 9", "jsonb_typeof("+array+") = 'array'", "jsonb_typeof("+array+") = 'array'"))
	switch w.IntN(4) {
	case 0:
		return fmt.Sprintf("SELECT id, jsonb_array_elements_text(%s) FROM %s", array, guarded)
	case 1:
		return fmt.Sprintf("SELECT id, (SELECT max(%s) FROM jsonb_array_elements(%s) e) FROM %s", w.reach("e", within, ">"), array, guarded)
	}
	number := fmt.Sprintf("CASE WHEN jsonb_typeof(%s) = 'number' THEN %s END", w.reach("e", within, ""), w.cast("e", within, "numeric", "float8"))
	return fmt.Sprintf("SELECT id, n, %s, %s FROM %s %s JOIN jsonb_array_elements(%s) WITH ORDINALITY a(e, n) ON true",
		pick(w.generator, "e", w.reach("e", within, ">"), w.value("e")), number, guarded, pick(w.generator, "", "", "LEFT"), array)
}
