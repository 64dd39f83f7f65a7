package parquetfile

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errShort = errors.New("the bytes end too soon")

// source is bytes that are taken from the front. After its first failure it gives only zeros, so err need not be checked at every step.
type source struct {
	data []byte
	err  error
}

func (s *source) fail(err error) {
	s.data = nil
	if s.err == nil {
		s.err = err
	}
}

func (s *source) failf(format string, args ...any) { s.fail(fmt.Errorf(format, args...)) }

// take returns n bytes, or none.
func (s *source) take(n uint64) (taken []byte) {
	if n > uint64(len(s.data)) {
		s.fail(errShort)
		return nil
	}
	taken, s.data = s.data[:n], s.data[n:]
	return taken
}

// takeUpTo is take for bit-packed values, whose padding some writers leave out.
func (s *source) takeUpTo(n uint64) []byte { return s.take(min(n, uint64(len(s.data)))) }

// number takes a little-endian one of at most 8 bytes.
func (s *source) number(size uint64) uint64 { return littleEndian(s.take(size)) }

func littleEndian(data []byte) (value uint64) {
	if len(data) >= 8 {
		return binary.LittleEndian.Uint64(data)
	} else if len(data) == 4 {
		return uint64(binary.LittleEndian.Uint32(data))
	}
	for i, b := range data {
		value |= uint64(b) << (8 * i)
	}
	return value
}

func (s *source) uvarint() uint64 {
	value, n := binary.Uvarint(s.data)
	if n == 0 {
		s.fail(errShort)
	} else if n < 0 {
		s.failf("a number has more than 64 bits")
	}
	s.data = s.data[max(n, 0):]
	return value
}

func (s *source) zigzag() int64 {
	value := s.uvarint()
	return int64(value>>1) ^ -int64(value&1)
}
