package sheet

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

const replacement = "\ufffd"

// strictDecoder fails where an x/text decoder would write U+FFFD for bytes that it cannot read.
type strictDecoder struct {
	transform.Transformer
	name string
	// genuine is how the encoding writes U+FFFD itself, if it can.
	genuine []byte
}

func strictly(e encoding.Encoding, name string) decoding {
	genuine, _ := e.NewEncoder().Bytes([]byte(replacement))
	return func(input io.Reader) io.Reader {
		return transform.NewReader(input, strictDecoder{e.NewDecoder(), name, genuine})
	}
}

// Transform decodes each genuine U+FFFD by itself, so that any other is known to be a fault.
func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) && err == nil {
		piece, isGenuine := d.nextPiece(src[read:])
		last := read+len(piece) == len(src)
		var made, used int
		made, used, err = d.Transformer.Transform(dst[written:], piece, atEOF && last)
		if bad := bytes.Index(dst[written:][:made], []byte(replacement)); bad >= 0 && !isGenuine {
			return written + bad, read, d.fault()
		}
		written, read = written+made, read+used
		if !last && errors.Is(err, transform.ErrShortSrc) {
			err = nil
			if used == 0 {
				err = d.fault()
			}
		}
	}
	return written, read, err
}

// nextPiece stops just short of the end of what looks like U+FFFD, which may also be parts of two other characters.
func (d strictDecoder) nextPiece(src []byte) (piece []byte, isGenuine bool) {
	switch at := bytes.Index(src, d.genuine); {
	case at < 0 || len(d.genuine) == 0:
		return src, false
	case at == 0:
		return src[:len(d.genuine)], true
	default:
		return src[:at+len(d.genuine)-1], false
	}
}

func (d strictDecoder) fault() error {
	return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s"`, d.name)
}
