package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A sketch is a list of distinct hashes while those are few, which counts them
// exactly, and then the registers of a HyperLogLog, whose standard error is 1.1%.
// Its length tells which.
const (
	registerBits = 13
	registers    = 1 << registerBits
	hashBytes    = 8
	maxListBytes = 128 * hashBytes
)

func init() {
	sketcherOf := func(merging bool) constructor {
		return func(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
			return &sketcher{buffers: buffers{account: account}, merging: merging}
		}
	}
	merge := mergesItself(internal(declare("merge_sketches", types.Bytea, sketcherOf(true), types.Bytea)))
	part := mergedBy(merge, internal(declare("sketch", types.Bytea, sketcherOf(false), types.Any)))
	finish := function.Unary(func(_ *function.Env, sketch types.Value) (int64, error) { return estimate(sketch.Bytes), nil })
	compose("approx_count_distinct", types.Int8, part.Args, finish, part).Finish.CalledOnNull = true
}

type sketcher struct {
	buffers
	merging bool
	hasher  vector.Hasher
}

func (s *sketcher) Add(groups []int32, args []*vector.Vector) (err error) {
	if s.merging {
		for row := 0; row < len(groups) && err == nil; row++ {
			err = s.merge(int(groups[row]), []byte(args[0].String(row)))
		}
		return err
	}
	hashes := s.hasher.Hash(args, len(groups))
	for row := 0; row < len(groups) && err == nil; row++ {
		err = s.insert(int(groups[row]), hashes[row])
	}
	return err
}

func record(sketch []byte, hash uint64) {
	register := &sketch[hash>>(64-registerBits)]
	*register = max(*register, byte(bits.LeadingZeros64(hash<<registerBits)+1))
}

func (s *sketcher) insert(g int, hash uint64) error {
	sketch := s.bytes(g)
	if len(sketch) == registers {
		record(sketch, hash)
		return nil
	}
	for at := 0; at < len(sketch); at += hashBytes {
		if binary.LittleEndian.Uint64(sketch[at:]) == hash {
			return nil
		}
	}
	room, err := s.extend(g, hashBytes)
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint64(room, hash)
	if len(sketch) < maxListBytes {
		return nil
	}
	return s.unlist(g, make([]byte, registers))
}

// unlist records the list of a group in dense registers, which take its place.
func (s *sketcher) unlist(g int, dense []byte) error {
	for list := s.bytes(g); len(list) > 0; list = list[hashBytes:] {
		record(dense, binary.LittleEndian.Uint64(list))
	}
	return s.set(g, dense)
}

// merge may change other.
func (s *sketcher) merge(g int, other []byte) (err error) {
	switch sketch := s.bytes(g); {
	case len(other) != registers:
		for ; len(other) > 0 && err == nil; other = other[hashBytes:] {
			err = s.insert(g, binary.LittleEndian.Uint64(other))
		}
	case len(sketch) != registers:
		err = s.unlist(g, other)
	default:
		for i, rank := range other {
			sketch[i] = max(sketch[i], rank)
		}
	}
	return err
}

// estimate is Ertl's, which needs no separate correction for small counts.
func estimate(sketch string) int64 {
	if len(sketch) != registers {
		return int64(len(sketch) / hashBytes)
	}
	var empty, sum float64
	for _, rank := range []byte(sketch) {
		if rank == 0 {
			empty += 1.0 / registers
		} else {
			sum += math.Ldexp(1.0/registers, -int(rank))
		}
	}
	sum += empty
	for weight := 1.0; empty > 0 && empty < 1; weight *= 2 {
		empty *= empty
		sum += empty * weight
	}
	return int64(math.Round(registers / (2 * math.Ln2 * sum)))
}
