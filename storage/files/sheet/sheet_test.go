package sheet

import (
	"bytes"
	"compress/gzip"
	"context"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// read returns a file's columns and then its rows, a line each, or else its error and the hint.
func read(content string, options Options) string {
	lines, err := readLines(content, options)
	if err != nil {
		return err.Error() + " " + sqlerr.From(err).Hint
	}
	return strings.Join(lines, "\n")
}

func readLines(content string, options Options) (lines []string, _ error) {
	env := function.NewEnv(context.Background())
	f, err := Open("f.csv", strings.NewReader(content), options)
	if err != nil {
		return nil, err
	}
	var positions []int
	var heading []string
	for i, column := range f.Columns() {
		positions, heading = append(positions, i), append(heading, column.Name+" "+column.Type.Kind.Info().Name)
	}
	lines = append(lines, strings.Join(heading, ", "))
	collect := func(b *vector.Batch) error {
		for row := range b.Len {
			cells := make([]string, len(b.Columns))
			for i, v := range b.Columns {
				cells[i] = "NULL"
				if !v.IsNull(row) {
					cells[i] = codec.FormatValue(env, v.Type, v.Value(row))
				}
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
		return nil
	}
	for feed := f.Feed(env, positions); ; {
		morsel, err := feed.Next()
		if morsel == nil {
			return lines, err
		} else if err := morsel(collect); err != nil {
			return nil, err
		}
	}
}

const clean = "id,name,zip,amount,day\n1,Zoë,08001,1234.50,2024-01-31\n2,\"a, \"\"b\"\"\",75001,-5.75,2024-02-09\n3,,29001,,2024-12-03\n"

func encoded(e encoding.Encoding, s string) string {
	s, _ = e.NewEncoder().String(s)
	return s
}

func zipped(s string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(s))
	_ = w.Close()
	return out.String()
}

func TestAFileAsPeopleSaveItGivesTheSameTable(t *testing.T) {
	const want = "id int8, name text, zip text, amount numeric, day date\n" +
		"1|Zoë|08001|1234.50|2024-01-31\n2|a, \"b\"|75001|-5.75|2024-02-09\n3|NULL|29001|NULL|2024-12-03"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, content := range map[string]string{
		"clean":              clean,
		"crlf":               with("\n", "\r\n"),
		"cr":                 with("\n", "\r"),
		"no last line end":   strings.TrimSuffix(clean, "\n"),
		"byte order mark":    "\ufeff" + clean,
		"utf-16":             encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean),
		"utf-16 unmarked":    encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), clean),
		"windows-1252":       encoded(charmap.Windows1252, clean),
		"gzip":               zipped(clean),
		"tabs":               with("a, ", "a, ", ",", "\t"),
		"decimal commas":     with("a, ", "a, ", "1234.50", "1.234,50", "5.75", "5,75", ",", ";"),
		"declared separator": "sep=;\n" + with("a, ", "a, ", ",", ";"),
		"thousands":          with("1234.50", `"1,234.50"`),
		"title":              "Sales report\nExported:,today\n\n" + clean,
		"padded title":       "Sales report,,,,\n,,,,\n" + clean,
		"blank rows":         with("31\n", "31\n\n,,,,\n"),
		"header's spelling":  with("id,name", " ID ,Name"),
		"header again":       with("31\n", "31\nid,name,zip,amount,day\n"),
		"trailing delimiter": with("\n", ",\n"),
		"padded":             with("a, ", "a, ", ",", ", "),
		"null marker":        with("29001,,", "29001,n/a,"),
		"day first":          with("2024-01-31", "31/01/2024", "2024-02-09", "9/2/2024", "2024-12-03", "03/12/2024"),
		"month first":        with("2024-01-31", "1/31/2024", "2024-02-09", "2/9/2024", "2024-12-03", "12/3/2024"),
		"months by name":     with("2024-01-31", "31-Jan-2024", "2024-02-09", `"Feb 9, 2024"`, "2024-12-03", "3 December 2024"),
	} {
		if got := read(content, Options{}); got != want {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestWhatIsAmbiguousNamesTheOptionThatSettlesIt(t *testing.T) {
	for _, c := range []struct {
		content, option string
		settled         Options
		want            string
	}{
		{"d,n\n01/02/2024,1\n", "date_order", Options{DateOrder: DayFirst}, "2024-02-01|1"},
		{"d,n\n31/12/69,1\n", "date_order", Options{DateOrder: DayFirst}, "2069-12-31|1"},
		{"a;b\n1.234;x\n", "decimal", Options{Decimal: ','}, "1234|x"},
		{"a,b\n\"1,234\",x\n", "decimal", Options{Decimal: ','}, "1.234|x"},
		{"land,2019,2020\nx,5,6\n", "header", Options{Header: new(true)}, "x|5|6"},
		{"a,b\nx,1\ny,2\nTotal,3\n", "footer_rows", Options{Footer: new(1)}, "y|2"},
		{"a,b\n,kg\nx,1\ny,2\n", "unit_rows", Options{Units: new(1)}, "b int8\nx|1\ny|2"},
		{"a,b\n,-\nx,1\ny,2\n", "unit_rows", Options{Units: new(0)}, "NULL|NULL\nx|1\ny|2"},
		{"price\n1,5\n2,5\n", "skip", Options{Delimiter: ';'}, "1.5\n2.5"},
		{encoded(charmap.Windows1251, "a,b\nМосква,1\n"), "encoding", Options{Encoding: "win1251"}, "Москва|1"},
	} {
		if got := read(c.content, Options{}); !strings.Contains(got, "option "+c.option) {
			t.Errorf("%q gives %s", c.content, got)
		}
		if got := read(c.content, c.settled); !strings.HasSuffix(got, c.want) {
			t.Errorf("%q, settled, gives %s", c.content, got)
		}
	}
}

func TestALateRowThatBreaksAGuessIsAnError(t *testing.T) {
	early := "n,d\n" + strings.Repeat("1,2024-01-31\n", 1000)
	for _, late := range []string{"007,2024-01-31", "1.5,2024-01-31", "NA,2024-01-31", "1,2024-01-31 10:00", "1,01/02/2024", "\xe9,2024-01-31", "1", "1,2024-01-31,x", `"1`} {
		if got := read(early+late+"\n", Options{SampleSize: 1}); !strings.HasPrefix(got, "f.csv, line 1002: ") {
			t.Errorf("%q gives %.100s", late, got)
		}
	}
	if got := read(early+"007,2024-01-31\n", Options{SampleSize: 1, Types: map[string]types.Type{"n": types.Int4}}); !strings.HasSuffix(got, "\n7|2024-01-31") {
		t.Errorf("with a chosen type: %.100s", got)
	}
}

func TestOddFiles(t *testing.T) {
	damaged := zipped(strings.Repeat(clean, 100))
	for content, want := range map[string]string{
		"1,2.5\n3,4\n":                            "column1 int8, column2 numeric\n1|2.5\n3|4",
		"a,A,,\"x\"\"); drop\"\n1,2,3,4\n":        "a int8, a_2 int8, column3 int8, x\"); drop int8\n1|2|3|4",
		"id,s\n12345678901234567890123,\"\"\n":    "id numeric, s text\n12345678901234567890123|",
		"a,b\n\"two\nlines\",1\n":                 "a text, b int8\ntwo\nlines|1",
		"t,v\n2024-01-31T10:00:00+02:00,1.2.10\n": "t timestamptz, v text\n2024-01-31 08:00:00+00|1.2.10",
		"":                       "f.csv: it has no rows ",
		damaged[:len(damaged)/2]: "f.csv: it is damaged or cut short: unexpected EOF ",
	} {
		if got := read(content, Options{}); got != want {
			t.Errorf("%.40q gives %q", content, got)
		}
	}
}

func FuzzReadNeverPanics(f *testing.F) {
	f.Add(clean)
	f.Add("sep=;\n\"a;\r1;2\n")
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := readLines(content, Options{}); sqlerr.Is(err, sqlerr.InternalError) {
			t.Error(err)
		}
	})
}
