// Package network declares the operators and functions of inet and cidr.
package network

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/network"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var (
	inet, cidr = types.Inet, types.CIDR

	errRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "result is out of range")
)

func init() {
	declareOverlap("<<=", func(a, b netip.Prefix) bool { return a.Bits() >= b.Bits() && b.Contains(a.Addr()) })
	declareOverlap("<<", func(a, b netip.Prefix) bool { return a.Bits() > b.Bits() && b.Contains(a.Addr()) })
	declareOverlap(">>=", func(a, b netip.Prefix) bool { return a.Bits() <= b.Bits() && a.Contains(b.Addr()) })
	declareOverlap(">>", func(a, b netip.Prefix) bool { return a.Bits() < b.Bits() && a.Contains(b.Addr()) })
	declareOverlap("&&", netip.Prefix.Overlaps)
	declareTest("inet_same_family", sameFamily)
	declareEnd("first_host", func(octet, mask byte) byte { return octet & mask })
	declareEnd("last_host", func(octet, mask byte) byte { return octet | ^mask })

	declareProperty("family", types.Int4, inet, func(p netip.Prefix) int32 { return int32(4 + 2*vector.Bit(p.Addr().Is6())) })
	declareProperty("masklen", types.Int4, inet, func(p netip.Prefix) int32 { return int32(p.Bits()) })
	declareProperty("host", types.Text, inet, func(p netip.Prefix) string { return string(network.AppendAddress(nil, p.Addr())) })
	declareProperty("abbrev", types.Text, inet, func(p netip.Prefix) string { return string(network.Append(nil, p, false)) })
	declareProperty("abbrev", types.Text, cidr, abbreviate)
	declareProperty("network", cidr, inet, func(p netip.Prefix) string { return network.Encode(p.Masked()) })
	declareProperty("broadcast", inet, inet, func(p netip.Prefix) string {
		return mapped(p, p.Bits(), func(octet, mask byte) byte { return octet | ^mask })
	})
	declareProperty("netmask", inet, inet, func(p netip.Prefix) string {
		return mapped(p, p.Addr().BitLen(), func(_, mask byte) byte { return mask })
	})
	declareProperty("hostmask", inet, inet, func(p netip.Prefix) string {
		return mapped(p, p.Addr().BitLen(), func(_, mask byte) byte { return ^mask })
	})
	declareProperty("~", inet, inet, func(p netip.Prefix) string { return mapped(p, p.Bits(), func(octet, _ byte) byte { return ^octet }) })

	declareBitwise("&", "AND", func(a, b byte) byte { return a & b })
	declareBitwise("|", "OR", func(a, b byte) byte { return a | b })
	function.Declare("+", inet, function.Try2(plus), inet, types.Int8)
	function.Declare("+", inet, function.Try2(func(n int64, value string) (string, error) { return plus(value, n) }), types.Int8, inet)
	function.Declare("-", inet, function.Try2(func(value string, n int64) (string, error) { return plus(value, -n) }), inet, types.Int8)
	function.Declare("-", types.Int8, function.Try2(distance), inet, inet)
	function.Declare("inet_merge", cidr, function.Try2(merge), inet, inet)
	declareSetMask(inet, func(p netip.Prefix) netip.Prefix { return p })
	declareSetMask(cidr, netip.Prefix.Masked)
}

func declareTest(name string, test func(a, b netip.Prefix) bool) *function.Scalar {
	kernel := function.Pure2(func(a, b string) bool { return test(network.Decode(a), network.Decode(b)) })
	return function.Declare(name, types.Bool, kernel, inet, inet).Fails(function.NeverFails)
}

func declareOverlap(name string, test func(a, b netip.Prefix) bool) {
	declareTest(name, test).Form = function.Intersects
}

// declareEnd declares the first or the last host of a network, by which a join searches.
func declareEnd(name string, host func(octet, mask byte) byte) {
	kernel := function.Pure1(func(value string) string {
		p := network.Decode(value)
		return mapped(p, p.Addr().BitLen(), host)
	})
	function.Declare(name, inet, kernel, inet).Fails(function.NeverFails).Internal = true
}

func declareProperty[R int32 | string](name string, result, arg types.Type, of func(netip.Prefix) R) {
	function.Declare(name, result, function.Pure1(func(value string) R { return of(network.Decode(value)) }), arg).Fails(function.NeverFails)
}

func sameFamily(a, b netip.Prefix) bool { return a.Addr().Is4() == b.Addr().Is4() }

func encode(octets []byte, length int) string {
	addr, _ := netip.AddrFromSlice(octets)
	return network.Encode(netip.PrefixFrom(addr, length))
}

// mapped makes each octet of a new address from p's and its mask's.
func mapped(p netip.Prefix, length int, f func(octet, mask byte) byte) string {
	octets := p.Addr().AsSlice()
	for i, mask := range net.CIDRMask(p.Bits(), p.Addr().BitLen()) {
		octets[i] = f(octets[i], mask)
	}
	return encode(octets, length)
}

func declareBitwise(symbol, name string, combine func(a, b byte) byte) {
	function.Declare(symbol, inet, function.Try2(func(left, right string) (string, error) {
		a, b := network.Decode(left), network.Decode(right)
		if !sameFamily(a, b) {
			return "", sqlerr.New(sqlerr.InvalidParameterValue, "cannot %s inet values of different sizes", name)
		}
		octets := a.Addr().AsSlice()
		for i, other := range b.Addr().AsSlice() {
			octets[i] = combine(octets[i], other)
		}
		return encode(octets, max(a.Bits(), b.Bits())), nil
	}), inet, inet)
}

func declareSetMask(t types.Type, finish func(netip.Prefix) netip.Prefix) {
	function.Declare("set_masklen", t, function.Try2(func(value string, length int32) (string, error) {
		addr := network.Decode(value).Addr()
		if length == -1 {
			length = int32(addr.BitLen())
		} else if length < 0 || int(length) > addr.BitLen() {
			return "", sqlerr.New(sqlerr.InvalidParameterValue, "invalid mask length: %d", length)
		}
		return network.Encode(finish(netip.PrefixFrom(addr, int(length)))), nil
	}), t, types.Int4)
}

func asNumber(p netip.Prefix) *big.Int { return new(big.Int).SetBytes(p.Addr().AsSlice()) }

func plus(value string, n int64) (string, error) {
	p := network.Decode(value)
	sum := asNumber(p)
	sum.Add(sum, big.NewInt(n))
	if sum.Sign() < 0 || sum.BitLen() > p.Addr().BitLen() {
		return "", errRange
	}
	return encode(sum.FillBytes(p.Addr().AsSlice()), p.Bits()), nil
}

func distance(left, right string) (int64, error) {
	a, b := network.Decode(left), network.Decode(right)
	switch difference := new(big.Int).Sub(asNumber(a), asNumber(b)); {
	case !sameFamily(a, b):
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "cannot subtract inet values of different sizes")
	case !difference.IsInt64():
		return 0, errRange
	default:
		return difference.Int64(), nil
	}
}

// merge returns the smallest network that has both.
func merge(left, right string) (string, error) {
	a, b := network.Decode(left), network.Decode(right)
	if !sameFamily(a, b) {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "cannot merge addresses from different families")
	}
	shared := a.Addr().BitLen() - new(big.Int).Xor(asNumber(a), asNumber(b)).BitLen()
	return network.Encode(netip.PrefixFrom(a.Addr(), min(a.Bits(), b.Bits(), shared)).Masked()), nil
}

// abbreviate writes only the octets or groups of a network that its mask reaches: 10.1/16.
func abbreviate(p netip.Prefix) string {
	octets, mask := p.Addr().AsSlice(), "/"+strconv.Itoa(p.Bits())
	dotted := func(octets []byte) string {
		return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%d", octets), "[]"), " ", ".")
	}
	switch reached := max((p.Bits()+7)/8, 1); {
	case p.Addr().Is4():
		return dotted(octets[:reached]) + mask
	case p.Addr().Is4In6() && reached > 12:
		return "::ffff:" + dotted(octets[12:max(reached, 14)]) + mask
	}
	groups := make([]string, max((p.Bits()+15)/16, 2))
	var start, length, run int // of the longest run of zeros
	for i := range groups {
		group := binary.BigEndian.Uint16(octets[2*i:])
		groups[i], run = strconv.FormatUint(uint64(group), 16), (run+1)*vector.Bit(group == 0)
		if run > length {
			start, length = i+1-run, run
		}
	}
	if length == 0 {
		return strings.Join(groups, ":") + mask
	}
	return strings.Join(groups[:start], ":") + "::" + strings.Join(groups[start+length:], ":") + mask
}
