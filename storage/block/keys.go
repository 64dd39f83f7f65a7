package block

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// MaxExactKeys is the most keys whose hashes a write reports. More count as every key.
const MaxExactKeys = 1 << 22

// Keys are those that an upsert inserts. The zero value is none.
type Keys struct {
	Count int `json:"count"`
	// Hashes is nil if there are none, or more than MaxExactKeys.
	Hashes *Bitmap `json:"hashes,omitempty"`
}

// Merge adds another node's keys.
func (k *Keys) Merge(other Keys) {
	k.Count += other.Count
	switch {
	case k.Count > MaxExactKeys:
		k.Hashes = nil
	case k.Hashes == nil:
		k.Hashes = other.Hashes
	case other.Hashes != nil:
		k.Hashes = &Bitmap{roaring.Or(k.Hashes.Bitmap, other.Hashes.Bitmap)}
	}
}

// KeyList gathers keys in any order.
type KeyList struct {
	count  int
	hashes []uint32
}

// Add adds keys by their hashes.
func (l *KeyList) Add(hashes []uint64) {
	l.count += len(hashes)
	if l.count > MaxExactKeys {
		l.hashes = nil
		return
	}
	for _, hash := range hashes {
		l.hashes = append(l.hashes, uint32(hash>>32))
	}
}

// Keys returns what has been added.
func (l *KeyList) Keys() Keys {
	if len(l.hashes) == 0 {
		return Keys{Count: l.count}
	}
	slices.Sort(l.hashes) // a bitmap is built many times faster in order
	return Keys{Count: l.count, Hashes: &Bitmap{roaring.BitmapOf(l.hashes...)}}
}
