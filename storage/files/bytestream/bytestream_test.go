package bytestream

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func read(content, encoding string) (string, error) {
	input, err := Text(strings.NewReader(content), encoding)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(input)
	if err == nil {
		_, err = Check(string(text))
	}
	return string(text), err
}

func TestText(t *testing.T) {
	for _, c := range []struct{ encoding, content, want string }{
		{"", "é\ufffd", "é\ufffd"},
		{"", "\ufeffé", "é"},
		{"", "\xff\xfe\xe9\x00", "é"},
		{"latin1", "\xfe\xff\x00\xe9", "é"},
		{"utf-16be", "\x00\xe9", "é"},
		{"windows-1250", "Dvo\xf8\xe1k", "Dvořák"},
		{"macintosh", "\x8e", "é"},
		{"shift_jis", "\x95\x5c", "表"},
		{"latin1", "\x80", "€"},
		{"EUC_TW", "\x8e\xa2\xa1\xa1", "乂"},
		{"win866", "\x86", "Ж"},
		{"SQL_ASCII", "é", "é"},
	} {
		if got, err := read(c.content, c.encoding); got != c.want || err != nil {
			t.Errorf("%q in %q gives %q, %v", c.content, c.encoding, got, err)
		}
	}
}

func TestNothingIsGuessedOrReplaced(t *testing.T) {
	for content, encoding := range map[string]string{
		"caf\xe9 au lait": "", "a\x00b\x00": "", "\xff\xfe\x00\xd8a\x00": "", "\x95\n": "shift_jis", "\x81\n": "windows-1252", "\x00": "utf-16be", "\x88": "JOHAB",
	} {
		if got, err := read(content, encoding); !sqlerr.Is(err, sqlerr.CharacterNotInRepertoire) {
			t.Errorf("%q in %q gives %q, %v", content, encoding, got, err)
		}
	}
}

func TestCompression(t *testing.T) {
	want := strings.Repeat("some text\n", 1000)
	for _, name := range []string{"a.csv.gz", "a.ZST"} {
		var packed strings.Builder
		w, err := CompressionOf(name).NewWriter(&packed)
		if err != nil {
			t.Fatal(err)
		}
		_, err = io.WriteString(w, want)
		if err := errors.Join(err, w.Close()); err != nil || packed.Len() > len(want)/10 {
			t.Fatalf("%s: %d bytes, %v", name, packed.Len(), err)
		}
		if got, err := read(packed.String()+packed.String(), ""); got != want+want || err != nil {
			t.Errorf("%s: %d bytes came back, %v", name, len(got), err)
		}
		if _, err := read(packed.String()[:packed.Len()-3], ""); err == nil {
			t.Errorf("%s was cut short, and gave no error", name)
		}
	}
}
