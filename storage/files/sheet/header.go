package sheet

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/storage/files/tabular"
)

// verdict is what a first row is.
type verdict uint8

const (
	isUnclear verdict = iota
	isData
	isHeader
	// mayBeHeader is words above words, which is taken for one.
	mayBeHeader
)

func (l *layout) isHeader(first record, rows []record, options *Options) (bool, error) {
	if options.Header != nil {
		return *options.Header, nil
	}
	if hasNames(first, options.Expected) {
		return true, nil
	}
	v := judge(first, rows)
	if v == isUnclear {
		return false, ask(first.describe(), choice{"the header", "header true"}, choice{"data", "header false"})
	}
	l.presumed = v == mayBeHeader && len(rows) > 0
	return v != isData, nil
}

// hasNames reports whether most of a row's cells are among some names.
func hasNames(r record, names []string) bool {
	var texts []string
	for _, c := range r.cells {
		texts = append(texts, c.text)
	}
	found := slices.DeleteFunc(tabular.Match(names, texts), func(position int) bool { return position < 0 })
	return 2*len(found) > r.filled()
}

// contrast is how the cells of a first row compare with the columns below them.
type contrast struct {
	// words stand above numbers or dates.
	words []string
	// values are the positions of numbers and dates that their columns could have.
	values []int
	// doubtful says that some cell is more like data than like a name.
	doubtful bool
	// corner says that the first cell is empty, above numbers or dates.
	corner bool
}

func compare(first record, rows []record) (c contrast) {
	for i, top := range first.cells {
		var below evidence
		own, text, recurs := evidenceOf(top), top.trimmed(), false
		for _, r := range rows {
			if r.at(i).trimmed() != text {
				below.add(r.at(i))
			} else {
				recurs = text != ""
			}
		}
		switch typed := own.kind() != asText && own.kind() != asBool; {
		case below.values == 0 && typed && (recurs || len(rows) == 0):
			c.values = append(c.values, i)
		case below.kind() == asText:
			c.doubtful = c.doubtful || recurs || typed || len(rows) > 0 && resembles(text, rows[0].at(i).trimmed())
		case text == "" && i == 0:
			c.corner = true
		case own.values == 0:
			c.doubtful = true
		case below.admits(top):
			c.values = append(c.values, i)
		default:
			c.words = append(c.words, text)
		}
	}
	return c
}

var address = regexp.MustCompile(`^(\S+@\S+\.\S+|\w+://\S+)$`)

// resembles reports whether two texts are both addresses, or codes of one pattern.
func resembles(a, b string) bool {
	pattern := func(c rune) rune {
		if unicode.IsDigit(c) {
			return '9'
		}
		return c
	}
	shape := strings.Map(pattern, a)
	return address.MatchString(a) && address.MatchString(b) || strings.Count(shape, "9") > 1 && shape == strings.Map(pattern, b)
}

// judge weighs a first row against the rows below it.
func judge(first record, rows []record) verdict {
	rows = slices.DeleteFunc(slices.Clone(rows[:min(len(rows), witnessRows)]), func(r record) bool { return slices.Equal(r.cells, first.cells) })
	c := compare(first, rows)
	switch {
	case len(c.values) == 0 && len(c.words) > 0:
		return isHeader
	case len(c.values) == 0 && c.doubtful:
		return isUnclear
	case len(c.values) == 0:
		return mayBeHeader
	}
	slices.Sort(c.words)
	if len(slices.Compact(c.words)) > 1 {
		return isHeader
	}
	return c.judgeNumbers(first, rows)
}

// judgeNumbers decides whether the numbers of a first row label their columns, as years and counts do.
func (c contrast) judgeNumbers(first record, rows []record) verdict {
	top, whole := integersAt(first, c.values)
	everyRow := func(test func([]int, bool) bool) bool {
		return !slices.ContainsFunc(rows, func(r record) bool { return !test(integersAt(r, c.values)) })
	}
	years := whole && within(top, 1800, 2100) && !everyRow(func(below []int, _ bool) bool { return within(below, 1000, 2999) && len(below) > 0 })
	const decade = 10
	switch {
	case len(c.words) > 0 && (years || whole && len(top) > 1 && isProgression(top)):
		return isHeader
	case years && len(top) > 1 && movesBy(top, decade) && everyRow(func(below []int, all bool) bool { return !all || !within(below, 1000, 2999) }):
		return isHeader
	case years, c.corner, len(c.words) > 0:
		return isUnclear
	case !whole || len(rows) == 0:
		return isData
	case len(top) > 2 && isProgression(top) && !everyRow(func(below []int, all bool) bool { return all && isProgression(below) }):
		return isUnclear
	case len(top) > 1 && movesBy(top, math.MaxInt) && everyRow(func(below []int, _ bool) bool { return len(below) == 0 }):
		return isUnclear
	}
	return isData
}

// integersAt returns the integers among some cells of a row, and whether all of those cells are.
func integersAt(r record, positions []int) (integers []int, all bool) {
	for _, position := range positions {
		if n, err := strconv.ParseInt(r.at(position).trimmed(), 10, 32); err == nil {
			integers = append(integers, int(n))
		}
	}
	return integers, len(integers) == len(positions)
}

func within(numbers []int, least, greatest int) bool {
	return !slices.ContainsFunc(numbers, func(n int) bool { return n < least || n > greatest })
}

// movesBy reports whether two or more numbers only rise or only fall, by at most a step.
func movesBy(numbers []int, step int) bool {
	direction := cmp.Compare(numbers[1], numbers[0])
	for i := 1; i < len(numbers); i++ {
		if change := direction * (numbers[i] - numbers[i-1]); change <= 0 || change > step {
			return false
		}
	}
	return true
}

// isProgression reports whether two or more numbers rise by equal steps. Two must be neighbours.
func isProgression(numbers []int) bool {
	step := numbers[1] - numbers[0]
	for i, n := range numbers {
		if n != numbers[0]+i*step {
			return false
		}
	}
	return step == 1 || step > 0 && len(numbers) > 2
}
