package codec

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const maxNameBytes = 63

// CheckEncoding refuses what is not UTF-8, and the zero byte.
func CheckEncoding(text string) error {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		text = text[size:]
	}
	claimed := bits.LeadingZeros8(^text[0])
	if claimed < 2 || claimed > utf8.UTFMax {
		claimed = 1
	}
	shown := fmt.Sprintf("% #x", text[:min(claimed, len(text))])
	return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`, shown)
}

func stringParser(t types.Type) *Parser {
	p := &Parser{one: func(text string, out *vector.Builder) error { return AppendFitted(out, text, t, false) }}
	p.column = func(texts []string, nulls []bool, out *vector.Builder) (int, error) {
		limit := math.MaxInt
		if t.Mod.Set {
			limit = int(t.Mod.Size)
		} else if t.Kind == types.KindName {
			limit = maxNameBytes
		}
		padded := t.Kind == types.KindChar && t.Mod.Set
		for _, text := range texts {
			if len(text) > limit || padded && !isASCII(text) {
				return p.rowByRow(texts, nulls, out)
			}
		}
		if padded {
			out.AppendPadded(texts, limit)
		} else {
			out.AppendStrings(texts)
		}
		markNulls(out, nulls, len(texts))
		return len(texts), nil
	}
	return p
}

// AppendFitted appends text as a value of the string type t, padding a char(n).
// Text that is too long is an error, unless truncate is set or only spaces would be lost.
func AppendFitted(out *vector.Builder, text string, t types.Type, truncate bool) error {
	limit := int(t.Mod.Size)
	switch {
	case t.Kind == types.KindName && len(text) > maxNameBytes:
		for limit = maxNameBytes; limit > 0 && !utf8.RuneStart(text[limit]); {
			limit--
		}
		out.AppendString(text[:limit])
		return nil
	case !t.Mod.Set || t.Kind == types.KindVarchar && len(text) <= limit:
		out.AppendString(text)
		return nil
	}
	end, length := len(text), utf8.RuneCountInString(text)
	for ; length > limit; length-- {
		_, size := utf8.DecodeLastRuneInString(text[:end])
		end -= size
	}
	if end < len(text) && !truncate && strings.TrimLeft(text[end:], " ") != "" {
		return sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for type %s", t)
	}
	padding := 0
	if t.Kind == types.KindChar {
		padding = limit - length
	}
	value := out.ExtendString(end + padding)
	for rest := value[copy(value, text[:end]):]; len(rest) > 0; {
		rest = rest[copy(rest, "                                "):]
	}
	return nil
}

func isASCII(text string) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64([]byte(text[:8]))
	}
	for i := range len(text) {
		seen |= uint64(text[i])
	}
	return seen&0x8080808080808080 == 0
}
