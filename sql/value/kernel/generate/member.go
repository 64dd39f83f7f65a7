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

// inBitmap looks a key that is out of range up at bit 0, and then clears its answer.
func (e element) inBitmap(order operand.Mem) {
	function(fmt.Sprintf("inBitmap%dAVX2", 8*e.size), "func(bitmap []uint64, least, greatest int64, keys []int%d, flip uint8, out []bool)", 8*e.size)
	i := newCounter()
	keys, bitmap := i.element("keys", e.size), asm.Load(asm.Param("bitmap").Base(), asm.GP64())
	least, greatest, lowBits, one := broadcast("least", 8), broadcast("greatest", 8), constant(31, 4), constant(1, 4)
	// four gives the places of four keys, with all bits set for one that has none.
	four := func(first int) reg.VecVirtual {
		key := asm.YMM()
		if e.size == 4 {
			asm.VPMOVSXDQ(keys.Offset(4*first), key)
		} else {
			asm.VMOVDQU(keys.Offset(8*first), key)
		}
		outside := apply(asm.VPOR, apply(fixed(asm.VPCMPGTQ), least, key), apply(fixed(asm.VPCMPGTQ), key, greatest))
		return apply(asm.VPOR, outside, apply(fixed(asm.VPSUBQ), key, least))
	}
	element{size: 4}.writeMarks(i, order, func(offset int) reg.VecVirtual {
		places := lowHalves(four(offset/4), four(offset/4+4))
		outside := apply(fixed(asm.VPSRAD), places, operand.U8(31))
		bit := apply(asm.VPANDN, outside, places)
		word := wordsAt(bitmap, apply(fixed(asm.VPSRLD), bit, operand.U8(5)), 4)
		return apply(asm.VPANDN, outside, apply(asm.VPAND, apply(fixed(asm.VPSRLVD), word, apply(asm.VPAND, bit, lowBits)), one))
	})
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
