package temp

import (
	"errors"
	"io"
)

// spoolPiece is the size of each append but the last.
const spoolPiece = 1 << 20

// Spool is a copy of a stream, which can be read at the stream's own offsets, concurrently.
type Spool struct {
	file *File
	// pieces has the offsets in the file, which are not contiguous.
	pieces []int64
	size   int64
}

// Spool copies input to its end. The caller must close the result.
func (d *Disk) Spool(input io.Reader) (*Spool, error) {
	s, piece := &Spool{file: d.NewFile()}, make([]byte, 0, spoolPiece)
	for {
		n, err := input.Read(piece[len(piece):spoolPiece])
		piece = piece[:len(piece)+n]
		ended := errors.Is(err, io.EOF)
		if ended && len(piece) > 0 || err == nil && len(piece) == spoolPiece {
			err, piece = s.append(piece), piece[:0]
		} else if ended {
			err = nil
		}
		if err != nil {
			s.file.Close()
			return nil, err
		} else if ended {
			return s, nil
		}
	}
}

func (s *Spool) append(piece []byte) error {
	offset, err := s.file.Append(piece)
	s.pieces, s.size = append(s.pieces, offset), s.size+int64(len(piece))
	return err
}

// Size returns the stream's length.
func (s *Spool) Size() int64 { return s.size }

// ReadAt is io.ReaderAt's.
func (s *Spool) ReadAt(dst []byte, offset int64) (n int, _ error) {
	for n < len(dst) {
		at := offset + int64(n)
		if at < 0 || at >= s.size {
			return n, io.EOF
		}
		end := n + int(min(int64(len(dst)-n), spoolPiece-at%spoolPiece, s.size-at))
		if err := s.file.ReadAt(dst[n:end:end], s.pieces[at/spoolPiece]+at%spoolPiece); err != nil {
			return n, err
		}
		n = end
	}
	return n, nil
}

// Close frees the copy.
func (s *Spool) Close() error {
	s.file.Close()
	return nil
}
