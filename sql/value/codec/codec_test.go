package codec

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func typeNamed(name string, modifier types.Modifier) types.Type {
	name, array := strings.CutPrefix(name, "_")
	t, _ := types.ByName(name)
	if modifier.Set {
		t.Mod = modifier
	}
	t.Array = t.Array || array
	return t
}

func TestFormatsAgreeWithPostgreSQL(t *testing.T) {
	env := function.NewEnv(t.Context())
	for _, c := range cases {
		typ := typeNamed(c.typ, c.mod)
		value, err := ParseValue(env, typ, c.input)
		if err != nil || c.binary == "" {
			if !sqlerr.Is(err, sqlerr.Code(c.text)) {
				t.Errorf("%q as %s fails with %v, want %s", c.input, typ, err, c.text)
			}
			continue
		}
		binary := NewBinaryPrinter(env, typ).Append(nil, vector.FromValues(typ, value), 0)
		if text := FormatValue(env, typ, value); text != c.text || hex.EncodeToString(binary) != c.binary {
			t.Errorf("%q as %s is %q and %x, want %q and %s", c.input, typ, text, binary, c.text, c.binary)
		}
		if again, err := ParseBinaryValue(env, typ, string(binary)); err != nil || again != value {
			t.Errorf("%q as %s comes back from binary as %v, %v", c.input, typ, again, err)
		}
	}
}

func TestDamagedInputIsTheUsersError(t *testing.T) {
	env := function.NewEnv(t.Context())
	for _, c := range cases {
		typ := typeNamed(c.typ, c.mod)
		binary, _ := hex.DecodeString(c.binary)
		for parser, input := range map[*Parser]string{NewParser(env, typ): c.input, NewBinaryParser(env, typ): string(binary)} {
			for i := range len(input) {
				for _, damaged := range []string{input[:i], input[i:], input[:i] + input[i+1:], input[:i] + "\x7f" + input[i+1:]} {
					out := vector.NewBuilder(typ, nil)
					if err := parser.Parse(damaged, out); sqlerr.Is(err, sqlerr.InternalError) || (out.Len() == 1) != (err == nil) {
						t.Errorf("%q as %s gives %d rows and %v", damaged, typ, out.Len(), err)
					}
				}
			}
		}
	}
}

// common holds the types that have fast paths, with texts on and off them.
var common = []struct {
	typ              types.Type
	typical, pattern string
}{
	{types.Int4, "-1234567", ` ?-?\d{1,10}`},
	{types.Int8, "123456789012", `-?\d{1,19}`},
	{types.Float8, "1234.5678", `-?\d{1,3}\.\d{0,3}`},
	{typeNamed("numeric", mod(15, 2)), "12345.67", `-?\d{0,14}\.?\d{1,3}|NaN`},
	{typeNamed("numeric", mod(30, 10)), "12345.67", `-?\d{1,20}\.\d{0,3}`},
	{types.Date, "1998-12-01", `(19|20)\d\d-(0[1-9]|1[0-2])-[0-3][1-9]`},
	{types.TimestampTZ, "1998-12-01 10:11:12.5+02", `20\d\d-0[1-9]-1\d[ T][01]\d:[0-5]\d:[0-5]\d(\.\d{0,8})?(Z|[-+]0\d(:30)?)?`},
	{typeNamed("varchar", mod(12, 0)), "DELIVER", `[aé ]{0,13}`},
	{typeNamed("bpchar", mod(10, 0)), "TRUCK", `[a ]{0,10}é?`},
}

// A leading space keeps a number or a date off its fast path.
func TestColumnsAgreeWithSlowPaths(t *testing.T) {
	env := function.NewEnv(t.Context())
	for _, c := range common {
		prefix := strings.Repeat(" ", vector.Bit(c.typ.Category() != types.CategoryString))
		rapid.Check(t, func(t *rapid.T) {
			texts := rapid.SliceOfN(rapid.StringMatching(c.pattern), 1, 6).Draw(t, "texts")
			nulls := rapid.SliceOfN(rapid.Bool(), len(texts), len(texts)).Draw(t, "nulls")
			out := vector.NewBuilder(c.typ, nil)
			read, columnErr := NewParser(env, c.typ).ParseColumn(texts, nulls, out)
			for i, text := range texts[:min(read+1, len(texts))] {
				want, err := ParseValue(env, c.typ, prefix+text)
				if nulls[i] {
					want, err = types.Null, nil
				}
				if (err != nil) != (i == read) || columnErr == nil && out.Vector().Value(i) != want {
					t.Fatalf("%s stops at %d with %v; row %d should be %v, %v", c.typ, read, columnErr, i, want, err)
				}
			}
		})
	}
}

func TestCommonSpellingsDoNotAllocate(t *testing.T) {
	env := function.NewEnv(t.Context())
	for _, c := range common {
		parser, printer, out, text := NewParser(env, c.typ), NewPrinter(env, c.typ), vector.NewBuilder(c.typ, nil), make([]byte, 64)
		if n := testing.AllocsPerRun(10, func() {
			out.Reset()
			if err := parser.Parse(c.typical, out); err != nil {
				t.Fatal(err)
			}
			printer.Append(text[:0], out.Vector(), 0)
		}); n != 0 {
			t.Errorf("%s allocates %v times", c.typ, n)
		}
	}
}

func BenchmarkParseColumn(b *testing.B) {
	for _, c := range common {
		b.Run(c.typ.String(), func(b *testing.B) {
			parser, out := NewParser(function.NewEnv(b.Context()), c.typ), vector.NewBuilder(c.typ, nil)
			texts := slices.Repeat([]string{c.typical}, vector.BatchSize)
			for b.Loop() {
				out.Reset()
				if _, err := parser.ParseColumn(texts, nil, out); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(texts)), "ns/value")
		})
	}
}
