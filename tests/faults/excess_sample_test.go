package faults_test

import (
	"github.com/shoaldb/shoal/sql/value/types"
)

// What stands for a polymorphic argument.
var (
	elementTypes = []types.Type{types.Text, types.Int4, types.JSONB, types.Numeric}
	anyTypes     = []types.Type{types.Text, types.JSONB, types.Bytea, types.Record, types.ArrayOf(types.Text), types.ArrayOf(types.Int4)}
)

func canBeLarge(t types.Type) bool { return t.Kind >= types.KindAny || t.Layout() == types.LayoutBytes }

var (
	documents = []string{
		`repeat('[', 11000) || repeat(']', 11000)`,
		`repeat('{"b": 1, "a": ', 5000) || '"' || repeat('x', 1000000) || '"' || repeat('}', 5000)`,
		`'[' || repeat('1,', 500000) || '2]'`,
		`'[' || repeat('{"a": null},', 4000) || '[]]'`,
		`'"' || repeat('\u0001', 1000000) || '"'`,
		`SELECT json_object_agg(n, n)::text FROM generate_series(1, 100000) n`,
	}
	// Some texts are just too short to be guarded, and some are words that a function needs in order to go on.
	texts = append([]string{
		`repeat('a', 12000000)`, `repeat('a', 60000)`, `repeat('é', 30000) || 'b'`, `repeat('a', 500000) || 'b' || repeat('a', 500000)`,
		`'%' || repeat('a_', 30000) || 'b%'`, `repeat('_%', 2000000)`, `repeat('a.', 2000000) || 'a'`, `repeat('%1$s', 15000)`, `repeat('\&', 30000)`,
		`repeat('9', 1500000)`, `repeat('9', 60000)`, `repeat('1 ', 2000000)`, `repeat('"\''', 2000000)`, `repeat(chr(65018), 1500000)`, `repeat('(', 1000000)`,
		`repeat('()', 200000)`, `repeat('(1,1),', 500000) || '(1,1)'`, `repeat('<a>', 1000000)`, `repeat('a&', 500000) || 'a'`, `repeat('Month', 500000)`,
		`SELECT string_agg(chr(n), '') FROM generate_series(65536, 265536) n`,
		`'a'`, `''`, `'g'`, `'(a*)*\1b'`, `'base64'`, `'escape'`, `'NFKD'`, `'sha512'`,
	}, documents[:3]...)
	numbers = []string{`'NaN'`, `0.5`, `repeat('9', 131000)`, `'0.' || repeat('0', 16000) || '1'`, `'1.' || repeat('0', 16000) || '1'`, `'-' || repeat('9', 5000)`, `30000`}
	samples = map[types.Kind][]string{
		types.KindJSON: documents, types.KindJSONB: documents, types.KindNumeric: numbers,
		types.KindText: texts, types.KindVarchar: texts[:6], types.KindChar: texts[:6], types.KindCIText: texts[:6], types.KindName: {`'a'`},
		types.KindBytea:  {`repeat('a', 12000000)`, `repeat('\000', 2000000)`, `repeat('a_', 30000)`, `'%' || repeat('a_', 500000) || 'b%'`, `'a'`},
		types.KindBit:    {`repeat('0', 500000)::varbit`, `repeat('01', 5000000)::varbit`},
		types.KindVarbit: {`repeat('0', 500000)`, `repeat('01', 5000000)`},
		types.KindJSONPath: {
			`'$.**.**.**'`, `'$.** ? (@.** == $.**)'`, `'$' || repeat('.keyvalue()', 2000)`, `'$[*] ? ($[0 to last] > 2)'`, `'$.**.keyvalue().id'`,
			`'$' || repeat(' ? (exists($[0 to last]', 500) || repeat('))', 500)`, `'$.** ? (@ like_regex "(x*)*\\1y")'`, `repeat('1e60000 * 0 + ', 15) || '$.size()'`,
		},
		types.KindRecord:        {nested(40, "ROW(", `'"'`, ")"), nested(1000, "ROW(", "NULL", ")"), "ROW(repeat('x', 9000000), array_fill(1, ARRAY[500000]))"},
		types.KindNumRange:      {`'[1,' || repeat('9', 131000) || ')'`, `'(,)'`},
		types.KindNumMultirange: {`SELECT range_agg(numrange(n, n + 0.5)) FROM generate_series(1, 50000) n`, `'{[1,2)}'`},
		types.KindTSVector:      {`SELECT string_agg(n::text, ' ') FROM generate_series(1, 100000) n`},
		types.KindTSQuery:       {`repeat('a&', 10000) || 'a'`},
		types.KindInt2:          {"32767", "-32768", "1"},
		types.KindInt4:          {"2147483647", "-2147483648", "200000000", "30000000", "4000000", "30000", "1"},
		types.KindInt8:          {"9223372036854775807", "-9223372036854775808", "30000", "1"},
		types.KindFloat4:        {"3e38", "1e-38"},
		types.KindFloat8:        {"1e308", "1e-308", "'NaN'"},
		types.KindBool:          {"true", "false"},
		types.KindDate:          {"'5874897-12-31'", "'4714-11-24 BC'"},
		types.KindTimestamp:     {"'294246-01-01'", "'4714-11-24 BC'"},
		types.KindTimestampTZ:   {"'294246-01-01'", "'4714-11-25 BC'"},
		types.KindInterval:      {"'178000000 years'", "'1 microsecond'", "'-2000000000 days'"},
		types.KindTime:          {"'24:00'"},
		types.KindTimeTZ:        {"'24:00+15'"},
		types.KindInet:          {"'::1/3'"},
		types.KindCIDR:          {"'::/0'"},
		types.KindMAC:           {"'08:00:2b:01:02:03'"},
		types.KindMAC8:          {"'08:00:2b:01:02:03'"},
		types.KindUUID:          {"gen_random_uuid()"},
		types.KindMoney:         {"'92233720368547758.07'"},
		types.KindRegClass:      {"'numbers'"},
		types.KindOID:           {"4294967295"},
	}
	arrays = map[types.Kind][]string{
		types.KindText: {
			`'{' || repeat('a,', 400000) || 'b}'`, `'{' || repeat('NULL,', 60000) || 'b}'`, `'{' || repeat('0,', 10000) || '0}'`,
			`ARRAY[repeat('a', 6000000), repeat('(a*)*\1b', 100)]`, `SELECT array_agg(n::text) FROM generate_series(1, 200000) n`,
		},
		types.KindJSONB:   {`ARRAY[repeat('[', 11000) || repeat(']', 11000)]`, `'{' || repeat('[],', 300000) || '1}'`},
		types.KindNumeric: {`'{' || repeat('1e5000,', 500) || '1}'`, `'{' || repeat('1,', 300000) || '2}'`},
		types.KindInt4:    {`'{' || repeat('1,', 800000) || '2}'`, `'{' || repeat('3,', 12000) || '4}'`, `'{30000000}'`, `'{1000,1000}'`},
	}
)

// samplesOf returns expressions that can be cast to a type. Of a type that has nothing large or extreme it has only null.
func samplesOf(t types.Type) []string {
	known := samples
	if t.Array {
		known = arrays
	}
	if known[t.Kind] == nil {
		return []string{"NULL"}
	}
	return known[t.Kind]
}
