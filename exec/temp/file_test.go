package temp

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/shoaldb/shoal/sql/memory"
)

// Large and small writes, from slabs and from the heap, on both sides of cachedBytes.
func TestWhatIsAppendedIsReadBackAndFreed(t *testing.T) {
	account, disk := memory.NewBudget(1<<30).Child("test", 0), NewDisk(t.TempDir(), 0)
	defer account.Close()
	file, random, noise := disk.NewFile(), rand.New(rand.NewPCG(1, 2)), rand.NewChaCha8([32]byte{})
	file.end = cachedBytes - 5<<20
	buffer := func(size int) []byte {
		return memory.Make[byte]([]*memory.Account{account, nil}[random.IntN(2)], size)
	}
	written := map[int64][]byte{}
	for range 80 {
		data := buffer(1 + random.IntN([]int{3000, 2 << 20}[random.IntN(2)]))
		_, _ = noise.Read(data)
		offset, err := file.Append(data)
		if err != nil {
			t.Fatal(err)
		}
		written[offset] = data
	}
	full := disk.Used()
	for offset, want := range written {
		got := buffer(len(want))
		if err := file.ReadAt(got, offset); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%d bytes at %d came back changed: %v", len(want), offset, err)
		}
		file.Discard(offset, int64(len(want)))
	}
	if file.freeing.Wait(); runtime.GOOS == "linux" && disk.Used() >= full {
		t.Errorf("none of %d discarded bytes was freed", full)
	}
	if file.Close(); disk.Used() != 0 {
		t.Errorf("%d bytes are still counted", disk.Used())
	}
}
