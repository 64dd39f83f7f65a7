package sheet

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/bytestream"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// read returns a file's columns and then its rows, a line each, or else its error and the hint.
func read(content string, options Options) string {
	lines, err := readLines(content, options)
	if err != nil {
		return err.Error() + " " + sqlerr.From(err).Hint
	}
	return strings.Join(lines, "\n")
}

// chosen gives a type to the columns of these names.
var chosen = map[string]types.Type{"chosen": types.Int4}

func readLines(content string, options Options) (lines []string, _ error) {
	env := function.NewEnv(context.Background())
	options.SampleSize = cmp.Or(options.SampleSize, 1<<20)
	text, err := bytestream.Text(strings.NewReader(content), "")
	if err != nil {
		return nil, err
	}
	f, err := Open("f.csv", text, options)
	if err != nil {
		return nil, err
	}
	var wanted []tabular.Wanted
	var heading []string
	for i, column := range f.Columns() {
		t := cmp.Or(chosen[column.Name], column.Type, types.Text)
		wanted = append(wanted, tabular.Wanted{Position: i, Name: column.Name, Type: t, Guessed: t != chosen[column.Name]})
		heading = append(heading, column.Name+" "+t.Kind.Info().Name)
	}
	feed, err := f.Feed(env, wanted)
	if err != nil {
		return nil, err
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
	for {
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
		"backslashes":        with(`""b""`, `\"b\"`),
		"short years":        with("2024-01-31", "1/31/24", "2024-02-09", "2/9/24", "2024-12-03", "12/3/24"),
		"trailing dots":      with("2024-01-31", "2024.01.31.", "2024-02-09", "2024. 02. 09.", "2024-12-03", "2024.12.03."),
		"gzip":               zipped(clean),
		"tabs":               with("a, ", "a, ", ",", "\t"),
		"decimal commas":     with("a, ", "a, ", "1234.50", "1.234,50", "5.75", "5,75", ",", ";"),
		"declared separator": "sep=;\n" + with("a, ", "a, ", ",", ";"),
		"trailing minus":     with("-5.75", "5.75-"),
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

func TestWhatIsAmbiguousShowsEachReadingAndItsOption(t *testing.T) {
	const twoRows = "Who,Went?,How?,\n,Answer,Bus,Bike\n1,Yes,Bus,\n2,No,,Bike\n"
	const loneQuotes = "id\ttitle\n1\t\"Heroes\n2\tThe 12\"\n"
	for _, c := range []struct {
		content, advice string
		settled         Options
		want            string
	}{
		{"d,n\n01/02/2024,1\n", "For 2024-02-01, give the option date_order dmy", Options{DateOrder: DayFirst}, "2024-02-01|1"},
		{"d,n\n01/02/2024,1\n", "For 2024-01-02, give the option date_order mdy", Options{DateOrder: MonthFirst}, "2024-01-02|1"},
		{"d,n\n25/12/23,1\n", "could be 2023-12-25 or 2025-12-23", Options{DateOrder: YearFirst}, "2025-12-23|1"},
		{"d,n\n31/12/69,1\n", "For 1969-12-31, give the option earliest_year 1930", Options{EarliestYear: 1930}, "1969-12-31|1"},
		{"a;b\n1.234;x\n", "For 1234, give the option \"decimal\" ','", Options{Decimal: ','}, "1234|x"},
		{"a,b\n\"19,582\",x\n412,y\n", "For 19582, give the option \"decimal\" '.'. For 19.582", Options{Decimal: '.'}, "a int8, b text\n19582|x\n412|y"},
		{"land,2019\nx,5\n", "header true", Options{Header: new(true)}, "2019 int8\nx|5"},
		{"shop,1,2,3\nx,5,9,2\n", "header true", Options{Header: new(true)}, "3 int8\nx|5|9|2"},
		{"nm,400,420\nx,0.5,0.75\n", "header true", Options{Header: new(true)}, "x|0.5|0.75"},
		{",0,1\n0,5,6\n", "header true", Options{Header: new(true)}, "1 int8\n0|5|6"},
		{"Ada,unknown,5\nBen,3,4\n", "header false", Options{Header: new(false)}, "Ada|unknown|5\nBen|3|4"},
		{"Ada,Ayr\nBen,Ayr\n", "header false", Options{Header: new(false)}, "Ada|Ayr\nBen|Ayr"},
		{"Ada,a@example.org\nBen,b@example.org\n", "header false", Options{Header: new(false)}, "org\nBen|b@example.org"},
		{"a,,\n1,2,4\n4,5,9\n", "header true and the option skip 0", Options{Header: new(true), Skip: new(0)}, "column3 int8\n1|2|4\n4|5|9"},
		{"a,b\nx,1\ny,2\nTotal,3\n", "footer_rows 1", Options{Footer: new(1)}, "y|2"},
		{"a,b\nx,1\ny,2\nTotal,3\n\nFrom a survey,\nOf 2024\n", "footer_rows 3", Options{Footer: new(3)}, "y|2"},
		{"a,b\nx,1\nSource: us,\n", "footer_rows 0", Options{Footer: new(0)}, "Source: us|NULL"},
		{"a,b\n,kg\nx,1\ny,2\n", "unit_rows 1", Options{Units: new(1)}, "b int8\nx|1\ny|2"},
		{"a,b\nName?,Age?\nq1,q2\nx,1\ny,2\n", "unit_rows 2", Options{Units: new(2)}, "b int8\nx|1\ny|2"},
		{"a,b\n,-\nx,1\ny,2\n", "unit_rows 0", Options{Units: new(0)}, "NULL|NULL\nx|1\ny|2"},
		{twoRows, "unit_rows 1", Options{Units: new(1)}, "how? text, bike text\n1|t|Bus|NULL\n2|f|NULL|Bike"},
		{"Town,Sales,,Cost\n,2020,2021,\nAyr,5,7,1\n", "unit_rows 1", Options{Units: new(1)}, "2021 int8, cost int8\nAyr|5|7|1"},
		{"price\n1,5\n2,5\n", "skip 1", Options{Delimiter: ';'}, "1.5\n2.5"},
		{"a,b,c\n1,x,2\n,y\n3,z,4\n", "pad_rows true", Options{PadRows: true}, "1|x|2\nNULL|y|NULL\n3|z|4"},
		{loneQuotes, "quote none", Options{Quote: new(byte(0))}, "1|\"Heroes\n2|The 12\""},
		{loneQuotes, `quote '"'`, Options{Quote: new(byte('"'))}, "1|Heroes\n2\tThe 12"},
	} {
		if got := read(c.content, Options{}); !strings.Contains(got, c.advice) {
			t.Errorf("%q gives %s", c.content, got)
		}
		if got := read(c.content, c.settled); !strings.HasSuffix(got, c.want) {
			t.Errorf("%q, settled, gives %s", c.content, got)
		}
	}
}

func TestALateRowThatBreaksAGuessIsAnError(t *testing.T) {
	early, small := "n,d\n"+strings.Repeat("1,2024-01-31\n", 1000), Options{SampleSize: 4000}
	for _, late := range []string{
		"007,2024-01-31", "1.5,2024-01-31", "NA,2024-01-31", "1,2024-01-31 10:00", "1,01/02/2024", "\xe9,2024-01-31", "1", "1,2024-01-31,x", `"1`,
		`"1,234",2024-01-31`, "Source: us,", "1,\"x\n2,y\"",
	} {
		if got := read(early+late+"\n", small); !strings.HasPrefix(got, "f.csv") || !strings.Contains(got, "line 1002") {
			t.Errorf("%q gives %.100s", late, got)
		}
	}
	if got := read("chose"+early+"007,2024-01-31\n", small); !strings.HasSuffix(got, "\n7|2024-01-31") {
		t.Errorf("with a chosen type: %.100s", got)
	}
}

func TestOddFiles(t *testing.T) {
	damaged := zipped(strings.Repeat(clean, 100))
	for content, want := range map[string]string{
		"1,2.5\n3,4\n":                            "column1 int8, column2 numeric\n1|2.5\n3|4",
		"1,2,3\n4,5,6\n":                          "column1 int8, column2 int8, column3 int8\n1|2|3\n4|5|6",
		"Ada,1990,1995\nBen,1985,2019\n":          "column1 text, column2 int8, column3 int8\nAda|1990|1995\nBen|1985|2019",
		"Ada,n.a.,5\nBen,3,4\n":                   "column1 text, column2 int8, column3 int8\nAda|NULL|5\nBen|3|4",
		",name\n0,Ada\n1,Ben\n":                   "column1 int8, name text\n0|Ada\n1|Ben",
		"land,2019,2020\nx,5,6\n":                 "land text, 2019 int8, 2020 int8\nx|5|6",
		"a,b,c\n1,NaN,1.5E3\n2,-inf,2\n":          "a int8, b numeric, c numeric\n1|NaN|1500\n2|-Infinity|2",
		"n,dir\n1,\"C:\\\"\n2,\"a\\\\b\"\n":       "n int8, dir text\n1|C:\\\n2|a\\\\b",
		"n\ttitle\n1\t\"Low\" live\n":             "n int8, title text\n1|\"Low\" live",
		"d,n\n31-Jan-24,1\n":                      "d date, n int8\n2024-01-31|1",
		"a,A,,\"x\"\"); drop\"\n1,2,3,4\n":        "a int8, a_2 int8, column3 int8, x\"); drop int8\n1|2|3|4",
		"id,s\n12345678901234567890123,\"\"\n":    "id numeric, s text\n12345678901234567890123|",
		"a,b\n\"two\nlines\",1\n":                 "a text, b int8\ntwo\nlines|1",
		"t,v\n2024-01-31T10:00:00+02:00,1.2.10\n": "t timestamptz, v text\n2024-01-31 08:00:00+00|1.2.10",
		"":                       "",
		damaged[:len(damaged)/2]: "f.csv: it is damaged or cut short: unexpected EOF ",
		"a,b\n1,Dvo\xf8\xe1k\n":  "f.csv, line 2: byte 0xf8 is not valid in UTF-8 Say which encoding the file has, with --encoding for shoal load or the option of that name in SQL.",
	} {
		if got := read(content, Options{}); got != want {
			t.Errorf("%.40q gives %q", content, got)
		}
	}
}

func TestNumbersLeftAsTextNameTheValueThatKeptThemSo(t *testing.T) {
	f, err := Open("f.csv", strings.NewReader("n,item,price,change,ratio,day\n1,tea,$4.50,7.50,0.5,2024-01-31\n2,jam,$1.00,(3.25),#DIV/0!,soon\n"), Options{SampleSize: 1000})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, notice := range f.Notices() {
		got = append(got, notice.Column+" "+notice.Text[strings.LastIndexByte(notice.Text, ' ')+1:])
	}
	if want := []string{`price "$4.50"`, `change "(3.25)"`, `ratio "#DIV/0!"`, `day "soon"`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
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
