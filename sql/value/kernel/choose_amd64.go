package kernel

import "golang.org/x/sys/cpu"

func init() {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasPOPCNT {
		return
	}
	places := placesOfBits()
	fastest = loops{
		add: addAVX2, subtract: subtractAVX2, multiply: multiplyAVX2, affine: affineAVX2, magnitudes: magnitudesAVX2,
		int32s: integerLoops[int32]{outside32AVX2, greater32AVX2, equal32AVX2, extremes32AVX2, total32AVX2, gather32AVX2, inBitmap32AVX2, nearInBitmap32AVX2, [3]packedLoops[int32]{
			{unpack8To32AVX2, gather8To32AVX2}, {unpack16To32AVX2, gather16To32AVX2},
		}},
		int64s: integerLoops[int64]{outside64AVX2, greater64AVX2, equal64AVX2, extremes64AVX2, total64AVX2, gather64AVX2, inBitmap64AVX2, nearInBitmap64AVX2, [3]packedLoops[int64]{
			{unpack8To64AVX2, gather8To64AVX2}, {unpack16To64AVX2, gather16To64AVX2}, {unpack32To64AVX2, gather32To64AVX2},
		}},
		and: andAVX2, andNot: andNotAVX2, or: orAVX2, gatherBytes: gatherBytesAVX2,
		matchBytes: matchBytesAVX2, findPair: findPairAVX2, inBloom: inBloomAVX2,
		rows: func(marks []bool, flip uint8, out []int32) int { return rowsAVX2(marks, flip, out, places) },
	}
}

// placesOfBits lists, for each byte, the places of its set bits, one to a byte.
func placesOfBits() *[256]uint64 {
	var places [256]uint64
	for mask := range places {
		for place := 7; place >= 0; place-- {
			if mask>>place&1 != 0 {
				places[mask] = places[mask]<<8 | uint64(place)
			}
		}
	}
	return &places
}
