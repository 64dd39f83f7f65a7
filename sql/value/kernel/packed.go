package kernel

import "unsafe"

// Packed is integers as their distances from Base, in Width bytes each: 1, 2 or 4. That is frame-of-reference
// encoding, in whole bytes so that it unpacks faster than memory could deliver the integers themselves.
type Packed struct {
	Base  int64
	Width int
	Data  []byte
}

// unsigned is the types of those distances.
type unsigned interface{ uint8 | uint16 | uint32 }

// packedLoops is the kernels for distances of one width. src has their bytes.
type packedLoops[T Integer] struct {
	unpack func(dst []T, src []byte, base int64)
	// gather may stop early, before a row that is out of range.
	gather func(dst []T, src []byte, base int64, rows []int32) (done int)
}

func portablePacked[T Integer]() [3]packedLoops[T] {
	return [3]packedLoops[T]{
		{unpackGo[T, uint8], gatherPackedGo[T, uint8]}, {unpackGo[T, uint16], gatherPackedGo[T, uint16]}, {unpackGo[T, uint32], gatherPackedGo[T, uint32]},
	}
}

// Pack returns values in the fewest bytes, which it takes from allocate. It returns false if those would be no fewer than they have.
func Pack[T Integer](values []T, allocate func(bytes int) []byte) (Packed, bool) {
	if len(values) == 0 {
		return Packed{}, false
	}
	least, greatest := Extremes(values)
	switch span := uint64(int64(greatest) - int64(least)); {
	case span < 1<<8:
		return pack[uint8](values, least, allocate), true
	case span < 1<<16:
		return pack[uint16](values, least, allocate), true
	case span < 1<<32 && unsafe.Sizeof(least) > 4:
		return pack[uint32](values, least, allocate), true
	}
	return Packed{}, false
}

func pack[U unsigned, T Integer](values []T, base T, allocate func(int) []byte) Packed {
	width := int(unsafe.Sizeof(U(0)))
	p := Packed{int64(base), width, allocate(width * len(values))}
	distances := distancesIn[U](p.Data)[:len(values)]
	for i, value := range values {
		distances[i] = U(value - base)
	}
	return p
}

func distancesIn[U unsigned](data []byte) []U {
	return unsafe.Slice((*U)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(U(0))))
}

// Unpack fills dst with the values from a row on. T must be the type that was packed.
func Unpack[T Integer](dst []T, p Packed, from int) {
	src, n := p.Data[from*p.Width:(from+len(dst))*p.Width], inBlocks(len(dst))
	fastestFor[T]().packed[p.Width/2].unpack(dst[:n], src, p.Base)
	loopsFor[T](&portable).packed[p.Width/2].unpack(dst[n:], src[n*p.Width:], p.Base)
}

func unpackGo[T Integer, U unsigned](dst []T, src []byte, base int64) {
	for i, distance := range distancesIn[U](src)[:len(dst)] {
		dst[i] = T(base) + T(distance)
	}
}

// GatherPacked is Gather from packed values.
func GatherPacked[T Integer](dst []T, p Packed, rows []int32) {
	dst, done := dst[:len(rows)], 0
	if n := inBlocks(len(rows)); n > 0 && len(p.Data) > 0 {
		done = fastestFor[T]().packed[p.Width/2].gather(dst[:n], p.Data[:min(len(p.Data), 1<<31-1)], p.Base, rows[:n])
	}
	loopsFor[T](&portable).packed[p.Width/2].gather(dst[done:], p.Data, p.Base, rows[done:])
}

func gatherPackedGo[T Integer, U unsigned](dst []T, src []byte, base int64, rows []int32) (done int) {
	dst, distances := dst[:len(rows)], distancesIn[U](src)
	for i, row := range rows {
		dst[i] = T(base) + T(distances[row])
	}
	return len(rows)
}
