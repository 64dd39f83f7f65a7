package kernel

// Gather sets dst[i] to src[rows[i]]. It is quickest where rows are mostly consecutive.
func Gather[T Integer](dst, src []T, rows []int32) {
	dst, done := dst[:len(rows)], 0
	if n := inBlocks(len(rows)); n > 0 && len(src) > 0 {
		done = fastestFor[T]().gather(dst[:n], src[:min(len(src), 1<<31-1)], rows[:n])
	}
	gatherGo(dst[done:], src, rows[done:])
}

func gatherGo[T Integer](dst, src []T, rows []int32) (done int) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
	return len(rows)
}
