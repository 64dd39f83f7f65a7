package codec

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// format makes the parsers and printers of one kind. Without a printer its values are written as they are held,
// and without a binary parser they are read as text.
type format struct {
	parser, binaryParser   func(*function.Env, types.Type) *Parser
	printer, binaryPrinter func(*function.Env, types.Type) *Printer
}

// formats has the kinds that a file of this package declares by itself.
var formats = map[types.Kind]format{}

// parsing and the three that follow make the parts of a format that depend on no setting.
func parsing(parse func(dst []byte, text string, t types.Type) ([]byte, error)) func(*function.Env, types.Type) *Parser {
	return func(_ *function.Env, t types.Type) *Parser {
		return bytesParser(func(dst []byte, text string) ([]byte, error) { return parse(dst, text, t) })
	}
}

func receiving(read func(dst []byte, w *wire, t types.Type) ([]byte, error)) func(*function.Env, types.Type) *Parser {
	return parsing(func(dst []byte, data string, t types.Type) ([]byte, error) {
		w := &wire{rest: data}
		dst, err := read(dst, w, t)
		if w.short {
			return dst, errShortBinary
		}
		return dst, cmp.Or(err, w.finish())
	})
}

func printing(appendValue func(dst []byte, value string) []byte) func(*function.Env, types.Type) *Printer {
	return func(*function.Env, types.Type) *Printer { return bytesPrinter(appendValue) }
}

// integerFormat is that of a kind that is held in 64 bits, and sent as the last size bytes of those bits XOR flip.
func integerFormat(parse func(text string, t types.Type) (int64, error), appendText func([]byte, int64) []byte, size int, flip int64) format {
	return format{
		parser: func(_ *function.Env, t types.Type) *Parser {
			return fixedParser(func(text string) (int64, error) { return parse(text, t) })
		},
		binaryParser: func(*function.Env, types.Type) *Parser {
			return wireParser(func(w *wire) (int64, error) { return int64(w.uint(size)) ^ flip, nil })
		},
		printer: func(*function.Env, types.Type) *Printer { return fixedPrinter(appendText) },
		binaryPrinter: func(*function.Env, types.Type) *Printer {
			return fixedPrinter(func(dst []byte, n int64) []byte { return appendInt64(dst, (n^flip)<<(64-8*size))[:len(dst)+size] })
		},
	}
}

func invalidBinary(t types.Type, part string) error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, `invalid %s in external "%s" value`, part, t.Base())
}
