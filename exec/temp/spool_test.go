package temp

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

func TestASpoolIsReadAtTheOffsetsOfItsStream(t *testing.T) {
	disk, stream := NewDisk(t.TempDir(), 0), make([]byte, 5*spoolPiece+7)
	disk.backingFileSize = 2 * spoolPiece
	_, _ = rand.NewChaCha8([32]byte{}).Read(stream)
	for _, size := range []int{0, spoolPiece, len(stream)} {
		spool, err := disk.Spool(iotest.DataErrReader(bytes.NewReader(stream[:size])))
		if err != nil {
			t.Fatal(err)
		}
		for from := 0; from <= size; from += spoolPiece/2 - 1 {
			got, err := io.ReadAll(io.NewSectionReader(spool, int64(from), 2*spoolPiece))
			if err != nil || !bytes.Equal(got, stream[from:min(from+2*spoolPiece, size)]) {
				t.Errorf("from %d of %d, %d bytes came back, changed: %v", from, size, len(got), err)
			}
		}
		_ = spool.Close()
	}
	cut := io.MultiReader(bytes.NewReader(stream), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := disk.Spool(cut); !errors.Is(err, io.ErrUnexpectedEOF) || disk.Used() != 0 {
		t.Errorf("a stream that fails gives %v, and leaves %d bytes", err, disk.Used())
	}
}
