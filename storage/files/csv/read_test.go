package csv

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// t (n int NOT NULL, s text DEFAULT 'usual')
var testColumns = []Column{
	{Name: "n", Type: types.Int4, NotNull: true},
	{Name: "s", Type: types.Text, Default: func() (types.Value, error) { return types.Value{Bytes: "usual"}, nil }},
}

// options reads "format=csv force_null=(s)".
func options(text string) (list []Option) {
	for item := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(item, "=")
		if strings.HasPrefix(value, "(") {
			list = append(list, Option{Name: name, Columns: strings.Split(strings.Trim(value, "()"), ",")})
		} else {
			list = append(list, Option{Name: name, Value: value})
		}
	}
	return list
}

type fataler interface{ Fatal(args ...any) }

func mustFormat(t fataler, direction Direction, columns []Column, text string) *Format {
	f, err := NewFormat(direction, columns, options(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// read runs a feed's morsels in order.
func read(env *function.Env, f *Format, source Source, emit func(*vector.Batch) error) error {
	source.Table = "t"
	for feed := f.NewFeed(env, source); ; {
		morsel, err := feed.Next()
		if morsel == nil {
			return err
		}
		if err := morsel(emit); err != nil {
			return err
		}
	}
}

// describe reads the input, and spells its rows or its error.
func describe(env *function.Env, f *Format, source Source) string {
	var values []string
	err := read(env, f, source, func(batch *vector.Batch) error {
		for row := range batch.Len {
			for _, column := range batch.Columns {
				text := "NULL"
				if !column.IsNull(row) {
					text = "<" + codec.FormatValue(env, column.Type, column.Value(row)) + ">"
				}
				values = append(values, text)
			}
		}
		return nil
	})
	if failure := sqlerr.From(err); failure != nil {
		return fmt.Sprintf("%s %s; %s", failure.Code, failure.Message, failure.Where)
	}
	return strings.Join(values, " ")
}

const (
	binaryHeader = binarySignature + "\x00\x00\x00\x00\x00\x00\x00\x00"
	binaryOne    = "\x00\x02\x00\x00\x00\x04\x00\x00\x00\x01\xff\xff\xff\xff"
)

var readTests = []struct{ options, input, want string }{
	{"", "", ""},
	{"", "1\ta\n2\t\\N\n3\t", "<1> <a> <2> NULL <3> <>"},
	{"", "1\t\\\\N\\t\\x41\\101\\xg\\q\\\t\\\n\n", "<1> <\\N\tAAxgq\t\n>"},
	{"", "1\ta\r2\tb\r\\.\r3", "<1> <a> <2> <b>"},
	{"", "1\ta\n2\tb\\.\nrest", "<1> <a> <2> <b>"},
	{"", "1\ta\n2\tb\\\\.\n3\tc\\", "<1> <a> <2> <b\\.> <3> <c>"},
	{"", "1\ta\n\\.x\n", "22P04 end-of-copy marker corrupt; COPY t, line 2"},
	{"", "1\ta\r\n\\.\n", "22P04 end-of-copy marker does not match previous newline style; COPY t, line 2"},
	{"", "1\ta\n2\tb\r\n", "22P04 literal carriage return found in data; COPY t, line 2"},
	{"", "1\ta\r\n2\tb\n", "22P04 literal newline found in data; COPY t, line 2"},
	{"", "1\t\\0\n", `22021 invalid byte sequence for encoding "UTF8": 0x00; COPY t, line 1: "1	\0"`},
	{"", "1\ta\n2\t\xe9b\n3\tb\n", `22021 invalid byte sequence for encoding "UTF8": 0xe9 0x62 0x0a; COPY t, line 2`},
	{`default=\D`, "1\t\\D\n2\t\\\\D\n", `<1> <usual> <2> <\D>`},
	{`default=\D`, "\\D\ta\n", `22P04 unexpected default marker in COPY data; COPY t, line 1: "\D	a"`},
	{"format=csv", "1,\n2,\"\"\n3,\"a\"\"\n,b\"\n4,a\"b,\"c\n", "<1> NULL <2> <> <3> <a\"\n,b> <4> <ab,c>"},
	{"format=csv", "1,\\.\r\n\\.\r\nrest", `<1> <\.>`},
	{"format=csv", "1,a\n2,\"b\nc\"\nx,d\n", `22P02 invalid input syntax for type integer: "x"; COPY t, line 4, column n: "x"`},
	{"format=csv", "1,a\n2\nx,b\n", `22P04 missing data for column "s"; COPY t, line 2: "2"`},
	{"format=csv", "x,a\n2,b,c\n", `22P02 invalid input syntax for type integer: "x"; COPY t, line 1, column n: "x"`},
	{"format=csv", "1,a\n2,\"\n\x00\n\"\n", `22021 invalid byte sequence for encoding "UTF8": 0x00; COPY t, line 3`},
	{"format=csv", "1,a,\n", `22P04 extra data after last expected column; COPY t, line 1: "1,a,"`},
	{"format=csv", "1,\"a", `22P04 unterminated CSV quoted field; COPY t, line 1: "1,"a"`},
	{"format=csv", ",a\nx,b\n", `23502 null value in column "n" of relation "t" violates not-null constraint; COPY t, line 1: ",a"`},
	{`format=csv delimiter=; quote=' escape=\`, "1;a\n2;'\\'\\\\\\x'\n", `<1> <a> <2> <'\\x>`},
	{"format=csv on_error=ignore", "x,a\n1,b\nx\nx,c\n2,d\nx,e", "<1> <b> <2> <d>"},
	{"format=csv on_error=ignore", "x,a\n1\n", `22P04 missing data for column "s"; COPY t, line 2: "1"`},
	{"format=csv force_null=(s)", "1,\"\"\n", "<1> NULL"},
	{"format=csv force_not_null=* null=-", "1,-\n", "<1> <->"},
	{"format=csv header=true", "\"any\nthing\"\n1,a\n", "<1> <a>"},
	{"format=csv header=match", "\ufeffn,\"s\"\n1,a\n", "<1> <a>"},
	{"format=csv header=match", "n,S\n", `22P04 column name mismatch in header line field 2: got "S", expected "s"; COPY t, line 1: "n,S"`},
	{"format=csv header=match", "", `22P04 wrong number of fields in header line: got 1, expected 2; COPY t, line 1: ""`},
	{"format=csv encoding=windows-1252", "1,\x80\xe9\n2,\"\"\"\xfc\"", "<1> <€é> <2> <\"ü>"},
	{"encoding=sjis delimiter=|", "1|\x95\x5c\n2|\x83\x7c\\t\n", "<1> <表> <2> <ポ\t>"},
	{"encoding=sjis", "1\ta\n2\t\x95\nx\n", `22021 invalid byte sequence for encoding "SJIS": 0x95 0x0a; COPY t, line 2`},
	{"encoding=sjis", "1\ta\n2\t\x95", `22021 invalid byte sequence for encoding "SJIS": 0x95; COPY t, line 2`},
	{"encoding=sjis", "1\ta\n\\.\x95", `22021 invalid byte sequence for encoding "SJIS": 0x95; COPY t, line 2`},
	{"encoding=sjis", "1\ta\n\\.\n\x95", "<1> <a>"},
	{"encoding=sjis", "1\ta\r\x95", `22021 invalid byte sequence for encoding "SJIS": 0x95; COPY t, line 1`},
	{"encoding=sjis header=true", "\x00\n", `22021 invalid byte sequence for encoding "SJIS": 0x00; COPY t, line 1`},
	{"encoding=big5", "\xa5\x5c\ta\n\xff", `22P02 invalid input syntax for type integer: "功"; COPY t, line 1, column n: "功"`},
	{"format=csv encoding=gbk", "1,a\n2,\"\n\x80A\"\n", `22P05 character with byte sequence 0x80 0x41 in encoding "GBK" has no equivalent in encoding "UTF8"; COPY t, line 3`},
	{"format=binary encoding=sjis", binaryHeader + binaryOne + "\xff\xff", "<1> NULL"},
	{"format=binary", binaryHeader + binaryOne + "\xff\xff", "<1> NULL"},
	{"format=binary", binaryHeader + binaryOne + "\xff\xffx", "22P04 received copy data after EOF marker; COPY t, line 2"},
	{"format=binary", binaryHeader + "\x00\x01", "22P04 row field count is 1, expected 2; COPY t, line 1"},
	{"format=binary", "1\ta\n", "22P04 COPY file signature not recognized; "},
}

func TestRead(t *testing.T) {
	env := function.NewEnv(t.Context())
	for _, test := range readTests {
		for _, rows := range []int{1, 100} {
			source := Source{Input: iotest.OneByteReader(strings.NewReader(test.input)), MorselRows: rows}
			if got := describe(env, mustFormat(t, From, testColumns, test.options), source); got != test.want {
				t.Errorf("(%s) %q in morsels of %d:\n got %q\nwant %q", test.options, test.input, rows, got, test.want)
			}
		}
	}
}

func TestRowsSurviveEveryWindowBoundary(t *testing.T) {
	env, f := function.NewEnv(t.Context()), mustFormat(t, From, testColumns, "format=csv")
	const tail = "\r\n2,\"é\"\"\r\n\"\r\n\\.\r\nrest"
	for shift := range len(tail) + 1 {
		filler := strings.Repeat("x", windowBytes-len("1,")-shift)
		got := describe(env, f, Source{Input: strings.NewReader("1," + filler + tail), MorselRows: 10})
		got = strings.Replace(got, filler, "", 1)
		if got != "<1> <> <2> <é\"\r\n>" {
			t.Errorf("boundary at %d: %.100q", shift, got)
		}
	}
}

func TestInputIsReadToItsEndPastABadCharacter(t *testing.T) {
	input := strings.NewReader("1\ta\n\\.\n\x95\n" + strings.Repeat("x", 4*windowBytes))
	got := describe(function.NewEnv(t.Context()), mustFormat(t, From, testColumns, "encoding=sjis"), Source{Input: input})
	if got != "<1> <a>" || input.Len() > 0 {
		t.Errorf("got %q, and left %d bytes", got, input.Len())
	}
}

func TestSkippedRowsAreCounted(t *testing.T) {
	input := strings.Repeat("1\ta\nx\ta\n", 3000) + strings.Repeat("1\ta\n", 5000) + "x\ta\n"
	f := mustFormat(t, From, testColumns, "on_error=ignore")
	feed, kept := f.NewFeed(function.NewEnv(t.Context()), Source{Input: strings.NewReader(input), MorselRows: len(input)}), 0
	morsel, err := feed.Next()
	if err == nil {
		err = morsel(func(batch *vector.Batch) error { kept += batch.Columns[1].Len; return nil })
	}
	if err != nil || kept != 8000 || feed.Skipped() != 3001 {
		t.Errorf("kept %d and skipped %d: %v", kept, feed.Skipped(), err)
	}
}

func TestLostConnectionIsNotTheEnd(t *testing.T) {
	for _, text := range []string{"1\ta\n", "1\ta\n\\.\n" + strings.Repeat("x", windowBytes)} {
		input := io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))
		err := read(function.NewEnv(t.Context()), mustFormat(t, From, testColumns, ""), Source{Input: input}, discard)
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("got %v", err)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	const limit = 8 << 20
	env, f := function.NewEnv(t.Context()), mustFormat(t, From, testColumns, "format=csv")
	rows := strings.Repeat("1,"+strings.Repeat("x", 1000)+"\n", 20_000)
	account := memory.NewBudget(limit).Child("load", 0)
	defer account.Close()
	err := read(env, f, Source{Input: strings.NewReader(rows), MorselRows: 1 << 20, Account: account}, discard)
	if err != nil || account.Used() != 0 || account.Peak() > limit {
		t.Errorf("error %v, %d bytes left, %d at the peak", err, account.Used(), account.Peak())
	}
	err = read(env, f, Source{Input: strings.NewReader(`1,"` + rows), MorselRows: 10, Account: account}, discard)
	if !sqlerr.Is(err, sqlerr.OutOfMemory) {
		t.Errorf("an unclosed quote gave %v", err)
	}
}

func discard(*vector.Batch) error { return nil }

func BenchmarkRead(b *testing.B) {
	money := types.Type{Kind: types.KindNumeric, Mod: types.Modifier{Set: true, Size: 15, Scale: 2}}
	var columns []Column
	for _, t := range []types.Type{types.Int8, types.Int8, money, money, types.Text, types.Date, types.Date, types.Text} {
		columns = append(columns, Column{Type: t})
	}
	var input []byte
	for i := range 200_000 {
		r := i * 2654435761 >> 7
		input = fmt.Appendf(input, "%d,%d,%d.00,%d.%02d,%s,1996-03-%02d,1997-11-%02d,%s\n", i, r%200000, r%50, r%99999, r%100,
			"DELIVER IN PERSON"[r%14:], r%28+1, r%27+1, "slyly bold pinto beans detect among the"[r%29:])
	}
	env, f := function.NewEnv(b.Context()), mustFormat(b, From, columns, "format=csv")
	account := memory.NewBudget(1<<30).Child("load", 0)
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		if err := read(env, f, Source{Input: strings.NewReader(view(input)), MorselRows: 122880, Account: account}, discard); err != nil {
			b.Fatal(err)
		}
	}
}
