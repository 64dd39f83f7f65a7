package codec

import (
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/value/textsearch"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	formats[types.KindTSVector] = format{
		parser:        parsing(appendParsedTSVector),
		binaryParser:  receiving(readTSVector),
		printer:       printing(textsearch.AppendVector),
		binaryPrinter: printing(appendBinaryTSVector),
	}
	formats[types.KindTSQuery] = format{
		parser: parsing(func(dst []byte, text string, _ types.Type) ([]byte, error) {
			return textsearch.AppendEncodedQuery(dst, text)
		}),
		binaryParser: parsing(func(dst []byte, data string, t types.Type) ([]byte, error) {
			if !textsearch.IsQuery(data) {
				return dst, invalidBinary(t, "node")
			}
			return append(dst, data...), nil
		}),
		printer: printing(textsearch.AppendQuery),
	}
}

func appendParsedTSVector(dst []byte, text string, _ types.Type) ([]byte, error) {
	lexemes, err := textsearch.ParseVector(text)
	if err != nil {
		return dst, err
	}
	return textsearch.AppendEncodedVector(dst, lexemes)
}

func readTSVector(dst []byte, w *wire, t types.Type) ([]byte, error) {
	var lexemes []textsearch.Lexeme
	for count := w.uint(4); count > 0 && !w.short; count-- {
		l := textsearch.Lexeme{Word: w.take(strings.IndexByte(w.rest, 0))}
		w.take(1)
		positions := w.uint(2)
		if l.Word == "" || positions > textsearch.MaxPositions || !utf8.ValidString(l.Word) {
			return dst, invalidBinary(t, "lexeme")
		}
		for range positions {
			packed := uint16(w.uint(2))
			if packed&textsearch.MaxPosition == 0 {
				return dst, invalidBinary(t, "position")
			}
			l.Positions = append(l.Positions, textsearch.Position{Place: packed & textsearch.MaxPosition, Weight: packed >> 14})
		}
		lexemes = append(lexemes, l)
	}
	return textsearch.AppendEncodedVector(dst, lexemes)
}

func appendBinaryTSVector(dst []byte, value string) []byte {
	lexemes := textsearch.DecodeVector(value)
	dst = appendInt32(dst, int32(len(lexemes)))
	for _, l := range lexemes {
		dst = appendInt16(append(append(dst, l.Word...), 0), len(l.Positions))
		for _, p := range l.Positions {
			dst = appendInt16(dst, int(p.Weight<<14|p.Place))
		}
	}
	return dst
}
