package kernel

// Extremes returns the least and the greatest of values, of which there must be some.
func Extremes[T Integer](values []T) (least, greatest T) {
	n := inBlocks(len(values))
	least, greatest = extremesGo(values[n:], values[0])
	if n == 0 {
		return least, greatest
	}
	low, high := fastestFor[T]().extremes(values[:n], least)
	return min(low, least), max(high, greatest)
}

// Total returns the sum of values, which wraps if it does not fit.
func Total[T Integer](values []T) int64 {
	n := inBlocks(len(values))
	return fastestFor[T]().total(values[:n]) + totalGo(values[n:])
}

// extremesGo counts one more value, so that there is one.
func extremesGo[T Integer](values []T, another T) (least, greatest T) {
	least, greatest = another, another
	for _, value := range values {
		least, greatest = min(least, value), max(greatest, value)
	}
	return least, greatest
}

func totalGo[T Integer](values []T) (total int64) {
	for _, value := range values {
		total += int64(value)
	}
	return total
}
