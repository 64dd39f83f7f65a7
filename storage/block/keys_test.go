package block_test

import (
	"slices"
	"testing"

	"github.com/shoaldb/shoal/storage/block"
)

func TestKeysAreExactUpToALimit(t *testing.T) {
	var keys block.Keys
	keys.Add(block.Keys{Count: 2, Hashes: block.Hashes{1 << 63, 7}})
	keys.Add(block.Keys{Count: 2, Hashes: block.Hashes{7, 3}})
	keys.Sort()
	encoded, err := (&block.Receipt{Claims: []block.Claim{{Keys: keys}}}).Encode()
	if err != nil {
		t.Fatal(err)
	}
	receipt, err := block.DecodeReceipt(encoded)
	if err != nil {
		t.Fatal(err)
	}
	got := receipt.Claims[0]
	if got.Count != 4 || !slices.Equal(got.Hashes, block.Hashes{3, 7, 1 << 63}) {
		t.Errorf("the keys arrived as %v", got.Keys)
	}
	if !got.Hashes.Intersects(block.Hashes{7}) || got.Hashes.Intersects(block.Hashes{7 + 1<<32}) {
		t.Error("hashes are not told apart by all their bits")
	}
	keys.Add(block.EveryKey)
	if keys.Hashes != nil {
		t.Errorf("too many keys still have the hashes %v", keys.Hashes)
	}
}
