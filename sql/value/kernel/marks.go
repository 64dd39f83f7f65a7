package kernel

// And clears the marks of dst that are not set in src.
func And(dst, src []bool) { combine(dst, src, fastest.and, andGo) }

// AndNot clears the marks of dst that are set in src.
func AndNot(dst, src []bool) { combine(dst, src, fastest.andNot, andNotGo) }

// Or sets the marks of dst that are set in src.
func Or(dst, src []bool) { combine(dst, src, fastest.or, orGo) }

func combine(dst, src []bool, blocks, rest func(dst, src []bool)) {
	src, n := src[:len(dst)], inBlocks(len(dst))
	blocks(dst[:n], src[:n])
	rest(dst[n:], src[n:])
}

// Rows lists the places at which marks is as wanted, at the start of out, which must be as long as marks.
func Rows(marks []bool, wanted bool, out []int32) []int32 {
	out, n := out[:len(marks)], inBlocks(len(marks))
	found := fastest.rows(marks[:n], bit(!wanted), out[:n])
	for row := n; row < len(marks); row++ {
		out[found] = int32(row)
		found += int(bit(marks[row] == wanted))
	}
	return out[:found]
}

func andGo(dst, src []bool) {
	for i, mark := range src[:len(dst)] {
		dst[i] = bit(dst[i])&bit(mark) != 0
	}
}

func andNotGo(dst, src []bool) {
	for i, mark := range src[:len(dst)] {
		dst[i] = bit(dst[i])&^bit(mark) != 0
	}
}

func orGo(dst, src []bool) {
	for i, mark := range src[:len(dst)] {
		dst[i] = bit(dst[i])|bit(mark) != 0
	}
}

func rowsGo(marks []bool, flip uint8, out []int32) (found int) {
	for row, mark := range marks {
		out[found] = int32(row)
		found += int(bit(mark) ^ flip)
	}
	return found
}
