package block

import (
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// MaxExactKeys is the most values of a key whose hashes a write reports. More count as every value.
const MaxExactKeys = 1 << 14

// Hashes is a set of 64-bit hashes, in order. As JSON it is their little-endian bytes.
type Hashes []uint64

// MarshalText implements encoding.TextMarshaler.
func (h Hashes) MarshalText() ([]byte, error) {
	packed, err := binary.Append(nil, binary.LittleEndian, []uint64(h))
	return base64.StdEncoding.AppendEncode(nil, packed), err
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hashes) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	*h = make(Hashes, len(packed)/8)
	_, err = binary.Decode(packed, binary.LittleEndian, []uint64(*h))
	return err
}

// Intersects reports whether two sets share a hash.
func (h Hashes) Intersects(other Hashes) bool {
	if len(h) > len(other) {
		h, other = other, h
	}
	return slices.ContainsFunc(h, func(hash uint64) bool {
		_, found := slices.BinarySearch(other, hash)
		return found
	})
}

// Keys are values of a key, by their hashes. The zero value is none.
type Keys struct {
	// Count counts the rows that had them.
	Count int `json:"count,omitempty"`
	// Hashes is nil if Count is 0, or more than MaxExactKeys.
	Hashes Hashes `json:"hashes,omitempty"`
}

// EveryKey stands for all the values that a key can have.
var EveryKey = Keys{Count: MaxExactKeys + 1}

// Add adds other keys. Sort must follow the last call.
func (k *Keys) Add(other Keys) {
	k.Count += other.Count
	if k.Count > MaxExactKeys {
		k.Hashes = nil
	} else {
		k.Hashes = append(k.Hashes, other.Hashes...)
	}
}

// Sort makes a set of the hashes.
func (k *Keys) Sort() {
	slices.Sort(k.Hashes)
	k.Hashes = slices.Compact(k.Hashes)
}

// Claim is one node's part of a catalog.Claim.
type Claim struct {
	// Table is the claim's On.
	Table catalog.ID     `json:"table"`
	Use   catalog.KeyUse `json:"use"`
	Keys
	// Ascents, unless nil, have all the values between them.
	Ascents []Ascent `json:"ascents,omitempty"`
	// Segments are the transition table, unless the receipt's own serve as that. Objects are among the receipt's too.
	Segments []Written `json:"segments,omitempty"`
	Objects  []string  `json:"objects,omitempty"`
}

// Gather completes the claim at a place in each of a write's receipts. It also returns its keys, and the files that only it needs.
func Gather(claim catalog.Claim, place int, receipts []*Receipt) (_ catalog.Claim, keys Keys, objects []string, err error) {
	var summary Summary
	var ascents []Ascent
	ordered := true
	claim.Rows = &catalog.Contents{}
	for _, receipt := range receipts {
		part := receipt.Claims[place]
		if part.Count == 0 {
			continue
		} else if part.Segments == nil {
			part.Segments = receipt.Segments
		}
		keys.Add(part.Keys)
		objects, ascents, ordered = append(objects, part.Objects...), append(ascents, part.Ascents...), ordered && part.Ascents != nil
		for _, w := range part.Segments {
			segment := catalog.Segment{Blocks: w.Blocks, Rows: w.Rows, Bytes: w.Bytes, Path: w.Path, Bounds: w.Bounds, Inline: w.Inline}
			for _, t := range w.Tablets {
				segment.Tablets = append(segment.Tablets, catalog.Tablet(t))
			}
			claim.Rows.Append(segment)
			summary = summary.Merge(w.Summary)
		}
	}
	keys.Sort()
	claim.Rows.Stats = summary.Stats(claim.Rows.Rows)
	claim.Few, err = fewRows(claim.Rows, claim.Columns)
	if err == nil && ordered && ascents != nil {
		claim.Distinct, err = rangeOf(ascents, claim.Columns)
	}
	if claim.Distinct != nil {
		claim.Distinct.Count = int64(keys.Count)
	}
	return claim, keys, objects, err
}

// fewRows returns some columns of a transition table, or nil unless it is small and inline.
func fewRows(contents *catalog.Contents, columns []catalog.Column) (rows [][]types.Value, _ error) {
	if contents.Rows > catalog.MaxFewRows || slices.ContainsFunc(contents.Segments, func(s *catalog.Segment) bool { return s.Path != "" }) {
		return nil, nil
	}
	for _, segment := range contents.Segments {
		b, err := Inline(segment.Inline).decode()
		if err != nil {
			return nil, err
		}
		stored := catalog.Header{Columns: b.columns}
		for i := range int(segment.Rows) {
			row := make([]types.Value, len(columns))
			for place, column := range columns {
				row[place] = b.vectors[stored.Position(column.ID)].Value(i)
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}
