package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func shiftedRight(v reg.VecVirtual, bits uint8) reg.VecVirtual {
	return apply(fixed(asm.VPSRLQ), v, operand.U8(bits))
}

// wordsAt returns the words of a table at some places, each of which fills a lane of size bytes. It loads them
// one by one, which on AMD's Zen 3 is quicker than the instruction that gathers.
func wordsAt(table reg.Register, places reg.VecVirtual, size uint8) (found reg.VecVirtual) {
	spilled, broadcastWord := asm.AllocLocal(vectorBytes), map[uint8]func(...operand.Op){4: asm.VPBROADCASTD, 8: asm.VPBROADCASTQ}[size]
	asm.VMOVDQU(places, spilled)
	for offset := 0; offset < vectorBytes; offset += int(size) {
		place, word := asm.GP64(), asm.YMM()
		asm.MOVLQZX(spilled.Offset(offset), place)
		broadcastWord(operand.Mem{Base: table, Index: place, Scale: size}, word)
		if offset == 0 {
			found = word
		} else {
			asm.VPBLENDD(operand.U8((1<<(size/4)-1)<<(offset/4)), word, found, found)
		}
	}
	return found
}

// inBitmap looks a key that is out of range up at some bit, and then clears its answer. With near, it first tries whether eight keys
// have their bits in one register's worth of the bitmap, which must be at least that long.
func (e element) inBitmap(name string, near bool, order operand.Mem) {
	function(fmt.Sprintf("%s%dAVX2", name, 8*e.size), "func(bitmap []uint64, least, greatest int64, keys []int%d, flip uint8, out []bool)", 8*e.size)
	i := newCounter()
	keys, bitmap := i.element("keys", e.size), asm.Load(asm.Param("bitmap").Base(), asm.GP64())
	least, lowBits, one, zeros := broadcast("least", 8), constant(31, 4), constant(1, 4), zero()
	lastBit := apply(fixed(asm.VPSUBD), broadcast("greatest", 4), broadcast("least", 4))
	var lastWindow reg.Register
	if near {
		lastWindow = asm.Load(asm.Param("bitmap").Len(), asm.GP64())
		asm.LEAQ(operand.Mem{Base: lastWindow, Index: lastWindow, Scale: 1, Disp: -vectorBytes / 4}, lastWindow)
	}
	distances := func(first int) reg.VecVirtual {
		key := asm.YMM()
		if e.size == 4 {
			asm.VPMOVSXDQ(keys.Offset(4*first), key)
		} else {
			asm.VMOVDQU(keys.Offset(8*first), key)
		}
		return apply(fixed(asm.VPSUBQ), key, least)
	}
	element{size: 4}.writeMarks(i, order, func(offset int) reg.VecVirtual {
		first, second, low, high := distances(offset/4), distances(offset/4+4), asm.YMM(), asm.YMM()
		asm.VSHUFPS(operand.U8(evenWords), second, first, low)
		asm.VSHUFPS(operand.U8(oddWords), second, first, high)
		bit := apply(fixed(asm.VPMINUD), low, lastBit)
		inside := apply(fixed(asm.VPCMPEQD), apply(asm.VPOR, high, apply(asm.VPXOR, bit, low)), zeros)
		places, word := apply(fixed(asm.VPSRLD), bit, operand.U8(5)), asm.YMM()
		scattered, found := fmt.Sprint("scattered", offset), fmt.Sprint("found", offset)
		if near {
			wordsNear(bitmap, lastWindow, places, word, scattered)
			asm.JMP(operand.LabelRef(found))
			asm.Label(scattered)
		}
		asm.VMOVDQU(wordsAt(bitmap, places, 4), word)
		if near {
			asm.Label(found)
		}
		marks := apply(asm.VPAND, apply(asm.VPAND, apply(fixed(asm.VPSRLVD), word, apply(asm.VPAND, bit, lowBits)), one), inside)
		asm.VPERMQ(operand.U8(middleSwapped), marks, marks)
		return marks
	})
}

// wordsNear is wordsAt for doublewords that lie among the eight from the first one's, or from lastWindow. Otherwise it jumps.
func wordsNear(table, lastWindow reg.Register, places, words reg.VecVirtual, otherwise string) {
	window := asm.GP64()
	asm.VMOVD(places.AsX(), window.As32())
	asm.CMPQ(window, lastWindow)
	asm.CMOVQGT(lastWindow, window)
	within := apply(fixed(asm.VPSUBD), places, spread(window, 4))
	beyond := apply(fixed(asm.VPSRLD), within, operand.U8(3))
	asm.VPTEST(beyond, beyond)
	asm.JNE(operand.LabelRef(otherwise))
	asm.VPERMD(operand.Mem{Base: table, Index: window, Scale: 4}, within, words)
}

func inBloom(order operand.Mem) {
	function("inBloomAVX2", "func(bloom, hashes []uint64, flip uint8, out []bool)")
	i := newCounter()
	hashes, bloom := i.element("hashes", 8), asm.Load(asm.Param("bloom").Base(), asm.GP64())
	lastWord := asm.Load(asm.Param("bloom").Len(), asm.GP64())
	asm.DECQ(lastWord)
	last, one, lowBits := spread(lastWord, 8), constant(1, 8), constant(63, 8)
	element{size: 8}.writeMarks(i, order, func(offset int) reg.VecVirtual {
		hash := load(hashes.Offset(offset))
		word, all := wordsAt(bloom, apply(asm.VPAND, shiftedRight(hash, 40), last), 8), one
		for shift := uint8(16); shift < 40; shift += 6 {
			all = apply(asm.VPAND, all, apply(fixed(asm.VPSRLVQ), word, apply(asm.VPAND, shiftedRight(hash, shift), lowBits)))
		}
		return all
	})
}
