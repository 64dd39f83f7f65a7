package csv

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// write formats values as rows of width text columns.
func write(t fataler, env *function.Env, options string, width int, values []types.Value) ([]byte, error) {
	builders, batch := make([]*vector.Builder, width), &vector.Batch{Len: len(values) / width}
	for i := range builders {
		builders[i] = vector.NewBuilder(types.Text, nil)
		for row := range batch.Len {
			builders[i].AppendValue(values[row*width+i])
		}
		batch.Columns = append(batch.Columns, builders[i].Vector())
	}
	w := mustFormat(t, To, textColumns[:width], options).NewWriter(env)
	out, err := w.AppendHeader(nil)
	for row := 0; row < batch.Len && err == nil; row++ {
		out, err = w.AppendRow(out, batch, row)
	}
	return w.AppendTrailer(out), err
}

var textColumns = []Column{{Name: "a", Type: types.Text}, {Name: "b,", Type: types.Text}, {Name: "c", Type: types.Text}}

func TestWrite(t *testing.T) {
	env := function.NewEnv(t.Context())
	values := []types.Value{types.Null, {Bytes: ""}, {Bytes: `\.`}, {Bytes: "é,\"\t\n"}}
	for _, test := range []struct {
		options string
		width   int
		want    string
	}{
		{"delimiter=, header=on", 2, "a,b\\,\n\\N,\n\\\\.,é\\,\"\\t\\n\n"},
		{"format=csv header=on", 2, "a,\"b,\"\n,\"\"\n\\.,\"é,\"\"\t\n\"\n"},
		{"format=csv encoding=latin1", 1, "\n\"\"\n\"\\.\"\n\"\xe9,\"\"\t\n\"\n"},
		{`format=csv escape=\ null=- force_quote=(a)`, 2, "-,\n\"\\\\.\",\"é,\\\"\t\n\"\n"},
	} {
		if got, err := write(t, env, test.options, test.width, values); string(got) != test.want || err != nil {
			t.Errorf("(%s): got %q, %v; want %q", test.options, got, err, test.want)
		}
	}
	if _, err := write(t, env, "encoding=koi8r", 1, values); !sqlerr.Is(err, sqlerr.UntranslatableCharacter) {
		t.Errorf("é in KOI8R: %v", err)
	}
}

func TestWriteProtectsCharactersAndNotTheirBytes(t *testing.T) {
	for _, test := range []struct{ options, value, want string }{
		{"encoding=sjis delimiter=|", "表ポ¥|", "\x95\x5c\x83\x7c\\\\\\|\n"},
		{"encoding=sjis format=csv delimiter=|", "ポ", "\x83\x7c\n"},
		{`encoding=big5 format=csv escape=\`, `功"`, "\"\xa5\x5c\\\"\"\n"},
		{"", "\ufeffa", "\\\ufeffa\n\ufeffa\n"},
		{"format=csv", "\ufeffa", "\"\ufeffa\"\n\ufeffa\n"},
	} {
		values := slices.Repeat([]types.Value{{Bytes: test.value}}, strings.Count(test.want, "\n"))
		if got, err := write(t, function.NewEnv(t.Context()), test.options, 1, values); string(got) != test.want || err != nil {
			t.Errorf("(%s): got %q, %v; want %q", test.options, got, err, test.want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	env := function.NewEnv(t.Context())
	formats := []string{
		"", "delimiter=, header=on", "format=csv", "format=csv header=on encoding=latin1",
		`format=csv quote=' escape=\ null=N`, "format=binary",
	}
	value := rapid.OneOf(rapid.Just(types.Null), rapid.Custom(func(t *rapid.T) types.Value {
		return types.Value{Bytes: rapid.StringOf(rapid.RuneFrom([]rune("aN1é.,\\\"'\t\r\n"))).Draw(t, "text")}
	}))
	rapid.Check(t, func(t *rapid.T) {
		options, width := rapid.SampledFrom(formats).Draw(t, "options"), rapid.IntRange(1, 3).Draw(t, "width")
		count := width * rapid.IntRange(0, 30).Draw(t, "rows")
		want := rapid.SliceOfN(value, count, count).Draw(t, "values")
		file, err := write(t, env, options, width, want)
		if err != nil {
			t.Fatal(err)
		}
		var got []types.Value
		source := Source{Input: bytes.NewReader(file), MorselRows: rapid.IntRange(1, 20).Draw(t, "morsel")}
		err = read(env, mustFormat(t, From, textColumns[:width], options), source, func(batch *vector.Batch) error {
			for i := range batch.Len * width {
				got = append(got, batch.Columns[i%width].Value(i/width))
			}
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q reads as %v, %v", file, got, err)
		}
	})
}
