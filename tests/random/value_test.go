package random_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// domain is what an argument may be: any value of a type, or one that means something to a function, such as a unit.
type domain struct {
	sqlType string
	// ordinary and edge are literals. Neither has two that are equal but print differently, since min might give either.
	ordinary, edge []string
	// invent, unless nil, makes up further ordinary literals.
	invent func(*generator) string
	// scatter, unless nil, makes up further edge literals, of any magnitude.
	scatter func(*generator) string
	// narrow, unless empty, is the type of the stored column of ordinary values.
	narrow string
	// closed keeps other values out, because they could ask for gigabytes.
	closed bool
}

func literals(list string) []string {
	return strings.Split(strings.NewReplacer("\n\t\t", " | ", `\N`, "\n", `\T`, "\t").Replace(list), " | ")
}

func valuesOf(sqlType, ordinary, edge string) domain {
	return domain{sqlType: sqlType, ordinary: literals(ordinary), edge: literals(edge)}
}

func (d domain) with(invent func(*generator) string) domain       { d.invent = invent; return d }
func (d domain) scattered(scatter func(*generator) string) domain { d.scatter = scatter; return d }
func (d domain) storedAs(narrow string) domain                    { d.narrow = narrow; return d }
func (d domain) only() domain                                     { d.closed = true; return d }

const (
	ordinaryTexts = `a | b | abc | Hello | foo bar | 12 | a,b,c | abab | x_y | ab | o | , | key | 0`
	edgeTexts     = ` |   | é | Größe | 日本語 | 😀x | İı | ǅ ß | é | it's | "q" | a\b | % | _ |  lead | trail  | a\Nb | \T | NULL | {a,b}
		-1 | 1e3 | true | select | ΑΣ ας | ﬁ | a.b | 1st o'neil-x | a string that is rather longer than sixty-three bytes, which names cannot be`
	ordinaryJSON = `{"a": 1, "b": [1, 2, {"c": null}], "key": "x"} | [1, 2, 3] | ["a", "b", "abc"] | {"a": {"b": {"c": 1.50}}} | "a" | 12 | true
		[{"a": 1}, {"a": 2, "b": "x"}] | {"f1": 7, "f2": "y"} | [{"f1": 1}, {"f2": [2]}] | [[1, 2], [3, [4]]] | {"b": 2, "a": null}`
	edgeJSON = `null | {} | [] | "" | [null] | {"":0} | {"a":1,"a":2} |  [ 1 , "é" , { } ]  | 1e3 | -0.0 | 1.5 | "\u00e9\n\"\\" | "\ud83d\ude00" | false
		123456789012345678901234567890 | {"bb":1,"c":2,"é":[]} | [[]] | "12" | "2024-02-29" | 1E-7 | {"a":[null,{"b":null}]} | [1,1,"1"] | 40000`
	ordinaryTimes = `2024-02-29 13:14:15 | 2000-01-01 00:00:00 | 1999-12-31 23:59:59.5 | 2021-01-03 06:00:00.123456 | 2023-01-31 12:00:00`
	edgeTimes     = `infinity | -infinity | epoch | 0001-01-01 00:00:00 | 0001-12-31 23:59:59.999999 BC | 0044-03-15 12:00:00 BC | 4713-01-01 00:00:00 BC
		4714-11-25 00:00:00 BC | 200000-06-15 01:02:03 | 1582-10-10 10:10:10 | 1969-12-31 23:59:59.999999 | 2024-03-31 02:30:00 | 2024-10-27 02:30:00
		2024-03-10 02:30:00 | 2024-11-03 01:30:00 | 1900-02-28 00:00:00.0005 | 9999-12-31 23:59:59.9995 | 10000-01-02 00:00:00`
)

// typeDomains has the domain of each type, under the name that pg_type gives it.
var typeDomains = map[string]domain{
	"bool": valuesOf("bool", `t | f`, `yes | off`),
	"int2": valuesOf("int2", `1 | 2 | 3 | 7 | -1 | -4 | 12 | 0`, `0 | -1 | 32767 | -32768 | 255 | 16 | 181 | 182`),
	"int4": valuesOf("int4", `1 | 2 | 3 | 4 | 5 | -1 | -2 | 0 | 12 | 30`, `0 | -1 | 2147483647 | -2147483648 | 2147483646 | 32 | 64 | 65536 | 46341 | 1000 | -1000 | 233 | 55296`).
		scattered(integerOf(31)),
	"int8": valuesOf("int8", `1 | 2 | 3 | 10 | -1 | -7 | 0 | 1000 | 123456`, `0 | -1 | 9223372036854775807 | -9223372036854775808 | 2147483648 | -2147483649
		4294967296 | 9007199254740993 | 3037000500 | 999999999999999999`).scattered(integerOf(63)),
	"float4": valuesOf("float4", `1 | 0.5 | -2.5 | 3.25 | 100 | 0`, `NaN | Infinity | -Infinity | -0 | 3.4028235e38 | 1e-45 | 1.1754944e-38 | 0.1 | 16777216
		2147483648 | 1e6 | 1234567 | -32768.5`).scattered(func(g *generator) string { return fmt.Sprint(float32(g.NormFloat64() * math.Pow10(g.IntN(16)-6))) }),
	"float8": valuesOf("float8", `1 | 2 | 0.5 | -0.25 | 2.5 | -3.5 | 30 | 45 | 90 | 0 | 1234.5`, `NaN | Infinity | -Infinity | -0 | 1.7976931348623157e308 | 5e-324
		1e-300 | 0.1 | -1 | 1e15 | 1e100 | 9223372036854775808 | 2147483647.5 | 0.49999999999999994 | 710 | -745.5 | 59.9999999 | 180 | 0.00001 | 3.141592653589793`).
		scattered(func(g *generator) string { return fmt.Sprint(g.NormFloat64() * math.Pow10(g.IntN(24)-8)) }),
	"numeric": valuesOf("numeric", `1.00 | 2.00 | 0.50 | -2.50 | 10.25 | 0.00 | 99.99 | -0.05`, `NaN | Infinity | -Infinity | 0 | 1 | -1.0 | 0.5 | 3.000 | 1e-20 | 1e40
		9223372036854775807.5 | -9223372036854775808 | 99999999999999999999999999999999999999 | 0.99999999999999999999 | 2147483647.49 | 9999.9995
		170141183460469231731687303715884105728 | -123456789.123456789 | 10000 | 0.0001`).
		with((*generator).decimal).scattered((*generator).longDecimal).storedAs("numeric(12,2)"),
	"text":    valuesOf("text", ordinaryTexts, edgeTexts),
	"varchar": valuesOf("varchar", ordinaryTexts, edgeTexts).storedAs("varchar(9)"),
	"bpchar":  valuesOf("bpchar", ordinaryTexts, ` | é  | a   |  b | 日本語 | it's | 12 `).storedAs("char(8)"),
	// The case of a name's letters beyond ASCII is a known difference.
	"name":   valuesOf("name", ordinaryTexts, ` | École | ß é | 日本語 | 😀x | it's | "q" | a\b | % |  lead | NULL | a.b | `+strings.Repeat("long", 20)),
	`"char"`: valuesOf(`"char"`, `a | b | Z | 1`, ` | é | \377 | \ | xyz`),
	"bytea":  valuesOf("bytea", `abc | a | \x0102 | hello | b`, ` | \x00 | \xff00fe | \xc3a9 | \xe9 | a\\b | % | \x27 | \000a\000 | `+strings.Repeat("long", 20)),
	"date": valuesOf("date", `2024-02-29 | 2000-01-01 | 2023-01-31 | 2021-01-03`, `infinity | -infinity | epoch | 0001-01-01 | 0001-12-31 BC | 0044-03-15 BC
		4714-11-24 BC | 5874897-12-31 | 300000-01-01 | 1582-10-10 | 2024-03-31 | 1900-02-28 | 10000-01-01`).with((*generator).day),
	"time":        valuesOf("time", `12:00 | 01:02:03 | 18:30:15.25`, `00:00 | 24:00 | 23:59:59.999999 | 00:00:00.000001 | 11:59:59.5 | 12:00:00.0005`).with((*generator).clock),
	"timetz":      valuesOf("timetz", `12:00+00 | 01:02:03-05 | 18:30:15.25+05:30`, `00:00+15:59 | 24:00-15:59 | 23:59:59.999999+00 | 13:00+01 | 10:00:00.5-00:30:15`),
	"timestamp":   valuesOf("timestamp", ordinaryTimes, edgeTimes).with((*generator).moment),
	"timestamptz": valuesOf("timestamptz", ordinaryTimes+` | 2024-06-01 10:00+05:30`, edgeTimes).with((*generator).moment),
	"interval": valuesOf("interval", `1 day | 2 hours | 1 mon | 1 year 2 mons 3 days 04:05:06.5 | -3 days | 15 min | 1 week | 90 sec`, `0 | infinity | -infinity | 24 hours
		1 mon -1 day | -1 year +2 days -00:00:01 | 1 microsecond | 178956970 years | -178956970 years | 2147483647 days | -2147483648 days | 2000000000 hours
		30 days | 1.5 mons | P1Y2M3DT4H | 100:00:00.999999 | -0.5 sec | 1234 years 11 mons | 1 day ago | 3-4 5 6:07`).scattered((*generator).span),
	"uuid": valuesOf("uuid", `a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | c232ab00-9414-11ec-b3c8-9f6bdeced846`,
		`00000000-0000-0000-0000-000000000000 | {FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF} | 017f22e2-79b0-7cc3-98c4-dc0c0c07398f | 00000000-0000-1000-8000-000000000000`),
	"oid":   valuesOf("oid", `1 | 23 | 100000`, `0 | 4294967295 | 2147483648`),
	"json":  valuesOf("json", ordinaryJSON, edgeJSON),
	"jsonb": valuesOf("jsonb", ordinaryJSON, edgeJSON),
	"jsonpath": valuesOf("jsonpath", `$.a | $[*] | $ | $.b[1] | $[*] ? (@ > 1) | $.a == 1 | $.*`,
		`strict $.a | $.** | $[last] | $.size() | $[0 to 1] | $.type() | $a | $[*].a + 1 | exists($.b) | $.double() | strict $[5] | $ ? (@ starts with "a")`),
	"inet": valuesOf("inet", `10.1.2.3 | 10.1.2.3/8 | 10.1.0.0/16 | 192.168.1.226/24 | 9.255.0.1 | 2001:db8::1/64`,
		`0.0.0.0/0 | 255.255.255.255 | ::1 | ::/0 | ::ffff:1.2.3.4 | ::4.3.2.1/24 | 10.1.2/24 | 1:0:2:0:0:3:0:0/127 | 010.001.2.3/031`),
	"cidr":           valuesOf("cidr", `10.0.0.0/8 | 10.1/16 | 192.168.1 | 10.1.2.3 | 2001:db8::/32`, `0/0 | 224 | 128.1 | 0x0a01 | 240 | ::/0 | ::ffff:1.2.3.0/120 | 1:0:2::/48 | 10.128/9`),
	`"bit"`:          valuesOf(`"bit"`, `0101 | 1100 | 0000 | 1111`, ` | 1 | 0 | x1F | 101000001 | xFFFFFFFF | x8000000000000001 | x123456789`).storedAs("bit(4)"),
	"varbit":         valuesOf("varbit", `1 | 10 | 0101 | 110 | 1100`, ` | 0 | 00 | xA5 | 101000001`).storedAs("varbit(6)"),
	"money":          valuesOf("money", `1 | 2.50 | -0.05 | $1,234.56 | 0 | 120119.2`, `(7) | 0.005 | 1- | 92233720368547758.07 | -92233720368547758.07 | 1000000 |  $ -3.999`),
	"int4range":      valuesOf("int4range", `[1,3) | [2,5] | (0,4) | [3,12) | [5,6) | empty`, `(,) | (,2] | [3,) | [-2147483648,2147483647) | (1,2) |  [ 4 , 4 ] `),
	"int8range":      valuesOf("int8range", `[1,3) | [2,10] | [3,1000) | empty`, `(,) | (,0] | [10,) | [-9223372036854775808,9223372036854775807)`),
	"numrange":       valuesOf("numrange", `[1.00,2.00) | [2.00,10.25] | (0.50,2.00] | (2.00,99.99) | empty`, `(,) | (,1.00] | [2.00,2.00] | [-Infinity,NaN) | ("-0.05",)`),
	"daterange":      valuesOf("daterange", `[2000-01-01,2021-01-03) | [2021-01-03,2024-02-29] | empty`, `(,) | (-infinity,infinity) | [0044-03-15 BC,) | [2000-01-01,infinity]`),
	"tstzrange":      valuesOf("tstzrange", `[2000-01-01,2023-01-31 12:00) | [2023-01-31 12:00,2024-02-29 13:14:15] | empty`, `(,) | (-infinity,epoch] | [epoch,)`),
	"int4multirange": valuesOf("int4multirange", `{[1,3)} | {[1,2),[4,6)} | {[2,4),[5,12),[30,31)} | {}`, `{(,)} | {(,0),[3,)} | { empty , [1,2] , [3,4] }`),
	"nummultirange":  valuesOf("nummultirange", `{[1.00,2.00)} | {[0.50,1.00),(1.00,10.25]} | {}`, `{(,)} | {(,0.50],[99.99,)}`),
	"macaddr":        valuesOf("macaddr", `08:00:2b:01:02:03 | 08-00-2B-01-02-04`, `0800.2b01.0205 | 08002b:010206 | ffffffffffff | 0:0:0:0:0:0`),
	"macaddr8":       valuesOf("macaddr8", `08:00:2b:01:02:03 | 08:00:2b:01:02:03:04:05`, `0800.2b01.0203.0406 | ffffffffffffffff`),
	"pg_lsn":         valuesOf("pg_lsn", `0/1 | 16/B374D848`, `0/0 | FFFFFFFF/ffffffff | 80000000/0`),
	"tsvector":       valuesOf("tsvector", `a b | a:1 b:2A | ab:3,1 | b | a:2`, ` | 'it''s' é:16384 | a:1B a:1C | a:1A | abc`),
	"mood":           valuesOf("mood", `sad | ok | happy`, `so so | ok`),
}

const createMood = `CREATE TYPE mood AS ENUM ('sad', 'so so', 'ok', 'happy')`

var typeNames = slices.Sorted(maps.Keys(typeDomains))

// domainNamed returns a type's domain, a vocabulary, or the arrays of either.
func domainNamed(name string) domain {
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		return domain{sqlType: domainNamed(element).sqlType + "[]"}
	} else if d, isType := typeDomains[name]; isType {
		return d
	}
	return vocabularies[name]
}

func (g *generator) decimal() string {
	return fmt.Sprintf("%.2f", float64(g.IntN(2_000_000)-500_000)/pick(g, 100.0, 10_000))
}

func integerOf(bits int) func(*generator) string {
	return func(g *generator) string { return fmt.Sprint(pick(g, "", "-"), g.Int64()>>(63-bits+g.IntN(bits))) }
}

// longDecimal has up to 42 digits, and so takes each form of a numeric vector. It ends in no zero.
func (g *generator) longDecimal() string {
	digits := fmt.Sprintf("%d%d%019d", g.Int64(), g.Int64(), g.Int64())[:1+g.IntN(41)] + "7"
	point := g.IntN(len(digits) + 1)
	return pick(g, "", "-") + "0" + digits[:point] + "." + digits[point:]
}

func (g *generator) span() string {
	return fmt.Sprintf("%d mons %d days %.6f sec", g.IntN(60)-20, g.IntN(800)-300, g.NormFloat64()*1e5)
}

func (g *generator) day() string {
	return fmt.Sprintf("%d-%02d-%02d", 1975+g.IntN(60), 1+g.IntN(12), 1+g.IntN(28))
}

func (g *generator) clock() string {
	return fmt.Sprintf("%02d:%02d:%02d%s", g.IntN(24), g.IntN(60), g.IntN(60), pick(g, "", "", fmt.Sprint(".", g.IntN(1_000_000))))
}

func (g *generator) moment() string { return g.day() + " " + g.clock() }

// spelling returns the text of a value of a domain.
func (g *generator) spelling(name string, edge bool) string {
	if element, isArray := strings.CutSuffix(name, "[]"); isArray {
		return g.arraySpelling(element, edge)
	}
	switch d := domainNamed(name); {
	case edge && d.scatter != nil && g.chance(40):
		return d.scatter(g)
	case edge:
		return pick(g, d.edge...)
	case d.invent != nil && g.chance(60):
		return d.invent(g)
	default:
		return pick(g, d.ordinary...)
	}
}

var elementEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (g *generator) arraySpelling(element string, edge bool) string {
	shape := pick(g, "{?}", "{?,?}", "{?,?}", "{?,?,?}", "{?,?,?,?}")
	if edge {
		shape = pick(g, "{}", "{NULL}", "{?,NULL,?}", "{?,?}", "{{?,?},{?,?}}", "{{?},{NULL},{?}}", "{{{?,?}}}", "[0:1]={?,?}", "[-3:-1]={?,?,?}", "[2:3][-1:0]={{?,?},{NULL,?}}")
	}
	var text strings.Builder
	for i, part := range strings.Split(shape, "?") {
		if i > 0 {
			text.WriteString(`"` + elementEscaper.Replace(g.spelling(element, edge)) + `"`)
		}
		text.WriteString(part)
	}
	return text.String()
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// misspelt returns text with a slip of the finger.
func (g *generator) misspelt(text string) string {
	letters := []rune(text)
	at := g.IntN(len(letters) + 1)
	return string(letters[:at]) + pick(g, "", "", " ", "0", "9", "-", "+", ".", ":", ",", "e", "_", `"`, "T") + string(letters[min(at+g.IntN(2), len(letters)):])
}

// sampleColumn names a column of the table samples. Each domain has two of ordinary values, and one of edge values.
func sampleColumn(domain string, n int) string {
	return fmt.Sprint(strings.NewReplacer(`"`, "", "[]", "s").Replace(domain), "_", n)
}

const edgeColumn = 2

// createSamples returns the statements that make the table samples.
func (g *generator) createSamples(rows int) []string {
	columns, tuples := []string{"id int4", "part int4"}, make([]string, rows)
	for row := range tuples {
		tuples[row] = fmt.Sprintf("(%d, %d", row, g.IntN(3))
	}
	for _, scalar := range slices.Concat(typeNames, slices.Sorted(maps.Keys(vocabularies))) {
		for _, name := range []string{scalar, scalar + "[]"} {
			for n := range edgeColumn + 1 {
				d := domainNamed(name)
				if n == 0 && d.narrow != "" {
					d.sqlType = d.narrow
				}
				columns = append(columns, sampleColumn(name, n)+" "+d.sqlType)
				for row := range tuples {
					if n > 0 && g.chance(12) {
						tuples[row] += ", NULL"
					} else {
						tuples[row] += ", " + quoted(g.spelling(name, n == edgeColumn))
					}
				}
			}
		}
	}
	statements := []string{createMood, "CREATE TABLE samples (" + strings.Join(columns, ", ") + ")"}
	for some := range slices.Chunk(tuples, 200) {
		statements = append(statements, "INSERT INTO samples VALUES "+strings.Join(some, "), ")+")")
	}
	return statements
}
