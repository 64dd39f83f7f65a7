package text

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"math/bits"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	for _, t := range []types.Type{text, bytea} {
		function.Declare("md5", text, function.Pure1(func(s string) string {
			sum := md5.Sum([]byte(s))
			return hex.EncodeToString(sum[:])
		}), t).Fails(function.Leakproof)
	}
	for name, newHash := range map[string]func() hash.Hash{"sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New} {
		function.Declare(name, bytea, function.Pure1(func(s string) string {
			h := newHash()
			h.Write([]byte(s))
			return string(h.Sum(nil))
		}), bytea).Fails(function.Leakproof)
	}
	function.Declare("encode", text, function.Try2(encode), bytea, text).Takes(6)
	function.Declare("decode", bytea, function.Try2(decode), text, text).Takes(12)
	for name, base := range map[string]int{"to_bin": 2, "to_oct": 8, "to_hex": 16} {
		function.Declare(name, text, function.Pure1(func(n int32) string { return strconv.FormatUint(uint64(uint32(n)), base) }), int4)
		function.Declare(name, text, function.Pure1(func(n int64) string { return strconv.FormatUint(uint64(n), base) }), types.Int8)
	}
	function.Declare("get_byte", int4, function.Try2(func(s string, i int32) (int32, error) { return getBits(s, int64(i), 8) }), bytea, int4)
	function.Declare("get_bit", int4, function.Try2(func(s string, i int64) (int32, error) { return getBits(s, i, 1) }), bytea, types.Int8)
	function.Declare("set_byte", bytea, function.Try3(func(s string, i, v int32) (string, error) { return setBits(s, int64(i), 8, v) }), bytea, int4, int4)
	function.Declare("set_bit", bytea, function.Try3(func(s string, i int64, v int32) (string, error) { return setBits(s, i, 1, v) }), bytea, types.Int8, int4)
	function.Declare("bit_count", types.Int8, function.Pure1(bitCount), bytea)
	function.Declare("gen_random_uuid", types.UUID, function.RowWise(randomUUID)).Volatility = function.Volatile
	function.Declare("uuid_extract_version", types.Int2, function.Pure1(uuidVersion), types.UUID)
	function.Declare("uuid_extract_timestamp", types.TimestampTZ, function.Pure1(uuidTimestamp), types.UUID)
}

func unknownEncoding(name string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `unrecognized encoding: "%s"`, name)
}

func encode(s, format string) (string, error) {
	switch strings.ToLower(format) {
	case "hex":
		return hex.EncodeToString([]byte(s)), nil
	case "escape":
		return string(codec.EncodeEscapes(nil, s, func(c byte) bool { return c == 0 || c >= 0x80 })), nil
	case "base64":
		const bytesPerLine = 57
		var out []byte
		for ; len(s) >= bytesPerLine; s = s[bytesPerLine:] {
			out = append(base64.StdEncoding.AppendEncode(out, []byte(s[:bytesPerLine])), '\n')
		}
		return string(base64.StdEncoding.AppendEncode(out, []byte(s))), nil
	}
	return "", unknownEncoding(format)
}

func decode(s, format string) (string, error) {
	var out []byte
	var err error
	switch strings.ToLower(format) {
	case "hex":
		out, err = codec.DecodeHex(nil, s)
	case "escape":
		out, err = codec.DecodeEscapes(nil, s)
	case "base64":
		if out, err = base64.StdEncoding.DecodeString(strings.Join(strings.Fields(s), "")); err != nil {
			err = sqlerr.New(sqlerr.InvalidParameterValue, "invalid base64 sequence")
		}
	default:
		err = unknownEncoding(format)
	}
	return string(out), err
}

// getBits returns field i of s, where fields are a bit or a byte wide.
func getBits(s string, i, width int64) (int32, error) {
	if count := int64(len(s)) * 8 / width; i < 0 || i >= count {
		return 0, sqlerr.New(sqlerr.ArraySubscriptError, "index %d out of valid range, 0..%d", i, count-1)
	}
	return int32(s[i*width/8]) >> (i * width % 8) & (1<<width - 1), nil
}

func setBits(s string, i, width int64, value int32) (string, error) {
	old, err := getBits(s, i, width)
	if err != nil {
		return "", err
	}
	if width == 1 && value&^1 != 0 {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	out := []byte(s)
	out[i*width/8] ^= byte(old^value) << (i * width % 8)
	return string(out), nil
}

func bitCount(s string) (count int64) {
	for i := range len(s) {
		count += int64(bits.OnesCount8(s[i]))
	}
	return count
}

func randomUUID(*function.Call, int) (string, error) {
	var uuid [16]byte
	_, err := rand.Read(uuid[:])
	uuid[6], uuid[8] = uuid[6]&0x0f|0x40, uuid[8]&0x3f|0x80
	return string(uuid[:]), err
}

// uuidVersion is null unless the variant is RFC 4122's.
func uuidVersion(uuid string) types.Value {
	if len(uuid) < 16 || uuid[8]&0xc0 != 0x80 {
		return types.Null
	}
	return types.Value{Int: int64(uuid[6] >> 4)}
}

func uuidTimestamp(uuid string) types.Value {
	if uuidVersion(uuid).Int != 1 {
		return types.Null
	}
	const epoch = -12219292800e6 // 1582-10-15, from which it counts tenths of microseconds
	var ticks int64
	for _, i := range [...]int{6, 7, 4, 5, 0, 1, 2, 3} {
		ticks = ticks<<8 | int64(uuid[i])
	}
	return types.Value{Int: ticks&(1<<60-1)/10 + epoch}
}
