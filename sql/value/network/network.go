// Package network holds the values of inet and cidr, and reads and writes their text.
//
// A value is a netip.Prefix whose address keeps its host bits. It is stored so that bytes sort as values do.
package network

import (
	"net/netip"
	"strconv"
	"strings"
)

// AppendEncoded appends the stored form of p: the address's size, the network, the mask's length, and the address.
func AppendEncoded(dst []byte, p netip.Prefix) []byte {
	size, network, address := p.Addr().BitLen()/8, p.Masked().Addr().As16(), p.Addr().As16()
	dst = append(append(dst, byte(size)), network[16-size:]...)
	return append(append(dst, byte(p.Bits())), address[16-size:]...)
}

// Encode is AppendEncoded as a string.
func Encode(p netip.Prefix) string {
	var scratch [34]byte
	return string(AppendEncoded(scratch[:0], p))
}

// Decode reverses Encode. The empty string, which a null's slot may hold, is 0.0.0.0/0.
func Decode(encoded string) netip.Prefix {
	switch len(encoded) {
	case 0:
		return netip.PrefixFrom(netip.IPv4Unspecified(), 0)
	case 10:
		return netip.PrefixFrom(netip.AddrFrom4([4]byte([]byte(encoded[6:]))), int(encoded[5]))
	}
	return netip.PrefixFrom(netip.AddrFrom16([16]byte([]byte(encoded[18:]))), int(encoded[17]))
}

// Parse reads an inet, or else a cidr, whose host bits it does not check.
func Parse(text string, cidr bool) (_ netip.Prefix, ok bool) {
	address, mask, masked := strings.Cut(text, "/")
	bits, ok := smallNumber(mask, 128)
	if masked && !ok {
		return netip.Prefix{}, false
	}
	if strings.Contains(address, ":") {
		addr, err := netip.ParseAddr(address)
		if !masked {
			bits = 128
		}
		return netip.PrefixFrom(addr, bits), err == nil && addr.Zone() == "" && (len(mask) < 2 || mask[0] != '0')
	}
	octets, given := parseOctets(address, cidr)
	switch {
	case masked:
	case cidr:
		bits = classfulBits(octets[0], given)
	default:
		bits = 32
	}
	return netip.PrefixFrom(netip.AddrFrom4(octets), bits), given > 0 && bits <= 32 && (cidr || bits/8 <= given)
}

// parseOctets returns how many were given, or 0 for bad text. Only a cidr may be in hexadecimal.
func parseOctets(text string, cidr bool) (octets [4]byte, given int) {
	if cidr && len(text) > 2 && strings.EqualFold(text[:2], "0x") {
		digits := text[2:]
		n, err := strconv.ParseUint(digits, 16, 32)
		if err != nil || len(digits) > 8 {
			return octets, 0
		}
		n <<= 32 - 4*len(digits)
		return [4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}, (len(digits) + 1) / 2
	} else if !cidr {
		text = strings.TrimSuffix(text, ".")
	}
	for part := range strings.SplitSeq(text, ".") {
		n, ok := smallNumber(part, 255)
		if !ok || given == len(octets) {
			return octets, 0
		}
		octets[given] = byte(n)
		given++
	}
	return octets, given
}

func smallNumber(digits string, limit int) (n int, ok bool) {
	for i := range len(digits) {
		n = 10*n + int(digits[i]-'0')
		if digits[i]-'0' > 9 || n > limit {
			return 0, false
		}
	}
	return n, digits != ""
}

// classfulBits is the mask of a network written without one: that of its class, widened to the octets given.
func classfulBits(first byte, given int) int {
	bits := 8
	switch {
	case first >= 240:
		bits = 32
	case first == 224 && given == 1:
		return 4
	case first >= 224:
	case first >= 192:
		bits = 24
	case first >= 128:
		bits = 16
	}
	return max(bits, 8*given)
}

// AppendAddress appends an address without a mask.
func AppendAddress(dst []byte, addr netip.Addr) []byte {
	// Unlike netip, PostgreSQL also writes as IPv4 what follows exactly six zero groups.
	if b := addr.As16(); addr.Is6() && [12]byte(b[:12]) == [12]byte{} && b[12]|b[13] != 0 {
		return netip.AddrFrom4([4]byte(b[12:])).AppendTo(append(dst, "::"...))
	}
	return addr.AppendTo(dst)
}

// Append appends p's text. Unless withMask is set, a mask that covers the whole address is left out.
func Append(dst []byte, p netip.Prefix, withMask bool) []byte {
	dst = AppendAddress(dst, p.Addr())
	if withMask || !p.IsSingleIP() {
		dst = strconv.AppendInt(append(dst, '/'), int64(p.Bits()), 10)
	}
	return dst
}
