package block

import (
	"slices"
	"testing"
)

func keysOf(hashes ...uint64) Keys {
	var list KeyList
	list.Add(hashes)
	return list.Keys()
}

func TestKeysOfSeveralNodes(t *testing.T) {
	sent, err := (&Receipt{Claimed: keysOf(9<<32, 2<<32)}).Encode()
	if err != nil {
		t.Fatal(err)
	}
	received, err := DecodeReceipt(sent)
	if err != nil {
		t.Fatal(err)
	}
	var all Keys
	for _, keys := range []Keys{keysOf(), keysOf(5 << 32), received.Claimed, keysOf()} {
		all.Merge(keys)
	}
	if got := all.Hashes.ToArray(); all.Count != 3 || !slices.Equal(got, []uint32{2, 5, 9}) {
		t.Errorf("got %d keys with the hashes %v", all.Count, got)
	}
	all.Merge(keysOf(make([]uint64, MaxExactKeys)...))
	all.Merge(keysOf(1 << 32))
	if all.Hashes != nil {
		t.Errorf("%d keys still have hashes, which must be some of them only", all.Count)
	}
}
