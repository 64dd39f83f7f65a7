package kernel

import "slices"

// InBitmap marks the keys whose bit is set. Bit 0 stands for least, and the bitmap reaches greatest.
func InBitmap[T Integer](bitmap []uint64, least, greatest int64, keys []T, out []bool) {
	_, keys = bitmap[uint64(greatest-least)/64], keys[:len(out)]
	n, inBitmap := inBlocks(len(out)), fastestFor[T]().inBitmap
	if short := windowBits/64 - len(bitmap); short > 0 {
		bitmap = append(slices.Clip(bitmap), make([]uint64, short)...)
	}
	if uint64(greatest-least) >= 1<<32 { // the assembly numbers bits in a uint32
		n = 0
	} else if n > 0 && (64*len(bitmap) == windowBits || risesSlowly(keys[:8]) && risesSlowly(keys[n-8:n])) {
		inBitmap = fastestFor[T]().nearInBitmap
	}
	inBitmap(bitmap, least, greatest, keys[:n], 0, out[:n])
	inBitmapGo(bitmap, least, greatest, keys[n:], 0, out[n:])
}

// windowBits is how much of a bitmap a register holds.
const windowBits = 256

func risesSlowly[T Integer](keys []T) bool { return uint64(keys[len(keys)-1]-keys[0]) < windowBits/2 }

func inBitmapGo[T Integer](bitmap []uint64, least, greatest int64, keys []T, flip uint8, out []bool) {
	for i, key := range keys[:len(out)] {
		offset := uint64(int64(key) - least)
		inside := bit(offset <= uint64(greatest-least))
		offset &= -uint64(inside)
		out[i] = uint8(bitmap[offset/64]>>(offset%64))&inside != flip
	}
}

// A Bloom filter here is a power of two of words, and keeps all four bits of a hash in
// one of them. It leaves the hash's lowest bits alone, since all of a node's may share those.

// AddToBloom sets the bits of the hashes.
func AddToBloom(bloom, hashes []uint64) {
	for _, hash := range hashes {
		*bloomWord(bloom, hash) |= bloomBits(hash)
	}
}

// BloomHas reports whether a hash may have been added.
func BloomHas(bloom []uint64, hash uint64) bool { return bloomBits(hash)&^*bloomWord(bloom, hash) == 0 }

// InBloom marks the hashes that may have been added.
func InBloom(bloom, hashes []uint64, out []bool) {
	_, hashes = bloom[0], hashes[:len(out)]
	n := inBlocks(len(out))
	fastest.inBloom(bloom, hashes[:n], 0, out[:n])
	inBloomGo(bloom, hashes[n:], 0, out[n:])
}

func inBloomGo(bloom, hashes []uint64, flip uint8, out []bool) {
	for i, hash := range hashes[:len(out)] {
		out[i] = bit(BloomHas(bloom, hash)) != flip
	}
}

// firstWordBit is where the bits of a hash that choose its word begin.
const firstWordBit = 40

func bloomWord(bloom []uint64, hash uint64) *uint64 {
	return &bloom[hash>>firstWordBit&uint64(len(bloom)-1)]
}

func bloomBits(hash uint64) uint64 {
	return 1<<(hash>>16&63) | 1<<(hash>>22&63) | 1<<(hash>>28&63) | 1<<(hash>>34&63)
}
