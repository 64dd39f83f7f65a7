package shred

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func vectorOf(documents []string) *vector.Vector {
	b := vector.NewBuilder(types.JSONB, nil)
	b.AppendStrings(documents)
	return b.Vector()
}

var (
	someKeys    = []string{`""`, `"0"`, `"a"`, `"\"a"`}
	someScalars = [][]string{
		{"0", "1", "-7", "999999999999999999"},
		{"1.0", "1.00", "-0.05", "0.000", "12", "0.00000000000000001"},
		{"1", "1000000000000000000", "-123456789012345678901234567890.5"},
		{"null", "true", `"01\u0001"`, `"]}, \"a\": "`, `""`, "5"},
	}
)

func drawValue(t *rapid.T, scalars []string, depth int) string {
	var items []string
	switch kind := rapid.IntRange(0, min(depth, 2)).Draw(t, "kind"); kind {
	case 0:
		return rapid.SampledFrom(scalars).Draw(t, "scalar")
	case 1:
		for _, key := range someKeys {
			if rapid.Bool().Draw(t, "present") {
				items = append(items, key+": "+drawValue(t, scalars, depth-1))
			}
		}
		return "{" + strings.Join(items, ", ") + "}"
	}
	for range rapid.SampledFrom([]int{0, 1, 2, maxElements + 1}).Draw(t, "length") {
		items = append(items, drawValue(t, scalars, depth-1))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

var someSteps = rapid.Custom(func(t *rapid.T) Step {
	index := rapid.IntRange(-1, maxElements).Draw(t, "index")
	return rapid.SampledFrom([]Step{
		{Key: rapid.SampledFrom(someKeys).Draw(t, "key")}, {Index: index, Indexes: true, Wraps: true}, {Key: `"0"`, Indexes: true},
	}).Draw(t, "step")
})

func TestPartsGiveWhatTheDocumentsHave(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var documents []string
		scalars := rapid.SampledFrom(someScalars).Draw(t, "scalars")
		for range 4 {
			documents = append(documents, slices.Repeat([]string{drawValue(t, scalars, 3)}, rapid.SampledFrom([]int{1, fewestValues}).Draw(t, "times"))...)
		}
		layout := Choose(vectorOf(documents))
		columns := Split(vectorOf(documents), layout, nil)
		for range 10 {
			steps := rapid.SliceOfN(someSteps, 0, 3).Draw(t, "steps")
			recipe := layout.Recipe(Path{Steps: steps})
			var values []*vector.Vector
			for _, number := range recipe.Parts {
				values = append(values, coded(columns[number].Values))
			}
			assembled, err := recipe.Assemble(values, nil, nil)
			if err != nil {
				t.Fatal(err)
			}
			got := make([]string, len(documents))
			for i, row := range columns[recipe.Parts[0]].Rows {
				got[row] = Follow(assembled.String(i), recipe.Rest)
			}
			for row, document := range documents {
				if want := Follow(document, steps); got[row] != want {
					t.Fatalf("%v of %s is %q, want %q", steps, document, got[row], want)
				}
			}
		}
	})
}

func TestKeysThatAllDifferMakeNoParts(t *testing.T) {
	var byID, wide []string
	for row := range 5000 {
		byID = append(byID, fmt.Sprintf(`{"u%d": 1, "scores": {"u%[1]d": 2}}`, row))
	}
	if layout := Choose(vectorOf(byID)); len(layout) != 2 || layout.Name(1) != `."scores"` {
		t.Errorf("the layout is %v", layout)
	}
	for key := range 1000 {
		wide = append(wide, fmt.Sprintf(`"%04d": 1`, key))
	}
	if layout := Choose(vectorOf(slices.Repeat([]string{"{" + strings.Join(wide, ", ") + "}"}, 20))); len(layout) != MaxParts {
		t.Errorf("a thousand keys made %d parts", len(layout))
	}
}

func TestASelectionReadsOnlyItsParts(t *testing.T) {
	documents := vectorOf(slices.Repeat([]string{`{"a": [{"b": 1, "c": 2}], "d": {"e": 3}, "f": 4}`}, fewestValues))
	layout := Choose(documents)
	columns := Split(documents, layout, nil)
	recipe := layout.Recipe(Path{Only: Selection{Partial: true, Keys: []string{`"a"`, `"c"`}, Whole: []string{`"d"`}}})
	var values []*vector.Vector
	for _, number := range recipe.Parts {
		values = append(values, columns[number].Values)
	}
	if got, err := recipe.Assemble(values, nil, nil); err != nil || len(values) != 6 || got.String(3) != `{"a": [{"c": 2}], "d": {"e": 3}}` {
		t.Errorf("%d parts gave %v, %v", len(values), got, err)
	}
}

func TestHolesWithoutValuesAreRefused(t *testing.T) {
	layout := Layout{{Kinds: Objects}, {Label: `"a"`, Kinds: Strings}}
	for _, templates := range [][]string{{"{\"a\": 01\x01}", "{\"a\": 01\x01}"}, {"{}"}, {"{\"a\": 00\x01}"}, {"{\"a\": ff\x01}"}} {
		if _, err := layout.Recipe(Path{}).Assemble([]*vector.Vector{vectorOf(templates), vectorOf([]string{`"x"`})}, nil, nil); !errors.Is(err, ErrMismatch) {
			t.Errorf("%q gave %v", templates, err)
		}
	}
}

func BenchmarkAssemble(b *testing.B) {
	var documents []string
	for row := range 1 << 16 {
		documents = append(documents, fmt.Sprintf(`{"at": "2024-01-01T%08d", "id": %[1]d, "kind": "k%d", "tags": ["t%d", "u%d"], "user": {"id": %d, "geo": {"city": "city %d", `+
			`"country": "c%[3]d"}, "plan": "free"}, "device": {"os": "os%[2]d", "mobile": true, "version": %[4]d}, "amount": %[6]d.50}`, row, row%5, row%40, row%7, row*7919%200000, row%900))
	}
	layout := Choose(vectorOf(documents))
	var values []*vector.Vector
	for _, column := range Split(vectorOf(documents), layout, nil) {
		values = append(values, coded(column.Values))
	}
	for b.Loop() {
		if _, err := layout.Recipe(Path{}).Assemble(values, nil, nil); err != nil {
			b.Fatal(err)
		}
	}
}

// coded gives text a dictionary.
func coded(v *vector.Vector) *vector.Vector {
	if v.IsScaled() {
		return v
	}
	var entries []string
	codes, known := make([]int32, v.Len), map[string]int32{}
	for row := range codes {
		if _, seen := known[v.Entry(row)]; !seen {
			known[v.Entry(row)], entries = int32(len(entries)), append(entries, v.Entry(row))
		}
		codes[row] = known[v.Entry(row)]
	}
	result := vectorOf(entries)
	result.Len, result.Codes = v.Len, codes
	return result
}
