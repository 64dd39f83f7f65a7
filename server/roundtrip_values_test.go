package server_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/charset"
)

// dice draws the parts of one random table.
type dice struct {
	*rand.Rand
	encoding *charset.Encoding
	// pieces are what strings are made of. The encoding holds them all.
	pieces []string
	labels []string // of the enum mood
	// beyondParquet allows the values that an export to Parquet refuses.
	beyondParquet bool
}

func newDice(seed uint64) *dice {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, 0)), encoding: charset.UTF8}
	d.beyondParquet = d.oneIn(3)
	for d.oneIn(2) || d.encoding == nil || d.encoding.CheckReadable() != nil {
		d.encoding = charset.Numbered(d.IntN(64))
	}
	d.pieces = []string{"a", "Z", "0", " ", ",", ";", "|", `"`, "'", `\`, ".", `\.`, `\N`, "NULL", "\n", "\r", "\r\n", "\n\\.\n", "\t", "\b", "\x01", "{", "}", "~"}
	// Some of these end in a backslash or a bar in SJIS, BIG5 or GBK, and one is a JIS 2004 pair.
	wide := strings.Fields("é Ж ש ก € 表 ポ 功 會 乗 ｱ 한 か゚ 😀 \ufffd \ufeff \ufeff")
	for range 20 {
		wide = append(wide, string(rune(0xa0+d.IntN(0x500))), string(rune(0x4e00+d.IntN(0x5200))))
	}
	for _, piece := range wide {
		there, _ := charset.Convert(piece, charset.UTF8, d.encoding)
		if back, _ := charset.Convert(there, d.encoding, charset.UTF8); back == piece {
			d.pieces = append(d.pieces, piece)
		}
	}
	d.labels = d.names(1 + d.IntN(5))
	return d
}

func (d *dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d *dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

// edgeOr returns one of the edges a third of the time.
func (d *dice) edgeOr(usual string, edges ...string) string {
	if d.oneIn(3) {
		return d.pick(edges...)
	}
	return usual
}

func (d *dice) repeat(count int, separator string, draw func() string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = draw()
	}
	return strings.Join(parts, separator)
}

func (d *dice) text() string {
	length := d.IntN(5)
	if d.oneIn(200) {
		length = d.IntN(3000)
	}
	return d.repeat(length, "", func() string { return d.pick(d.pieces...) })
}

func (d *dice) textUpTo(characters int) string {
	runes := []rune(d.text())
	if len(runes) > characters && runes[characters] == '\u309a' {
		characters-- // half of a pair may have no equivalent
	}
	return string(runes[:min(len(runes), characters)])
}

// names returns distinct identifiers.
func (d *dice) names(count int) (names []string) {
	for taken := map[string]bool{"": true}; len(names) < count; {
		if name := d.edgeOr(d.textUpTo(12), "a", "A", " a", "select", "a.b", "list", "element"); !taken[name] {
			names, taken[name] = append(names, name), true
		}
	}
	return names
}

func (d *dice) digits(count int) string {
	return d.repeat(count, "", func() string { return d.pick("0", "1", "4", "5", "7", "9", "9") })
}

func (d *dice) integer(bits int) string {
	least := int64(-1) << (bits - 1)
	return d.edgeOr(fmt.Sprint(int64(d.Uint64())>>(64-bits+d.IntN(bits))), "0", "-1", fmt.Sprint(least), fmt.Sprint(^least))
}

func (d *dice) float(value float64, bits int, edges ...string) string {
	return d.edgeOr(strconv.FormatFloat(value, 'g', -1, bits), append(edges, "NaN", "Infinity", "-Infinity", "-0", "0", "0.1")...)
}

func (d *dice) day() string {
	return fmt.Sprintf("%04d-%02d-%02d", 1+d.IntN(3000), 1+d.IntN(12), 1+d.IntN(28))
}

func (d *dice) clock() string {
	return fmt.Sprintf("%02d:%02d:%02d.%06d", d.IntN(24), d.IntN(60), d.IntN(60), d.IntN(1e6))
}

func (d *dice) moment() string {
	return d.edgeOr(d.day()+" "+d.clock()+d.pick("", "", " BC"), "infinity", "-infinity", "epoch", "4714-11-26 00:00 BC", "294247-01-08 23:59:59.999999", "1969-12-31 23:59:59.999999")
}

func (d *dice) jsonString() string { return string(must(json.Marshal(d.textUpTo(20)))) }

func (d *dice) json(depth int) string {
	switch choice := d.IntN(4); {
	case choice == 0 && depth > 0:
		return "[" + d.repeat(d.IntN(3), d.pick(",", " ,\n"), func() string { return d.json(depth - 1) }) + "]"
	case choice == 1 && depth > 0:
		return "{" + d.repeat(d.IntN(3), ",", func() string { return d.jsonString() + ":\t" + d.json(depth-1) }) + "}"
	}
	return d.pick("null", "true", "-0", "1.50", "1e40", d.integer(64), d.jsonString(), d.jsonString())
}

// array returns a literal of the elements that draw gives.
func (d *dice) array(draw func() string) string {
	element := func() string {
		if d.oneIn(5) {
			return "NULL"
		}
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(draw()) + `"`
	}
	length := d.IntN(4)
	list := func() string { return "{" + d.repeat(length, ",", element) + "}" }
	switch lower := d.IntN(9) - 4; {
	case !d.beyondParquet || length == 0 || d.oneIn(2):
		return list()
	case d.oneIn(2):
		return fmt.Sprintf("[%d:%d]=%s", lower, lower+length-1, list())
	}
	return "{" + d.repeat(1+d.IntN(2), ",", list) + "}"
}

// columnType is a type as a definition spells it, and a source of its values as text.
type columnType struct {
	name string
	draw func() string
}

// typeMaker chooses a type's modifier.
type typeMaker func(*dice) columnType

func plain(name string, draw func(*dice) string) typeMaker {
	return func(d *dice) columnType { return columnType{name, func() string { return draw(d) }} }
}

func listed(name string, values ...string) typeMaker {
	return plain(name, func(d *dice) string { return d.pick(values...) })
}

func withPrecision(name string, draw func(*dice) string) typeMaker {
	return func(d *dice) columnType { return plain(name+d.pick("", "", "(0)", "(3)", "(6)"), draw)(d) }
}

func withLength(name string) typeMaker {
	return func(d *dice) columnType {
		if length := d.IntN(12); length > 0 {
			return columnType{fmt.Sprintf("%s(%d)", name, length), func() string { return d.textUpTo(length) }}
		}
		return columnType{name, d.text}
	}
}

func numericType(d *dice) columnType {
	if d.oneIn(3) {
		return columnType{"numeric", func() string {
			return d.edgeOr(d.pick("", "-")+d.digits(1+d.IntN(25))+"."+d.digits(d.IntN(25)), "NaN", "Infinity", "-Infinity", "0.000", "1e300", "-1e-300")
		}}
	}
	precision := 1 + d.IntN(45)
	scale := d.IntN(precision+6) - 3
	return columnType{fmt.Sprintf("numeric(%d, %d)", precision, scale), func() string {
		if d.beyondParquet && d.oneIn(10) {
			return "NaN"
		}
		return fmt.Sprintf("%s%se%d", d.pick("", "-"), d.edgeOr(d.digits(1+d.IntN(precision)), "0", strings.Repeat("9", precision)), -scale)
	}}
}

func intervalType(d *dice) columnType {
	return columnType{"interval" + d.pick("", "", "(2)", " year", " day to minute", " hour to second(1)"), func() string {
		return d.edgeOr(fmt.Sprintf("%s months %s days %s microseconds", d.integer(30), d.integer(32), d.integer(62)), "0", "infinity", "-infinity", "-1 day +24:00")
	}}
}

func unsigned(d *dice) string { return d.edgeOr(fmt.Sprint(d.Uint32()), "0", "4294967295") }

// typeMakers is by the name in pg_type.
var typeMakers = map[string]typeMaker{
	"bool": listed("bool", "t", "f"),
	"int2": plain("int2", func(d *dice) string { return d.integer(16) }),
	"int4": plain("int4", func(d *dice) string { return d.integer(32) }),
	"int8": plain("int8", func(d *dice) string { return d.integer(64) }),
	"float4": plain("float4", func(d *dice) string {
		return d.float(float64(math.Float32frombits(d.Uint32())), 32, "1e-45", "3.4028235e38")
	}),
	"float8": plain("float8", func(d *dice) string {
		return d.float(math.Float64frombits(d.Uint64()), 64, "5e-324", "1.7976931348623157e308")
	}),
	"numeric": numericType,
	"text":    plain("text", (*dice).text),
	"varchar": withLength("varchar"),
	"bpchar":  withLength("bpchar"),
	"name":    plain("name", func(d *dice) string { return d.textUpTo(15) }),
	"char":    listed(`"char"`, "", "a", " ", `\`, `"`, "\n", `\200`, `\377`),
	"bytea": plain("bytea", func(d *dice) string {
		return `\x` + d.repeat(d.IntN(9), "", func() string { return d.edgeOr(fmt.Sprintf("%02x", d.IntN(256)), "00", "5c", "0a", "ff") })
	}),
	"date": plain("date", func(d *dice) string {
		return d.edgeOr(d.day()+d.pick("", "", " BC"), "infinity", "-infinity", "epoch", "4714-11-24 BC", "5874897-12-31")
	}),
	"time": withPrecision("time", func(d *dice) string { return d.edgeOr(d.clock(), "00:00", "24:00", "23:59:59.999999") }),
	"timetz": withPrecision("timetz", func(d *dice) string {
		return d.edgeOr(d.clock(), "00:00", "24:00") + d.pick("+00", "-08", "+05:45", "+15:59:59", "-15:59:59")
	}),
	"timestamp":   withPrecision("timestamp", (*dice).moment),
	"timestamptz": withPrecision("timestamptz", (*dice).moment),
	"interval":    intervalType,
	"uuid": plain("uuid", func(d *dice) string {
		return d.edgeOr(fmt.Sprintf("%016x%016x", d.Uint64(), d.Uint64()), strings.Repeat("0", 32), strings.Repeat("f", 32))
	}),
	"json":  plain("json", func(d *dice) string { return d.pick("", " ") + d.json(3) }),
	"jsonb": plain("jsonb", func(d *dice) string { return d.json(3) }),
	"jsonpath": plain("jsonpath", func(d *dice) string {
		return d.pick("$", "strict $.a[*] ? (@ > 1.50)", "$.**{1 to last}.size()", `$ ? (@ like_regex "^a\\." flag "i")`, "-$[0] * (2 + $x)", "$."+d.jsonString())
	}),
	"anyenum":      plain("mood", func(d *dice) string { return d.pick(d.labels...) }),
	"oid":          plain("oid", unsigned),
	"xid":          plain("xid", unsigned),
	"int2vector":   listed("int2vector", "", "1", "-32768 0 32767"),
	"oidvector":    listed("oidvector", "", "1", "0 23 4294967295"),
	"regclass":     listed("regclass", "-", "pg_class", "information_schema.tables", "4000000000"),
	"regtype":      listed("regtype", "-", "int4", "timestamptz[]", `"char"`, "mood", "4000000000"),
	"regproc":      listed("regproc", "-", "pg_backend_pid", "4000000000"),
	"regprocedure": listed("regprocedure", "-", "repeat(text,int)", "4000000000"),
	"regnamespace": listed("regnamespace", "-", "public", "pg_catalog", "4000000000"),
	"regrole":      listed("regrole", "-", "shoal", "4000000000"),
	"regoper":      listed("regoper", "0", "4000000000"),
	"regoperator":  listed("regoperator", "0", "4000000000"),
	"regcollation": listed("regcollation", "-", `"C"`, "4000000000"),
	"aclitem":      listed("aclitem", "shoal=arw/shoal", "=r/shoal"),
	"pg_node_tree": listed("pg_node_tree", "1"),

	"inet":   listed("inet", "10.1.2.3", "10.1.2.3/8", "0.0.0.0/0", "::1", "::ffff:1.2.3.4/100", "::1.2.3.4", "2001:db8::ff/64"),
	"cidr":   listed("cidr", "10", "192.168.1", "1.2.3.4", "::/0", "2001:db8::/32"),
	"bit":    listed("bit(9)", "000000000", "101000001", "111111111"),
	"varbit": listed("varbit", "", "0", "1", "xFF", "x00a1c"),
	"money": plain("money", func(d *dice) string {
		return d.edgeOr(d.integer(50)+".05", "-92233720368547758.08", "92233720368547758.07")
	}),
	"macaddr":        listed("macaddr", "08:00:2b:01:02:03", "ffffffffffff"),
	"macaddr8":       listed("macaddr8", "08:00:2b:01:02:03", "0000000000000000"),
	"tid":            listed("tid", "(0,0)", "(4294967295,65535)"),
	"cid":            plain("cid", unsigned),
	"xid8":           listed("xid8", "0", "7", "18446744073709551615"),
	"pg_lsn":         listed("pg_lsn", "0/0", "16/B374D848", "FFFFFFFF/FFFFFFFF"),
	"pg_snapshot":    listed("pg_snapshot", "1:1:", "10:20:10,14,15"),
	"txid_snapshot":  listed("txid_snapshot", "1:1:", "10:20:10,14,15"),
	"regconfig":      listed("regconfig", "-", "simple", "english"),
	"regdictionary":  listed("regdictionary", "-", "simple", "english_stem"),
	"refcursor":      plain("refcursor", (*dice).text),
	"int4range":      listed("int4range", "empty", "(,)", "[1,5]", "(,-2147483648]"),
	"int8range":      listed("int8range", "empty", "[1,)", "(-9223372036854775808,9223372036854775807)"),
	"numrange":       listed("numrange", "empty", "(1.50,1e40]", "[-Infinity,NaN)"),
	"daterange":      listed("daterange", "empty", "[0044-03-15 BC,2024-02-29]", "(-infinity,infinity]"),
	"tsrange":        listed("tsrange", "empty", "[2024-02-29 01:02:03.5,)"),
	"tstzrange":      listed("tstzrange", "empty", "(2000-01-01,2024-02-29 01:02:03+05]"),
	"int4multirange": listed("int4multirange", "{}", "{(,1),[3,4],[9,)}"),
	"int8multirange": listed("int8multirange", "{}", "{[1,2),[2,5)}"),
	"nummultirange":  listed("nummultirange", "{}", "{[1.0,2),(2,3.50]}"),
	"datemultirange": listed("datemultirange", "{}", "{[2000-01-01,2000-01-02],[2024-01-01,)}"),
	"tsmultirange":   listed("tsmultirange", "{}", "{[2000-01-01,2000-01-02],[2024-01-01,)}"),
	"tstzmultirange": listed("tstzmultirange", "{}", "{[2000-01-01,2000-01-02],[2024-01-01,)}"),
	"tsvector":       listed("tsvector", "", "b a:3,1A", `'it''s' 'a\\b':16383C`),
	"tsquery":        listed("tsquery", "", "a & !(b | c:*AB)", `'it''s' <2> (a <-> b)`),
	"xml":            listed("xml", "", "text", `<a b="1">&amp;<c/></a>`, `<?xml version="1.0" standalone="yes"?><a/>`),
	"point":          listed("point", "(1,2)", "(NaN,-1e300)"),
	"lseg":           listed("lseg", "[(1,2),(3,4.5)]"),
	"path":           listed("path", "[(1,2),(3,4)]", "((0,0))"),
	"box":            listed("box", "(1,2),(3,-4)", "0,0,0,0"),
	"polygon":        listed("polygon", "((0,0),(1,0),(0,1))"),
	"line":           listed("line", "{1,-1,0.5}", "(0,0),(0,1)"),
	"circle":         listed("circle", "<(1,2),3>", "0,0,0"),
}
