package codec

import (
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

// macSpellings matches six octets between one kind of separator, or twelve digits in halves, thirds or whole.
var macSpellings = regexp.MustCompile(strings.NewReplacer("O", "([[:xdigit:]]{1,8})", "P", "([[:xdigit:]]{2})").Replace(
	`^\s*(?:O:O:O:O:O:O|O-O-O-O-O-O|PPP[:-]?PPP|PP\.PP\.PP|PP-PP-PP)\s*$`))

func appendParsedMAC(dst []byte, text string, t types.Type) ([]byte, error) {
	groups := macSpellings.FindStringSubmatch(text)
	if groups == nil {
		return dst, invalidSyntax(t, text)
	}
	for _, digits := range slices.DeleteFunc(groups[1:], func(group string) bool { return group == "" }) {
		octet, err := strconv.ParseUint(digits, 16, 8)
		if err != nil {
			return dst, sqlerr.New(sqlerr.NumericValueOutOfRange, `invalid octet value in "macaddr" value: "%s"`, text)
		}
		dst = append(dst, byte(octet))
	}
	return dst, nil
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
