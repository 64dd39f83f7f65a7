package sheet

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

func TestEncodingsHaveTheNamesOfTheWebAndOfPostgreSQL(t *testing.T) {
	for _, c := range []struct{ encoding, cell, want string }{
		{"shift_jis", "\x95\x5c", "表"},
		{"latin1", "\x80", "€"},
		{"gb18030", "\x84\x31\xa4\x37\xd6\xd0", "\ufffd中"},
		{"EUC_TW", "\x8e\xa2\xa1\xa1", "乂"},
		{"UHC", "\x81\x41", "갂"},
		{"win866", "\x86", "Ж"},
		{"SQL_ASCII", "é", "é"},
	} {
		if got := read("n,s\n1,"+c.cell+"\n", Options{Encoding: c.encoding}); got != "n int8, s text\n1|"+c.want {
			t.Errorf("%s: %q", c.encoding, got)
		}
	}
}

func TestABadCharacterIsAnErrorWithItsLine(t *testing.T) {
	for name, bad := range map[string]string{
		"shift_jis": "\x95\n", "big5": "\xa5", "euc-kr": "\xc7 \n", "gb18030": "\x81\x30\x81\n", "windows-1252": "\x81\n",
		"EUC_TW": "\x8e\xa2\n", "JOHAB": "\x88", "utf-16le": "\x00\xd8a\x00", "utf-16be": "\x00",
	} {
		for rows, line := range map[int]string{1: "3", 5000: "5002"} {
			start := "n,s\r\n" + strings.Repeat("1,a\r\n", rows) + "2,"
			if order, wide := map[string]unicode.Endianness{"utf-16le": unicode.LittleEndian, "utf-16be": unicode.BigEndian}[name]; wide {
				start = encoded(unicode.UTF16(order, unicode.IgnoreBOM), start)
			}
			got := read(start+bad, Options{Encoding: name, SampleSize: 1})
			if !strings.HasPrefix(got, "f.csv, line "+line+`: invalid byte sequence for encoding "`+name) {
				t.Errorf("%s after %d rows: %.100q", name, rows, got)
			}
		}
	}
	if got := read("n,caf\xe9\n1,é\n2,é\n", Options{}); !strings.HasPrefix(got, "f.csv, line 1: invalid byte sequence") {
		t.Errorf("in the header: %q", got)
	}
}

func TestAReplacementCharacterThatTheFileHasIsKept(t *testing.T) {
	// U+FD50 and U+00FF side by side have the bytes of U+FFFD between them.
	text := strings.Repeat("a\ufffd\ufffd😀\ufffd\ufd50\u00ff\u00ff\ufd50", 1000)
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		data := encoded(unicode.UTF16(order, unicode.IgnoreBOM), text)
		for _, input := range []io.Reader{strings.NewReader(data), iotest.OneByteReader(strings.NewReader(data))} {
			if got, err := io.ReadAll(utf16(order)(input)); string(got) != text || err != nil {
				t.Errorf("got %.30q, %v", got, err)
			}
		}
	}
}
