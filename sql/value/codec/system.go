package codec

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/value/types"
)

// These types name places in PostgreSQL's own storage and log. Here they are only data.
func init() {
	top := types.FromUnsigned(0)
	formats[types.KindTID] = integerFormat(parseTID, func(dst []byte, n int64) []byte { return fmt.Appendf(dst, "(%d,%d)", n>>16, uint16(n)) }, 6, 0)
	formats[types.KindXID8] = integerFormat(parseXID8, func(dst []byte, n int64) []byte { return strconv.AppendUint(dst, types.ToUnsigned(n), 10) }, 8, top)
	formats[types.KindLSN] = integerFormat(parseLSN, func(dst []byte, n int64) []byte {
		return fmt.Appendf(dst, "%X/%X", types.ToUnsigned(n)>>32, uint32(n))
	}, 8, top)
	snapshot := format{parser: parsing(appendParsedSnapshot), binaryParser: receiving(readSnapshot), printer: printing(appendSnapshot)}
	formats[types.KindSnapshot], formats[types.KindTxidSnapshot] = snapshot, snapshot
}

var tidSpelling = regexp.MustCompile(`^[^()]*\(\s*([-+]?\d+),\s*(\+?\d+)\)`)

func parseTID(text string, t types.Type) (int64, error) {
	parts := tidSpelling.FindStringSubmatch(text)
	if parts == nil {
		return 0, invalidSyntax(t, text)
	}
	// Each is at its limit if it has too many digits.
	block, _ := strconv.ParseInt(parts[1], 10, 64)
	offset, _ := strconv.ParseInt(parts[2], 10, 64)
	if block < math.MinInt32 || block > math.MaxUint32 || offset > math.MaxUint16 {
		return 0, invalidSyntax(t, text)
	}
	return int64(uint32(block))<<16 | offset, nil
}

// parseXID8 follows C's strtoull, as parseOID does.
func parseXID8(text string, t types.Type) (int64, error) {
	sign, digits := cutSign(strings.Trim(text, spaces))
	n, err := strconv.ParseUint(digits, 0, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "_oO") || strings.ContainsAny(text, "bB") && !strings.ContainsAny(text, "xX"):
		return 0, invalidSyntax(t, text)
	case err != nil:
		return 0, integerOutOfRange(t, text)
	case sign == "-":
		n = -n
	}
	return types.FromUnsigned(n), nil
}

func parseLSN(text string, t types.Type) (int64, error) {
	first, second, _ := strings.Cut(text, "/")
	high, highErr := strconv.ParseUint(first, 16, 32)
	low, lowErr := strconv.ParseUint(second, 16, 32)
	if highErr != nil || lowErr != nil || len(first) > 8 || len(second) > 8 {
		return 0, invalidSyntax(t, text)
	}
	return types.FromUnsigned(high<<32 | low), nil
}

// appendEncodedSnapshot appends the binary format, which is also stored. The ids are xmin, xmax and those in progress.
func appendEncodedSnapshot(dst []byte, ids []uint64) (_ []byte, valid bool) {
	xmin, xmax, running := ids[0], ids[1], slices.Compact(ids[2:])
	dst = appendInt64(appendInt64(appendInt32(dst, int32(len(running))), int64(xmin)), int64(xmax))
	for _, id := range running {
		dst = appendInt64(dst, int64(id))
	}
	within := len(running) == 0 || running[0] >= xmin && running[len(running)-1] < xmax
	return dst, uint32(xmin) != 0 && uint32(xmax) != 0 && xmin <= xmax && within && slices.IsSorted(running)
}

func appendParsedSnapshot(dst []byte, text string, t types.Type) ([]byte, error) {
	parts := strings.SplitN(text, ":", 3)
	if len(parts) < 3 {
		return dst, invalidSyntax(t, text)
	}
	numbers := parts[:2]
	if parts[2] != "" {
		numbers = append(numbers, strings.Split(strings.TrimSuffix(parts[2], ","), ",")...)
	}
	ids := make([]uint64, len(numbers))
	for i, number := range numbers {
		var err error
		if ids[i], err = strconv.ParseUint(strings.TrimLeft(number, spaces), 10, 64); err != nil {
			return dst, invalidSyntax(t, text)
		}
	}
	dst, valid := appendEncodedSnapshot(dst, ids)
	if !valid {
		return dst, invalidSyntax(t, text)
	}
	return dst, nil
}

func readSnapshot(dst []byte, w *wire, t types.Type) ([]byte, error) {
	count, ids := w.int32(), []uint64{w.uint(8), w.uint(8)}
	for i := int32(0); i < count && !w.short; i++ {
		ids = append(ids, w.uint(8))
	}
	dst, valid := appendEncodedSnapshot(dst, ids)
	if !valid || count < 0 {
		return dst, invalidBinary(t, "transaction ID")
	}
	return dst, nil
}

func appendSnapshot(dst []byte, value string) []byte {
	w := wire{rest: value}
	count := w.int32()
	dst = fmt.Appendf(dst, "%d:%d:", w.uint(8), w.uint(8))
	for i := range count {
		dst = strconv.AppendUint(appendIf(dst, i > 0, ","), w.uint(8), 10)
	}
	return dst
}
