package random_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestRandomJSONPaths(t *testing.T) {
	tr := newTrial(t)
	tr.setUp("SET TimeZone = 'America/New_York'")
	for tr.more() {
		tr.compare((&pathWriter{generator: tr.generator}).statement())
	}
}

// pathWriter makes one statement.
type pathWriter struct {
	*generator
	filters int // that are open
	// dated has the strings be dates and times, and the methods those that read them.
	dated bool
}

// word picks one of some words, in which ␣ is a space.
func (w *pathWriter) word(words string) *piece {
	return verbatim(strings.ReplaceAll(pick(w.generator, strings.Fields(words)...), "␣", " "))
}

func (w *pathWriter) statement() *piece {
	w.dated = w.chance(15)
	body := w.expression(3)
	if w.chance(25) {
		body = w.predicate(2)
	}
	path := sql("'? ?'", sql(pick(w.generator, "", "lax", "strict")).optional(), body)
	document := sql("'?'::jsonb", w.value(3))
	switch {
	case w.chance(5):
		return sql("SELECT ?::jsonpath", path)
	case w.chance(25):
		return w.standardQuery(document, path)
	case w.chance(20):
		return sql("SELECT ? ? ?", document, w.word("@? @? @@"), path)
	}
	name := pick(w.generator, "query", "query_array", "query_array", "query_array", "query_first", "exists", "match") + pick(w.generator, "", "_tz")
	return sql("SELECT jsonb_path_"+name+`(?, ?, '{"x": ?, "y": ?}', ?)`, document, path, w.value(0), w.value(2), w.word("true false"))
}

// standardQuery calls one of the functions that are keywords.
func (w *pathWriter) standardQuery(document, path *piece) *piece {
	passing := sql("PASSING ? AS x, '?'::jsonb AS y", w.word(`1 2.50 'ab' true NULL::int date␣'2023-08-15' timestamptz␣'2023-08-15␣12:00+00'`), w.value(2))
	returning := sql("RETURNING ?", w.word("text varchar(3) int numeric(4,1) boolean date timestamptz json jsonb text[] int[]")).optional()
	either := func(behaviors string) *piece {
		return sql("? ?", sql("? ON EMPTY", w.word(behaviors)).optional(), sql("? ON ERROR", w.word(behaviors)).optional())
	}
	value := sql("? ?", returning, either("NULL NULL ERROR DEFAULT␣NULL"))
	if w.chance(50) {
		value = sql("RETURNING int ?", either("NULL ERROR DEFAULT␣7 DEFAULT␣'8'"))
	}
	switch w.IntN(4) {
	case 0:
		return sql("SELECT json_exists(?, ? ? ? ON ERROR)", document, path, passing, w.word("TRUE FALSE UNKNOWN ERROR"))
	case 1:
		return sql("SELECT json_value(?, ? ? ?)", document, path, passing, value)
	case 2:
		wrapper := w.word("WITH␣WRAPPER WITH␣CONDITIONAL␣WRAPPER OMIT␣QUOTES WITHOUT␣WRAPPER").optional()
		return sql("SELECT json_query(?, ? ? ? ? ?)", document, path, passing, returning, wrapper, either("NULL ERROR EMPTY␣ARRAY EMPTY␣OBJECT"))
	}
	columns := sql("n FOR ORDINALITY, a int, whole jsonb PATH '$', NESTED '?' COLUMNS (b text PATH '$'), NESTED '$[*]' COLUMNS (c boolean EXISTS PATH '$.a')", w.expression(1))
	return sql("SELECT * FROM json_table(?, ? ? COLUMNS (?) ? ON ERROR)", document, path, passing, columns, w.word("EMPTY EMPTY ERROR"))
}

func (w *pathWriter) scalar() *piece {
	if w.dated && w.chance(85) {
		return w.word(`"2023-08-15" "2023-8-5" "2023-02-30" "0001-01-01" "12:34:56" "12:34:56.789" "1:2:3" "24:00:00" "12:34" "12:34:56+05:30" "12:34:56.5␣-04" "12:34:56Z"
			"2023-08-15␣12:34:56" "2023-08-15T00:00:00" "2023-08-15␣23:59:59.9996" "2023-08-15␣12:34:56+05:30" "2023-08-15T12:34:56.789Z" "2023-08-15␣04:00:00␣+00"
			"2023-08-15␣12:34:56␣EST" "2023-01-15␣12:34:56.1234567" "␣2023-08-15" "2023-08-15␣" "23-08-15" "2023-08-15␣12:34:56+0530" "12:34:56+5" "12:34:60" "2023-00-00" "0-1-1" "-44-03-15␣1:2:3" "12:34:56EDT" "2023-08-15␣12:34:56msk" "12:34:56␣3" "12:34:56+16" "12:34:56-03:61" "infinity" ""`)
	}
	return w.word(`0 1 1 2 3 -1 1.5 -2.50 0.001 10000 2147483648 1e20 1e-70 1e400 true false null "a" "ab" "B" "" "é" "1" "-1.5" "␣2␣" "1e2" "0x1F" "1_000" "t" "␣yes" "off" "NaN" "inf" "a\nb"`)
}

func (w *pathWriter) value(depth int) *piece {
	if depth == 0 || w.chance(45-12*depth) {
		return w.scalar().or(sql("1"))
	}
	object := !w.dated && w.chance(50)
	children := make([]*piece, w.IntN(4))
	for i := range children {
		children[i] = w.value(depth - 1)
		if object {
			children[i] = sql("?: ?", w.word(`"a" "a" "b" "key" "é"`), children[i])
		}
	}
	if object {
		return sql("{?}", list(children...).or(children...).optional())
	}
	return sql("[?]", list(children...).or(children...).optional()).or(children...)
}

func (w *pathWriter) expression(depth int) *piece {
	switch {
	case depth > 0 && !w.dated && w.chance(10):
		left, right := w.expression(depth-1), w.operand(depth-1)
		return sql("? ? ?", left, w.word("+ - * / %"), right).or(left, right)
	case depth > 0 && !w.dated && w.chance(6):
		operand := w.expression(depth - 1)
		return sql("??", w.word("+ -"), operand).or(operand)
	}
	var path *piece
	switch {
	case w.filters > 0 && w.chance(75):
		path = sql("@")
	case depth > 0 && w.chance(6):
		path = sql("(?)", pick(w.generator, w.expression, w.expression, w.predicate)(depth-1)).or(sql("$"))
	case w.chance(10):
		path = pick(w.generator, w.word(`$x $y $y $y $"y" $z`), sql("(?)", w.scalar()))
	default:
		path = sql("$")
	}
	for range w.IntN(depth + 2) {
		path = sql("??", path, w.accessor(depth).optional())
	}
	if w.dated {
		path = sql("???", path, w.word(`.datetime() .datetime() .datetime("YYYY-MM-DD") .datetime("HH24:MI:SSTZH") .date() .time() .time(1) .time_tz() .time_tz(0) .timestamp() .timestamp(2) .timestamp_tz() .timestamp_tz(7)`).optional(),
			sql(pick(w.generator, "", "", "", "", ".type()", ".string()")))
	}
	return path
}

func (w *pathWriter) operand(depth int) *piece {
	if !w.dated && w.chance(60) {
		return w.scalar()
	}
	return w.expression(depth)
}

func (w *pathWriter) accessor(depth int) *piece {
	switch {
	case depth > 0 && w.chance(18):
		w.filters++
		defer func() { w.filters-- }()
		return sql(" ? (?)", verbatim("?"), w.predicate(depth-1))
	case w.dated:
		return sql("[*]")
	case w.chance(12):
		return sql("[?]", w.subscript(depth))
	case w.chance(8):
		return w.word(`.keyvalue() .keyvalue() .keyvalue().value .keyvalue().value.keyvalue() .**.keyvalue().id`)
	case w.chance(20):
		return w.word(`.type() .size() .abs() .floor() .ceiling() .double() .number() .integer() .bigint() .boolean() .string() .decimal() .decimal(3) .decimal(4,1) .decimal(2,-1) .decimal(0) .decimal(1.5) .decimal(5,2000)`)
	}
	return w.word(`.a .a .b ."é" .key .* .* [*] [*] [*] .** .** .**{1} .**{1␣to␣2} .**{last} .**{2␣to␣last} .**{last␣to␣1}`)
}

func (w *pathWriter) subscript(depth int) *piece {
	index := func() *piece {
		if depth > 0 && w.chance(20) {
			return pick(w.generator, w.expression(depth-1), verbatim("$[0] ? (@ <= last)")).or(sql("0"))
		}
		return w.word(`0 0 1 2 -1 0.9 last last last-1 1e10 "a"`)
	}
	first := index()
	if w.chance(40) {
		return sql(fmt.Sprintf("?%s?", pick(w.generator, " to ", ", ")), first, index()).or(first)
	}
	return first
}

func (w *pathWriter) predicate(depth int) *piece {
	switch {
	case depth > 0 && w.chance(15):
		left, right := w.predicate(depth-1), w.predicate(depth-1)
		return sql("? ? ?", left, w.word("&& ||"), right).or(left, right)
	case depth > 0 && w.chance(15):
		inside := w.predicate(depth - 1)
		return sql(pick(w.generator, "!(?)", "(?) is unknown", "(?)"), inside).or(inside)
	case w.chance(15):
		return sql("exists (?)", w.expression(depth))
	case w.chance(7):
		return sql("? starts with ?", w.expression(depth), w.word(`"a" "" "2" $x $y`))
	case w.chance(7):
		return sql("? like_regex ? flag ?", w.expression(depth), w.word(`"^a" "b$" "a.b" "\\d" "." "(" "^b"`), w.word(`"" "i" "s" "m" "q" "iq" "sm" "qxm"`))
	}
	return sql("? ? ?", w.expression(depth), w.word("== != <> < <= > >="), w.operand(depth))
}
