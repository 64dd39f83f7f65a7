package block

import (
	"encoding/binary"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// MaxExactKeys is the most keys whose hashes a write reports. More count as every key.
const MaxExactKeys = 1 << 22

// Keys are those that an upsert inserts. The zero value is none.
type Keys struct {
	Count int `json:"count"`
	// Hashes has four bytes for each, unless they are more than MaxExactKeys.
	Hashes []byte `json:"hashes"`
}

// Add adds keys by their hashes.
func (k *Keys) Add(hashes []uint64) {
	k.Count += len(hashes)
	if k.Count > MaxExactKeys {
		k.Hashes = nil
		return
	}
	for _, hash := range hashes {
		k.Hashes = binary.LittleEndian.AppendUint32(k.Hashes, uint32(hash>>32))
	}
}

// Merge adds another node's keys.
func (k *Keys) Merge(other Keys) {
	k.Count += other.Count
	k.Hashes = append(k.Hashes, other.Hashes...)
}

// Set returns the hashes, or nil if there are too many.
func (k *Keys) Set() *roaring.Bitmap {
	if k.Count > MaxExactKeys {
		return nil
	}
	set := roaring.New()
	for hash := range slices.Chunk(k.Hashes, 4) {
		set.Add(binary.LittleEndian.Uint32(hash))
	}
	return set
}
