// Package textsearch reads and writes the text of tsvector and tsquery, and has their stored forms. It does not search.
package textsearch

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// PostgreSQL's limits.
const (
	maxWordBytes  = 1<<11 - 2
	maxTotalBytes = 1<<20 - 1
	// MaxPositions is the most that a lexeme keeps.
	MaxPositions = 256
	// MaxPosition stands for all later ones too.
	MaxPosition = 1<<14 - 1
)

// Lexeme is a word of a tsvector.
type Lexeme struct {
	Word      string
	Positions []Position
}

// Position is where a word stands, from 1, and its weight: 3 for A down to 0 for D.
type Position struct{ Place, Weight uint16 }

// ParseVector reads the lexemes of a tsvector's text, in the order written.
func ParseVector(text string) (lexemes []Lexeme, _ error) {
	s := scanner{text: text, rest: text, typeName: "tsvector"}
	for total := 0; s.skipSpaces(); {
		word, err := s.word("")
		if err != nil {
			return nil, err
		}
		lexeme := Lexeme{Word: word}
		for more := s.accept(":"); more; more = s.accept(",") {
			position, err := s.position()
			if err != nil {
				return nil, err
			}
			lexeme.Positions = append(lexeme.Positions, position)
		}
		lexemes, total = append(lexemes, lexeme), total+len(word)
		if total > maxTotalBytes {
			return nil, errVectorTooLong(total)
		}
	}
	return lexemes, nil
}

func errVectorTooLong(size int) error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "string is too long for tsvector (%d bytes, max %d bytes)", size, maxTotalBytes)
}

func (s *scanner) position() (Position, error) {
	place, ok := s.number(MaxPosition)
	if !ok {
		return Position{}, s.syntaxError()
	} else if place == 0 {
		return Position{}, sqlerr.New(sqlerr.SyntaxError, `wrong position info in tsvector: "%s"`, s.text)
	}
	p := Position{Place: uint16(place)}
	for ; s.rest != "" && s.rest[0] != ',' && !s.atSpace(); s.rest = s.rest[1:] {
		switch weight := strings.IndexByte("dDcCbBaA*", s.rest[0]); {
		case weight >= 0 && p.Weight == 0:
			p.Weight = uint16(min(weight/2, 3))
		case s.rest[0]-'0' > 9:
			return p, s.syntaxError()
		}
	}
	return p, nil
}

// AppendEncodedVector appends the stored form of some lexemes, which it sorts and merges in place.
//
// Its bytes sort as PostgreSQL sorts tsvectors: the size that PostgreSQL would store and the number of lexemes in four bytes each,
// and then for each lexeme 1 if it has no positions, its word, a zero, and the complements of the count and of each position.
func AppendEncodedVector(dst []byte, lexemes []Lexeme) ([]byte, error) {
	lexemes = merged(lexemes)
	size := 0
	for _, l := range lexemes {
		if err := checkWord(l.Word); err != nil {
			return dst, err
		}
		size += len(l.Word)
		if len(l.Positions) > 0 {
			size += size%2 + 2 + 2*len(l.Positions)
		}
	}
	if size > maxTotalBytes {
		return dst, errVectorTooLong(size)
	}
	order := binary.BigEndian
	dst = order.AppendUint32(order.AppendUint32(dst, uint32(size+4*len(lexemes))), uint32(len(lexemes)))
	for _, l := range lexemes {
		dst = append(append(append(dst, byte(1-min(len(l.Positions), 1))), l.Word...), 0)
		dst = order.AppendUint16(dst, ^uint16(len(l.Positions)))
		for _, p := range l.Positions {
			dst = order.AppendUint16(dst, ^(p.Place<<2 | p.Weight))
		}
	}
	return dst, nil
}

// merged keeps each word once, and each of its places once, with the greatest weight.
func merged(lexemes []Lexeme) []Lexeme {
	slices.SortFunc(lexemes, func(a, b Lexeme) int { return strings.Compare(a.Word, b.Word) })
	kept := lexemes[:0]
	for _, l := range lexemes {
		if last := len(kept) - 1; last >= 0 && kept[last].Word == l.Word {
			kept[last].Positions = append(kept[last].Positions, l.Positions...)
		} else {
			kept = append(kept, l)
		}
	}
	for i, l := range kept {
		slices.SortFunc(l.Positions, func(a, b Position) int { return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(b.Weight, a.Weight)) })
		positions := slices.CompactFunc(l.Positions, func(a, b Position) bool { return a.Place == b.Place })
		kept[i].Positions = positions[:min(len(positions), MaxPositions)]
	}
	return kept
}

// DecodeVector reverses AppendEncodedVector. The empty string, which a null's slot may hold, has no lexemes.
func DecodeVector(encoded string) (lexemes []Lexeme) {
	complement := func(s string) uint16 { return ^(uint16(s[0])<<8 | uint16(s[1])) }
	for rest := encoded[min(len(encoded), 8):]; rest != ""; {
		var l Lexeme
		l.Word, rest, _ = strings.Cut(rest[1:], "\x00")
		l.Positions, rest = make([]Position, complement(rest)), rest[2:]
		for i := range l.Positions {
			l.Positions[i], rest = Position{Place: complement(rest) >> 2, Weight: complement(rest) & 3}, rest[2:]
		}
		lexemes = append(lexemes, l)
	}
	return lexemes
}

// AppendVector appends the text of a stored tsvector.
func AppendVector(dst []byte, encoded string) []byte {
	for i, l := range DecodeVector(encoded) {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = appendWord(dst, l.Word)
		for j, p := range l.Positions {
			dst = strconv.AppendUint(append(dst, ":,"[min(j, 1)]), uint64(p.Place), 10)
			if p.Weight > 0 {
				dst = append(dst, "DCBA"[p.Weight])
			}
		}
	}
	return dst
}
