package csv

import (
	"io"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/codec"
)

// transcoder is an input in UTF-8. It ends the text with a zero byte in place of a bad
// character, so that the fault is met in its turn and on its line, as one in UTF-8 is.
type transcoder struct {
	text  io.Reader
	fault error
}

func (t *transcoder) Read(dst []byte) (n int, err error) {
	if t.fault != nil {
		return copy(dst, "\x00"), io.EOF
	}
	n, err = t.text.Read(dst)
	if charset.IsBadCharacter(err) {
		t.fault, err = err, nil
	}
	return n, err
}

// checkUTF8 returns the offset of the first character that text cannot hold, and the error for it.
func checkUTF8(data []byte) (int, error) {
	err := codec.CheckEncoding(view(data))
	for at := 0; err != nil; {
		r, size := utf8.DecodeRune(data[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return at, err
		}
		at += size
	}
	return 0, nil
}
