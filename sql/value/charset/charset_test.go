package charset

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

var samples = []struct{ encoding, data, text string }{
	{"iso-8859-1", "\x80\xe9", "\u0080é"},
	{"Windows-1252", "\x80", "€"},
	{"koi8-u", "\xa7", "ї"},
	{"win1255", "\xf9", "ש"},
	{"Shift_JIS", "\x95\x5c\xb1a\x83\x7c", "表ｱaポ"},
	{"euc_jp", "\xc9\xbd\x8e\xb1\x8f\xb0\xa1", "表ｱ丂"},
	{"euc_jis_2004", "\xa4\xf7\xa4\xab\xa4\xab", "か゚かか"},
	{"shift_jis_2004", "\x82\xf5\x86\x85\x82\xa9", "か゚˩˥か"},
	{"win950", "\xa5\x5c", "功"},
	{"euc_tw", "\xc4\xa1\x8e\xa2\xa1\xa1", "一乂"},
	{"euc_cn", "\xd6\xd0", "中"},
	{"gbk", "\x81\x5c", "乗"},
	{"gb18030", "\x81\x30\x81\x30\x94\x39\xfc\x36\xe3\x32\x9a\x35\xd6\xd0", "\u0080😀\U0010ffff中"},
	{"euc_kr", "\xc7\xd1", "한"},
	{"uhc", "\x81\x41", "갂"},
	{"johab", "\x89\xa1", "고"},
}

func TestSamplesConvertBothWays(t *testing.T) {
	for _, s := range samples {
		e := Named(s.encoding)
		if got, err := Convert(s.text, UTF8, e); got != s.data || err != nil {
			t.Errorf("%s to %s: %x, %v", s.text, e.name, got, err)
		}
		// The repeats outgrow the reader's buffers.
		const repeats = 3000
		got, err := io.ReadAll(e.NewReader(iotest.OneByteReader(strings.NewReader(strings.Repeat(s.data, repeats)))))
		if string(got) != strings.Repeat(s.text, repeats) || err != nil {
			t.Errorf("%x from %s: %.20q, %v", s.data, e.name, got, err)
		}
	}
}

func TestEveryEncodingHasItsTable(t *testing.T) {
	for _, e := range encodings {
		if e.NeedsConversion() && e != mule && (len(e.tables().codes.direct) == 0 || len(e.tables().symbols.direct) == 0) {
			t.Errorf("%s maps nothing", e.name)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, test := range []struct{ data, from, to, want string }{
		{"a\x00", "latin1", "utf8", `22021 invalid byte sequence for encoding "LATIN1": 0x00`},
		{"\x81\x30\x81", "gb18030", "utf8", `22021 invalid byte sequence for encoding "GB18030": 0x81 0x30 0x81`},
		{"\xa0\xa0\xff", "big5", "utf8", `22021 invalid byte sequence for encoding "BIG5": 0xff`},
		{"\xe9", "sql_ascii", "utf8", `22021 invalid byte sequence for encoding "UTF8": 0xe9`},
		{"\x81", "win1252", "utf8", `22P05 character with byte sequence 0x81 in encoding "WIN1252" has no equivalent in encoding "UTF8"`},
		{"¥", "utf8", "euc_jp", `22P05 character with byte sequence 0xc2 0xa5 in encoding "UTF8" has no equivalent in encoding "EUC_JP"`},
		{"a", "mule_internal", "utf8", `42883 default conversion function for encoding "MULE_INTERNAL" to "UTF8" does not exist`},
		{"a", "latin1", "latin2", `42883 default conversion function for encoding "LATIN1" to "LATIN2" does not exist`},
		{"a", "koi8r", "win1251", `0A000 conversion from "KOI8R" to "WIN1251" is not supported`},
	} {
		if got := answerOf(Convert(test.data, Named(test.from), Named(test.to))); got.failure != test.want {
			t.Errorf("%x from %s to %s: %q", test.data, test.from, test.to, got)
		}
	}
}
