package codec

import (
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/network"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	for _, kind := range []types.Kind{types.KindInet, types.KindCIDR} {
		cidr := kind == types.KindCIDR
		formats[kind] = format{
			parser:        parsing(appendParsedNetwork),
			binaryParser:  receiving(readNetwork),
			printer:       printing(func(dst []byte, value string) []byte { return network.Append(dst, network.Decode(value), cidr) }),
			binaryPrinter: printing(func(dst []byte, value string) []byte { return appendBinaryNetwork(dst, network.Decode(value), cidr) }),
		}
	}
	formats[types.KindMAC] = format{parser: parsing(appendParsedMAC), binaryParser: receiving(readMAC), printer: printing(appendMAC)}
	formats[types.KindMAC8] = format{parser: parsing(appendParsedMAC8), binaryParser: receiving(readMAC), printer: printing(appendMAC)}
}

func appendParsedNetwork(dst []byte, text string, t types.Type) ([]byte, error) {
	p, ok := network.Parse(text, t.Kind == types.KindCIDR)
	if !ok {
		return dst, invalidSyntax(t, text)
	} else if t.Kind == types.KindCIDR && p != p.Masked() {
		return dst, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid cidr value: "%s"`, text).WithDetail("Value has bits set to right of mask.")
	}
	return network.AppendEncoded(dst, p), nil
}

// familyOf is PostgreSQL's number for the family of an address.
func familyOf(addr netip.Addr) byte { return byte(2 + vector.Bit(addr.Is6())) }

func appendBinaryNetwork(dst []byte, p netip.Prefix, cidr bool) []byte {
	address := p.Addr().AsSlice()
	return append(append(dst, familyOf(p.Addr()), byte(p.Bits()), byte(vector.Bit(cidr)), byte(len(address))), address...)
}

func readNetwork(dst []byte, w *wire, t types.Type) ([]byte, error) {
	family, bits, _, size := byte(w.uint(1)), int(w.uint(1)), w.uint(1), int(w.uint(1))
	addr, ok := netip.AddrFromSlice([]byte(w.take(size)))
	p := netip.PrefixFrom(addr, bits)
	if !ok || family != familyOf(addr) || !p.IsValid() || t.Kind == types.KindCIDR && p != p.Masked() {
		return dst, invalidBinary(t, "address")
	}
	return network.AppendEncoded(dst, p), nil
}

// macLayouts has an x for an octet of any number of digits, and a 2 for one of at most two.
var macLayouts = []string{"x:x:x:x:x:x", "x-x-x-x-x-x", "222:222", "222-222", "22.22.22", "22-22-22", "222222"}

// scannedHex is a number as C's scanf takes it, which is how PostgreSQL reads an octet.
var scannedHex = regexp.MustCompile(`^([-+]?)(?:0[xX]([[:xdigit:]]*)|([[:xdigit:]]+))`)

func appendParsedMAC(dst []byte, text string, t types.Type) ([]byte, error) {
	for _, layout := range macLayouts {
		octets, fits := scanOctets(text, layout)
		if !fits {
			continue
		} else if slices.Max(octets) > math.MaxUint8 {
			return dst, sqlerr.New(sqlerr.NumericValueOutOfRange, `invalid octet value in "macaddr" value: "%s"`, text)
		}
		for _, octet := range octets {
			dst = append(dst, byte(octet))
		}
		return dst, nil
	}
	return dst, invalidSyntax(t, text)
}

func scanOctets(text, layout string) (octets []uint32, fits bool) {
	for _, item := range layout {
		if item != 'x' && item != '2' {
			text, fits = strings.CutPrefix(text, string(item))
			if !fits {
				return nil, false
			}
			continue
		}
		text = strings.TrimLeft(text, spaces)
		field := text
		if item == '2' {
			field = text[:min(len(text), 2)]
		}
		parts := scannedHex.FindStringSubmatch(field)
		if parts == nil {
			return nil, false
		}
		n, _ := strconv.ParseUint("0"+parts[2]+parts[3], 16, 64) // too many digits give the greatest
		if parts[1] == "-" {
			n = -n
		}
		octets, text = append(octets, uint32(n)), text[len(parts[0]):]
	}
	return octets, strings.Trim(text, spaces) == ""
}

// appendParsedMAC8 allows one kind of separator, after any octet.
func appendParsedMAC8(dst []byte, text string, t types.Type) ([]byte, error) {
	var octets []byte
	var separator byte
	for rest := strings.Trim(text, spaces); len(rest) > 1; { // PostgreSQL overlooks one last character
		high, low := hexDigit(rest[0]), hexDigit(rest[1])
		if high > 15 || low > 15 || len(octets) == 8 {
			return dst, invalidSyntax(t, text)
		}
		octets, rest = append(octets, byte(high<<4|low)), rest[2:]
		if c := byteAt(rest, 0); (c == ':' || c == '-' || c == '.') && (separator == 0 || separator == c) {
			separator, rest = c, rest[1:]
		}
	}
	if len(octets) != 6 && len(octets) != 8 {
		return dst, invalidSyntax(t, text)
	}
	return append(dst, WidenMAC(string(octets))...), nil
}

// WidenMAC returns a macaddr as a macaddr8, and a macaddr8 as it is.
func WidenMAC(octets string) string {
	if len(octets) != 6 {
		return octets
	}
	return octets[:3] + "\xff\xfe" + octets[3:]
}

func readMAC(dst []byte, w *wire, t types.Type) ([]byte, error) {
	if t.Kind == types.KindMAC8 && len(w.rest) == 6 {
		return append(dst, WidenMAC(w.take(6))...), nil
	}
	return append(dst, w.take(int(t.Kind.Info().Size))...), nil
}

func appendMAC(dst []byte, octets string) []byte {
	for i := range len(octets) {
		dst = appendHex(appendIf(dst, i > 0, ":"), octets[i:i+1])
	}
	return dst
}
