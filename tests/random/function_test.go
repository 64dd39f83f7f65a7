package random_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/tests/rig"
)

// TestRandomFunctions calls whatever the registry has, so a new function is tried without being listed.
func TestRandomFunctions(t *testing.T) {
	trial := newTrial(t)
	c := newCaller(trial.generator, *rows)
	c.inOrder = *variants == "defaults" && *rows <= vector.BatchSize
	trial.sameRows = c.sameButForLastDigits
	trial.excused = c.excused
	trial.setUp(trial.createSamples(*rows)...)
	trial.setUp(
		"SET TimeZone = "+quoted(pick(c.generator, "UTC", "Europe/Paris", "America/New_York", "Asia/Kolkata")),
		"SET DateStyle = "+quoted(pick(c.generator, "ISO, MDY", "ISO, MDY", "ISO, DMY", "SQL, DMY", "Postgres, MDY", "German")),
		"SET IntervalStyle = "+pick(c.generator, "postgres", "postgres", "iso_8601", "sql_standard", "postgres_verbose"))
	for trial.more() {
		trial.compare(c.statement())
	}
}

// added matches what PostgreSQL says of the calls that docs/functions.md lists as Shoal's additions.
var added = regexp.MustCompile(`^operator is not unique: unknown \?\| unknown|^function ((min|max)\((boolean|uuid|bytea|jsonb|bit.*|.*range|macaddr8?|tsvector)\) does not exist|jsonb_delete\(.*\[\]\) does not exist|` +
	`(trunc|unnest)\(unknown.* is not unique)`)

// quotedStrayByte matches a value that a result has quoted, and that has a byte which is not UTF-8.
var quotedStrayByte = regexp.MustCompile(`(?:^| )"(?:[^"\\]|\\.)*?\\x[89a-f]`)

// partialQuad matches the refusal of an IPv6 network that ends in less than a whole IPv4 address. PostgreSQL fills that up with zeros.
var partialQuad = regexp.MustCompile(`type (inet|cidr): ".*:([\d.]*\.\.[\d.]*|\.[\d.]*|\d+\.\d*(\.\d*)?)/\d+"`)

// unordered matches the refusals to compare JSON.
var unordered = regexp.MustCompile(`operator for type json|^function (min|max)\(json(path)?\[\]\)`)

// excused reports whether two results of the latest statement may both be right.
func (c *caller) excused(got, want rig.Result) bool {
	overflows := func(r rig.Result) bool { return r.Code == "22003" || r.Code == "22008" }
	isNull := func(row string) bool { return strings.HasSuffix(row, "NULL") }
	switch {
	case added.MatchString(want.Message):
		return true
	case !utf8.ValidString(want.String()) || quotedStrayByte.MatchString(want.String()): // as when PostgreSQL casts a "char" to char
		return true
	case (c.partsDate || c.calls > 1) && want.Message == "date out of range for timestamp": // Shoal takes parts of a date, and compares it, without a cast
		return true
	case want.Code == "42725" && got.Code == "42804": // nothing types the arguments, and PostgreSQL has more types to choose from
		return true
	case want.Code == "" && partialQuad.MatchString(got.Message):
		return true
	case unordered.MatchString(got.Message): // PostgreSQL says so once it has two elements to compare
		return true
	case got.Code != "" && want.Code != "": // SQL does not say which of several errors is met first
		return c.calls > 1 || c.manyValues
	case c.sums: // nor in what order numbers are added
		return overflows(got) || overflows(want)
	}
	// Nor whether the other arguments are computed once one is known to be null.
	succeeded := slices.Concat(got.Rows, want.Rows)
	if c.subscripts && got.Code != "" {
		return len(succeeded) == 0 || strings.Contains(strings.Join(succeeded, ""), "NULL")
	} else if c.looksAway && overflows(got) { // or those of a window function for rows that it never looks at
		return true
	}
	return c.calls > 1 && got.Code != want.Code && len(slices.DeleteFunc(succeeded, isNull)) == 0
}

// sameButForLastDigits lets the floats of two results differ by a few units in the last place.
func (c *caller) sameButForLastDigits(got, want rig.Result) bool {
	return slices.EqualFunc(got.Rows, want.Rows, func(gotRow, wantRow string) bool {
		wanted := strings.Split(wantRow, " | ")
		for i, value := range strings.Split(gotRow, " | ") {
			if i >= len(wanted) || value != wanted[i] && (i >= len(want.Columns) || !c.isNear(value, wanted[i], want.Columns[i].Type)) {
				return gotRow == wantRow
			}
		}
		return true
	})
}

func (c *caller) isNear(got, want string, oid uint32) bool {
	tolerance, isFloat := map[uint32]float64{types.Float8.OID(): 1e-15, types.Float4.OID(): 2e-7}[oid]
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	if c.sums && (!c.inOrder || c.groups) { // each addition rounds
		return isFloat && errA == nil && errB == nil && math.Abs(a-b) <= 1e4*tolerance*max(math.Abs(a), 1)
	}
	return isFloat && errA == nil && errB == nil && a != b && math.Abs(a-b) <= tolerance*min(math.Abs(a), math.Abs(b))
}

// caller makes statements that call functions.
type caller struct {
	*generator
	rows          int
	scalars, sets []routine
	aggregates    []*function.Aggregate
	// giving has the routines that may be nested, by their results.
	giving map[string][]routine
	// inOrder is set if one worker adds a column up from first row to last, as in PostgreSQL.
	inOrder bool

	// These describe the statement that is being made.
	columnPercent, edgePercent int
	traits
}

// traits are what may leave a statement's outcome open.
type traits struct {
	calls                                              int
	manyValues, sums, partsDate, subscripts, looksAway bool
	groups                                             bool // which PostgreSQL may do by an unstable sort
}

func newCaller(g *generator, rows int) *caller {
	c := &caller{generator: g, rows: rows, scalars: scalarRoutines(), sets: setRoutines(), giving: map[string][]routine{}}
	for _, r := range c.scalars {
		if !approximate.MatchString(r.name) {
			c.giving[r.result] = append(c.giving[r.result], r)
		}
	}
	for _, f := range function.Aggregates.All() {
		if !f.Internal && !incomparable.MatchString(f.Name) {
			c.aggregates = append(c.aggregates, f)
		}
	}
	return c
}

func (c *caller) statement() *piece {
	c.columnPercent, c.edgePercent = pick(c.generator, 0, 60, 100), pick(c.generator, 0, 30, 70)
	c.traits = traits{}
	depth := pick(c.generator, 0, 0, 0, 1, 2)
	switch n := c.IntN(100); {
	case n < 6:
		return c.comparing(depth)
	case n < 60:
		return c.selecting(c.call(pick(c.generator, c.scalars...), c.anyType(), depth))
	case n < 68:
		c.columnPercent = 0
		return c.selecting(c.reading())
	case n < 72:
		return c.selecting(c.call(pick(c.generator, c.sets...), c.anyType(), depth))
	case n < 74:
		return c.fromJSON()
	case n < 79:
		return c.fromFunction(pick(c.generator, c.sets...), depth)
	case n < 83:
		return c.fromFunction(pick(c.generator, c.scalars...), depth)
	case n < 95:
		return c.aggregating()
	}
	return c.windowing()
}

// someRows returns a condition on the table samples.
func (c *caller) someRows() *piece {
	if c.chance(40) {
		return sql(fmt.Sprint("id = ", c.IntN(c.rows)))
	}
	c.manyValues = true
	from := c.IntN(c.rows)
	condition := sql(pick(c.generator, "true", fmt.Sprint("id >= ", from), fmt.Sprintf("id BETWEEN %d AND %d", from, from+3)))
	for id := range min(c.rows, 50) {
		condition.or(sql(fmt.Sprint("id = ", id)))
	}
	return condition
}

func (c *caller) selecting(value *piece) *piece {
	if c.columnPercent == 0 {
		return sql("SELECT ?", value)
	}
	return sql("SELECT id, ? FROM samples WHERE ?", value, c.someRows())
}

// comparing filters, sorts or groups by a value, where statistics, keys and hashes stand in for its comparison.
func (c *caller) comparing(depth int) *piece {
	c.columnPercent, c.manyValues = 100, true
	name := c.anyType()
	value := c.argument(name, min(depth, 1), true)
	switch c.IntN(4) {
	case 0:
		return sql("SELECT id FROM (SELECT id, ? AS v FROM samples) s ORDER BY v"+pick(c.generator, "", " DESC")+", id", value)
	case 1:
		return sql("SELECT min(id), count(*) FROM (SELECT id, ? AS v FROM samples) s GROUP BY v", value)
	case 2:
		return sql("SELECT a.id, b.id FROM (SELECT id, ? AS v FROM samples) a JOIN (SELECT id, ? AS v FROM samples) b ON a.v = b.v WHERE a.id < 30 AND b.id < 30",
			c.column(name), c.column(c.perturbed(name)))
	}
	return sql("SELECT id FROM samples WHERE ? "+pick(c.generator, "=", "<>", "<", ">=")+" ?", value, c.constant(c.perturbed(name), c.chance(70)))
}

func (c *caller) fromFunction(r routine, depth int) *piece {
	call := c.call(r, c.anyType(), depth)
	if r.syntax != "" {
		call = sql("coalesce(?)", call)
	}
	item := sql("?"+pick(c.generator, "", "", " WITH ORDINALITY"), call)
	shown, alias := pick(c.generator, "*", "f.*", "f", "to_json(f)"), pick(c.generator, " f", " AS f(x)")
	if c.chance(25) || approximate.MatchString(r.name) {
		shown, alias = "*", ""
	}
	if c.columnPercent == 0 {
		return sql("SELECT "+shown+" FROM ?"+alias, item)
	}
	if shown == "*" {
		shown, alias = "f.*", " f"
	}
	join := pick(c.generator, ", ?"+alias, " CROSS JOIN LATERAL ?"+alias, " LEFT JOIN LATERAL ?"+alias+" ON true")
	return sql("SELECT id, "+shown+" FROM samples"+join+" WHERE ?", item, c.someRows())
}

// fromJSON reads columns of random types from an object, or from an array of them.
func (c *caller) fromJSON() *piece {
	c.manyValues, c.columnPercent = true, 0
	a, b := c.anyType(), c.anyType()
	member := func(name string) *piece { return c.constant(pick(c.generator, name, name, "json"), true) }
	object, set := sql("json_build_object('a', ?, 'b', ?)", member(a), member(b)), pick(c.generator, "", "set")
	if set != "" {
		object = sql("json_build_array(?, '{}'::json)", object)
	}
	flavor := pick(c.generator, "json", "jsonb")
	call := flavor + pick(c.generator, "_to_record"+set+"(", "_populate_record"+set+"(NULL::record, ")
	return sql("SELECT * FROM "+call+"?::"+flavor+") AS f(a "+c.modified(a)+", b "+c.modified(b)+")", object)
}

// modified sometimes gives a type a length or a precision.
func (c *caller) modified(name string) string {
	return pick(c.generator, slices.Concat(modifiedTypes[name], []string{name, name})...)
}

// reading converts text, which may be slightly wrong, to a type, or reads back what to_char wrote.
func (c *caller) reading() *piece {
	if c.chance(30) {
		c.calls += 2
		forms := pick(c.generator, [3]string{"to_timestamp", "timestamptz", "template"}, [3]string{"to_date", "timestamp", "template"}, [3]string{"to_number", "numeric", "shifting"})
		format := c.constant(forms[2], true)
		return sql(forms[0]+"(to_char(?, ?), ?)", c.constant(forms[1], true), format, format)
	}
	name := c.anyType()
	text := c.spelling(name, c.chance(50))
	if other := spellings[name]; other != nil && c.chance(60) {
		text = other(c.generator)
	} else if c.chance(70) {
		text = c.misspelt(text)
	}
	return verbatim(quoted(text) + pick(c.generator, "::", "::text::") + c.modified(name))
}

func (c *caller) aggregating() *piece {
	c.columnPercent = 90
	f := pick(c.generator, c.aggregates...)
	call := c.aggregate(f, true)
	if c.chance(20) {
		call = sql("? ?", call, sql("FILTER (WHERE "+sampleColumn("bool", 1)+")").optional())
	}
	if c.chance(50) {
		return sql("SELECT ? FROM samples WHERE ?", call, c.someRows())
	}
	c.groups = true
	return sql("SELECT part, ? FROM samples WHERE ? GROUP BY part", call, c.someRows())
}

// aggregate calls f. If it sorts its own rows, it is given an order wherever that matters.
func (c *caller) aggregate(f *function.Aggregate, sorts bool) *piece {
	r, _ := routineOf(&f.Signature)
	element, direction := c.anyType(), pick(c.generator, "", " DESC", " NULLS FIRST")
	c.sums = slices.Contains([]string{"float4", "float8", "interval", "money"}, r.result) && !f.OrderedSet
	if c.sums && !c.inOrder {
		c.edgePercent = 0
	}
	if c.sums && len(r.args) == 2 { // a constant's variance is only rounding, by which corr and regr_slope divide
		c.columnPercent = 100
	}
	switch {
	case f.DirectArgs == function.Hypothetical:
		return sql(f.Name+"(?) WITHIN GROUP (ORDER BY ?"+direction+")", c.constant(element, c.chance(70)), c.column(element))
	case f.OrderedSet:
		var direct []*piece
		for _, name := range r.args[:f.DirectArgs] {
			direct = append(direct, c.constant(name, true))
		}
		return sql(f.Name+"(?) WITHIN GROUP (ORDER BY ?"+direction+")", list(direct...), c.column(resolved(r.args[f.DirectArgs], element)))
	case len(r.args) == 0:
		return sql(f.Name + "(*)")
	}
	var args []*piece
	for _, name := range r.args {
		args = append(args, c.leaf(c.concrete(name, element), true))
	}
	switch {
	case sorts && f.OrderSensitive:
		return sql(f.Name+"(? ORDER BY id"+direction+")", list(args...))
	case sorts && len(args) == 1 && c.chance(15):
		return sql(f.Name+"(DISTINCT ?)", args[0])
	}
	return sql(f.Name+"(?)", list(args...))
}

func (c *caller) windowing() *piece {
	c.columnPercent = 80
	call := c.call(pick(c.generator, windowFunctions...), c.anyType(), 0)
	if f := pick(c.generator, c.aggregates...); !f.OrderedSet && c.chance(60) {
		call = c.aggregate(f, false)
	}
	window := pick(c.generator, "", "PARTITION BY part ") + "ORDER BY id" + pick(c.generator, "", "", " DESC", " ROWS 2 PRECEDING",
		" ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", " ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW")
	return sql("SELECT id, ? OVER ("+window+") FROM samples WHERE ?", call, c.someRows())
}
