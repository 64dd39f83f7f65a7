package codec

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	bits := format{parser: parsing(appendParsedBits), binaryParser: receiving(readBits), binaryPrinter: printing(appendBinaryBits)}
	formats[types.KindBit], formats[types.KindVarbit] = bits, bits
}

// CheckBitLength refuses a length that the modifier of a bit or a bit varying does not allow.
func CheckBitLength(length int, t types.Type) error {
	switch {
	case t.Mod.Set && t.Kind == types.KindBit && length != int(t.Mod.Size):
		return sqlerr.New(sqlerr.StringDataLengthMismatch, "bit string length %d does not match type %s", length, t)
	case t.Mod.Set && length > int(t.Mod.Size):
		return sqlerr.New(sqlerr.StringDataRightTruncation, "bit string too long for type %s", t)
	}
	return function.CheckLength(length)
}

// appendParsedBits reads binary digits, perhaps after a b, or hexadecimal ones after an x.
func appendParsedBits(dst []byte, text string, t types.Type) ([]byte, error) {
	width, base := 1, "binary"
	switch byteAt(text, 0) {
	case 'x', 'X':
		text, width, base = text[1:], 4, "hexadecimal"
	case 'b', 'B':
		text = text[1:]
	}
	if err := CheckBitLength(width*len(text), t); err != nil {
		return dst, err
	}
	for i, r := range text {
		digit := hexDigit(text[i])
		if digit>>width != 0 {
			return dst, sqlerr.New(sqlerr.InvalidTextRepresentation, `"%c" is not a valid %s digit`, r, base)
		}
		for shift := width - 1; shift >= 0; shift-- {
			dst = append(dst, '0'+byte(digit>>shift&1))
		}
	}
	return dst, nil
}

func readBits(dst []byte, w *wire, t types.Type) ([]byte, error) {
	length := int(w.int32())
	if length < 0 {
		return dst, invalidBinary(t, "length")
	}
	packed := w.take((length + 7) / 8)
	if err := CheckBitLength(length, t); err != nil || w.short {
		return dst, err
	}
	for i := range length {
		dst = append(dst, '0'+packed[i/8]>>(7-i%8)&1)
	}
	return dst, nil
}

func appendBinaryBits(dst []byte, bits string) []byte {
	dst = appendInt32(dst, int32(len(bits)))
	for i := range len(bits) {
		dst = appendIf(dst, i%8 == 0, "\x00")
		dst[len(dst)-1] |= bits[i] & 1 << (7 - i%8)
	}
	return dst
}
