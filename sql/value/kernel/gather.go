package kernel

// Gather sets dst[i] to src[rows[i]]. It is quickest where rows are mostly consecutive.
func Gather[T Integer](dst, src []T, rows []int32) { gather(dst, src, rows, fastestFor[T]().gather) }

// GatherBytes is Gather for bytes.
func GatherBytes(dst, src []byte, rows []int32) { gather(dst, src, rows, fastest.gatherBytes) }

func gather[T Integer | byte](dst, src []T, rows []int32, blocks func(dst, src []T, rows []int32) int) {
	dst, done := dst[:len(rows)], 0
	if n := inBlocks(len(rows)); n > 0 && len(src) > 0 {
		done = blocks(dst[:n], src[:min(len(src), 1<<31-1)], rows[:n])
	}
	gatherGo(dst[done:], src, rows[done:])
}

func gatherGo[T Integer | byte](dst, src []T, rows []int32) (done int) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
	return len(rows)
}
