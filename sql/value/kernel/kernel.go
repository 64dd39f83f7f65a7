// Package kernel holds the innermost loops over plain arrays, free of branches
// that depend on the data.
//
// Each loop is written twice: in Go, and in AVX2 assembly that ./generate emits.
// The assembly takes whole blocks of 32 elements; its Go twin takes the rest, and
// everything on other processors. Inputs must be at least as long as the output.
package kernel

//go:generate go run ./generate -out avx2_amd64.s -stubs avx2_amd64.go -pkg kernel

// loops is one implementation of every kernel. A flip of 1 negates the marks that are read or written.
type loops struct {
	add, subtract func(a, b, out []int64) (overflow int64)
	multiply      func(a, b, out []int64) (left, right int64)
	affine        func(x []int64, factor, offset int64, out []int64) (magnitudes int64)
	magnitudes    func(values []int64) int64

	int32s integerLoops[int32]
	int64s integerLoops[int64]

	and, andNot, or func(dst, src []bool)
	gatherBytes     func(dst, src []byte, rows []int32) (done int)
	rows            func(marks []bool, flip uint8, out []int32) int
	matchBytes      func(text []byte, a, b byte, out []uint64)
	findPair        func(heads, tails []byte, first, last, ignored uint8) int
	inBloom         func(bloom, hashes []uint64, flip uint8, out []bool)
}

// Integer is the element types of the generic kernels.
type Integer interface{ int32 | int64 }

type integerLoops[T Integer] struct {
	// These give every relation, since operands can be exchanged and results negated.
	outside        func(values []T, low, high T, flip uint8, out []bool)
	greater, equal func(a, b []T, flip uint8, out []bool)
	extremes       func(values []T, another T) (least, greatest T)
	total          func(values []T) int64
	// gather may stop early, before a row that is out of range.
	gather func(dst, src []T, rows []int32) (done int)
	// nearInBitmap is quicker where neighbors have close values, and slower elsewhere. Its bitmap has at least windowBits.
	inBitmap, nearInBitmap func(bitmap []uint64, least, greatest int64, keys []T, flip uint8, out []bool)
	// packed is by half the width.
	packed [3]packedLoops[T]
}

func fastestFor[T Integer]() *integerLoops[T] { return loopsFor[T](&fastest) }

func loopsFor[T Integer](of *loops) *integerLoops[T] {
	if narrow, is := any(&of.int32s).(*integerLoops[T]); is {
		return narrow
	}
	return any(&of.int64s).(*integerLoops[T])
}

var portable = loops{
	add: addGo, subtract: subtractGo, multiply: multiplyGo, affine: affineGo, magnitudes: magnitudesGo,
	int32s: portableLoops[int32](), int64s: portableLoops[int64](),
	and: andGo, andNot: andNotGo, or: orGo, gatherBytes: gatherGo[byte],
	rows: rowsGo, matchBytes: matchBytesGo, findPair: findPairGo, inBloom: inBloomGo,
}

func portableLoops[T Integer]() integerLoops[T] {
	return integerLoops[T]{outsideGo[T], greaterGo[T], equalGo[T], extremesGo[T], totalGo[T], gatherGo[T], inBitmapGo[T], inBitmapGo[T], portablePacked[T]()}
}

// fastest is the best implementation that this processor runs.
var fastest = portable

const blockSize = 32

// inBlocks returns how many of n elements make whole blocks.
func inBlocks(n int) int { return n &^ (blockSize - 1) }

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
