package main

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Relative errors allowed where DuckDB computes in floats, as it does for avg and
// for decimal division, while Shoal is exact.
const (
	doubleTolerance = 1e-10
	singleTolerance = 1e-6
)

// cell is one value of an answer.
type cell struct {
	text      string
	null      bool
	tolerance float64 // 0 asks for the same text
}

// numberCell drops trailing zeros, since the engines choose different scales.
func numberCell(text string) cell {
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return cell{text: text}
}

func (want cell) admits(got cell) bool {
	if want.null || got.null || want.text == got.text {
		return want.null == got.null
	}
	a, errA := strconv.ParseFloat(want.text, 64)
	b, errB := strconv.ParseFloat(got.text, 64)
	return want.tolerance > 0 && errA == nil && errB == nil &&
		math.Abs(a-b) <= want.tolerance*min(math.Abs(a), math.Abs(b))
}

type row []cell

func (want row) admits(got row) bool { return slices.EqualFunc(want, got, cell.admits) }

func (r row) String() string {
	texts := make([]string, len(r))
	for i, c := range r {
		texts[i] = c.text
		if c.null {
			texts[i] = "NULL"
		}
	}
	return strings.Join(texts, " | ")
}
