package temp

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// Large and small writes, from slabs and from the heap, in cached and direct backing files.
func TestWhatIsAppendedIsReadBackAndFreed(t *testing.T) {
	account, disk := memory.NewBudget(1<<30).Child("test", 0), NewDisk(t.TempDir(), 0)
	defer account.Close()
	file, random, noise := disk.NewFile(), rand.New(rand.NewPCG(1, 2)), rand.NewChaCha8([32]byte{})
	disk.backingFileSize = 8 << 20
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
	// Bytes that have waited long enough for their neighbours are freed alone.
	first, full := file.backingFiles[0], disk.Used()
	for offset, data := range written {
		if offset>>placeBits == 0 && len(data) >= leastWorthACall && disk.Used() == full {
			file.Discard(offset, len(data))
			delete(written, offset)
			first.discardedSince = time.Time{}
			file.freeing.Wait()
		}
	}
	if runtime.GOOS == "linux" && (disk.Used() == full || first.held.Load() == 0) {
		t.Errorf("%d bytes are held of %d, and %d in the first backing file", disk.Used(), full, first.held.Load())
	}
	for offset, want := range written {
		got := buffer(len(want))
		if err := file.ReadAt(got, offset); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%d bytes at %d came back changed: %v", len(want), offset, err)
		}
		file.Discard(offset, len(want))
	}
	file.freeing.Wait()
	if disk.Used() >= disk.backingFileSize {
		t.Errorf("%d discarded bytes are still held", disk.Used())
	}
	file.Close()
	if disk.Used() != 0 {
		t.Errorf("%d bytes are still counted", disk.Used())
	}
}

func TestWithoutAFolderSpillingFails(t *testing.T) {
	disk := NoDisk()
	if _, err := disk.NewFile().Append([]byte("rows")); !sqlerr.Is(err, sqlerr.DiskFull) || disk.Used() != 0 {
		t.Errorf("got %v, with %d bytes in use", err, disk.Used())
	}
}
