package jsonfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// read returns a file's columns and then its rows, a line each. Its sample is the first chunk.
func read(input io.Reader) (lines []string, _ error) {
	env := function.NewEnv(context.Background())
	f, err := Open("f", input, 1)
	if err != nil {
		return nil, err
	}
	request, columns := Request{Closed: true, Whole: !f.Keyed()}, f.Columns()
	if request.Whole {
		columns = []catalog.Column{{Name: WholeColumn, Type: types.JSONB}}
	}
	var heading []string
	for _, column := range columns {
		t := cmp.Or(column.Type, types.Text)
		request.Wanted, request.Known = append(request.Wanted, tabular.Wanted{Name: column.Name, Type: t, Guessed: true}), append(request.Known, column.Name)
		heading = append(heading, column.Name+" "+t.Kind.Info().Name)
	}
	lines = append(lines, strings.Join(heading, ", "))
	feed := f.Feed(env, request)
	for err == nil {
		var morsel plan.Morsel
		morsel, err = feed.Next()
		if morsel == nil {
			break
		}
		err = morsel(func(b *vector.Batch) error {
			for row := range b.Len {
				cells := slices.Repeat([]string{"NULL"}, len(b.Columns))
				for i, v := range b.Columns {
					if !v.IsNull(row) {
						cells[i] = codec.FormatValue(env, v.Type, v.Value(row))
					}
				}
				lines = append(lines, strings.Join(cells, "|"))
			}
			return nil
		})
	}
	return lines, err
}

func shown(content string) string {
	lines, err := read(strings.NewReader(content))
	if err != nil {
		return string(sqlerr.From(err).Code) + " " + err.Error()
	}
	return strings.Join(lines, "\n")
}

func TestTypes(t *testing.T) {
	for content, want := range map[string]string{
		`{"n":1,"s":"é\n\"\ud83d\ude00","b":true} {"z":null,"n":-9223372036854775808}`:                  "n int8, s text, b bool, z text\n1|é\n\"😀|t|NULL\n-9223372036854775808|NULL|NULL|NULL",
		`{"n":1}{"n":0.10}{"n":1e3}{"n":12345678901234567890}{"n":NaN}`:                                 "n numeric\n1\n0.10\n1000\n12345678901234567890\nNaN",
		`[{"v":1},{"v":"1"},{"v":{"b":[1,"]"],"a":2}}]`:                                                 "v jsonb\n1\n\"1\"\n{\"a\": 2, \"b\": [1, \"]\"]}",
		`{"d":"2024-01-31","t":"2024-01-31","z":"2024-01-31T10:00:00.5+02:00"}{"t":"2024-01-31 10:00"}`: "d date, t timestamp, z timestamptz\n2024-01-31|2024-01-31 00:00:00|2024-01-31 08:00:00.5+00\nNULL|2024-01-31 10:00:00|NULL",
		`{"d":"2024-02-30","zip":"08001","t":"2024-01-31T10:00Z"}{"t":"2024-01-31T10:00"}`:              "d text, zip text, t text\n2024-02-30|08001|2024-01-31T10:00Z\nNULL|NULL|2024-01-31T10:00",
		`{"id":1,"ID":2,"id":3,"":4}`:                                                                   "id int8, ID int8, column3 int8\n3|2|4",
		"[1,2]\n[3]\n":                                                                                  "json jsonb\n[1, 2]\n[3]",
		` [ 1, {"a":1} ] `:                                                                              "json jsonb\n1\n{\"a\": 1}",
		"[]":                                                                                            "",
	} {
		if got := shown(content); got != want {
			t.Errorf("%s gives %q", content, got)
		}
	}
}

// filler makes a chunk of few records.
var filler = strings.Repeat(`}],\"{ `, 3000)

func TestEveryLayoutIsCutBetweenRecords(t *testing.T) {
	const count = 120
	var records []string
	want := "n int8, v jsonb"
	for n := range count {
		records = append(records, fmt.Sprintf("{\"n\":%d,~\"v\":[~{}~,\"%s\"~]~}", n, filler))
		want += fmt.Sprintf("\n%d|[{}, \"%s\"]", n, filler)
	}
	for _, space := range []string{"", "\n"} {
		for _, layout := range [][3]string{{"", "\r\n", ""}, {"", "", "\n"}, {"[", ",", "]"}, {"\n[\n", "\n,\n", "\n]\n"}} {
			if got := shown(strings.ReplaceAll(layout[0]+strings.Join(records, layout[1])+layout[2], "~", space)); got != want {
				t.Errorf("%q with %q: %.200s", layout, space, got)
			}
		}
	}
}

func TestAFaultNamesItsLine(t *testing.T) {
	const rows = 60
	early := strings.Repeat(`{"n":1,"d":"2024-01-31","v":[],"s":"`+filler+"\"}\n", rows)
	for late, code := range map[string]string{
		`{"n":1.5}`: "42804", `{"n":"1"}`: "42804", `{"s":1}`: "42804", `{"d":"2024-01-31 10:00"}`: "42804", `{"d":"today"}`: "42804", `{"new":1}`: "42804", `7`: "42804",
		`{"n":1`: "22P04", `{"n":01}`: "22P04", `{"n":1,}`: "22P04", `{n:1}`: "22P04", `{"s":"\x"}`: "22P04", `{"s":"a`: "22P04", `{"v":[1`: "22P04",
		`{"v":[1,]}`: "22P02", `{"s":"\u0000"}`: "22P05", "{\"s\":\"\xe9\"}": "22021", `{"v":` + strings.Repeat("[", 2000): "54000",
	} {
		if got := shown(early + late + "\n{}\n"); !strings.HasPrefix(got, fmt.Sprintf("%s f, line %d: ", code, rows+1)) {
			t.Errorf("%.40s gives %.200s", late, got)
		}
	}
	for _, content := range []string{`[{"n":1}`, `[{"n":1},`, `[{"n":1},]`, `[{"n":1}{"n":2}]`, `[{"n":1}] x`, `{"n":1},{"n":2}`} {
		if got := shown(content); !strings.HasPrefix(got, "22P04 f, line 1: ") {
			t.Errorf("%s gives %s", content, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"a":[1,{"b":"\u00e9"}],"c":-1.5e3,"a longer key":"2024-01-31T10:00:00Z"}`)
	f.Add(`[{"a":true},null]`)
	f.Fuzz(func(t *testing.T, content string) {
		_, err := read(strings.NewReader(content))
		if sqlerr.Is(err, sqlerr.BadCopyFileFormat) && json.Valid([]byte(content)) {
			t.Error(err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	var content []byte
	for n := 0; len(content) < 16<<20; n++ {
		content = fmt.Appendf(content, `{"id":%d,"time":"2024-01-31T10:00:%02dZ","user":%d,"kind":"click","url":"https://shop.example/items/%[3]d?ref=%[3]x","amount":%[1]d.25,"mobile":true,`+
			`"device":{"os":"os-1","version":%[2]d,"tags":["t1","t%[2]d"]}}`+"\n", n, n%60, n*7919%1000003)
	}
	env, request := function.NewEnv(b.Context()), Request{}
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		f, err := Open("f", bytes.NewReader(content), 1)
		if err != nil {
			b.Fatal(err)
		}
		request.Wanted, request.Known = nil, catalog.Names(f.Columns())
		for _, column := range f.Columns() {
			request.Wanted = append(request.Wanted, tabular.Wanted{Name: column.Name, Type: column.Type, Guessed: true})
		}
		feed := f.Feed(env, request)
		for morsel, _ := feed.Next(); morsel != nil; morsel, _ = feed.Next() {
			if err := morsel(func(*vector.Batch) error { return nil }); err != nil {
				b.Fatal(err)
			}
		}
	}
}
