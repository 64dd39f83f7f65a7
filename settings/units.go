package settings

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// scale is the units that a number may be written in, largest first. A bare number
// counts the unit of size 1.
type scale []unit

type unit struct {
	name string
	size float64
}

var (
	plainNumber    scale
	inBytes        = scale{{"TB", 1 << 40}, {"GB", 1 << 30}, {"MB", 1 << 20}, {"kB", 1 << 10}, {"B", 1}}
	inKilobytes    = scale{{"TB", 1 << 30}, {"GB", 1 << 20}, {"MB", 1 << 10}, {"kB", 1}, {"B", 1.0 / 1024}}
	inPages        = scale{{"TB", 1 << 27}, {"GB", 1 << 17}, {"MB", 1 << 7}, {"kB", 1.0 / 8}, {"B", 1.0 / 8192}, {"8kB", 1}}
	inMilliseconds = scale{{"d", 86_400_000}, {"h", 3_600_000}, {"min", 60_000}, {"s", 1000}, {"ms", 1}, {"us", 0.001}}
)

// parse returns a whole number of the base unit.
func (s scale) parse(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if n, ok := parseNumber(text); ok {
		return math.RoundToEven(n), true
	}
	for _, unit := range s {
		if n, ok := parseNumber(strings.TrimSpace(strings.TrimSuffix(text, unit.name))); ok {
			return math.RoundToEven(n * unit.size), true
		}
	}
	return 0, false
}

func parseNumber(text string) (float64, bool) {
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return float64(n), true
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsNaN(n)
}

// format uses the largest unit that divides n.
func (s scale) format(n int64) string {
	for _, unit := range s {
		if count := float64(n) / unit.size; n > 0 && count == math.Trunc(count) {
			return strconv.FormatFloat(count, 'f', 0, 64) + unit.name
		}
	}
	return strconv.FormatInt(n, 10)
}

func (s scale) describe() string {
	if len(s) == 0 {
		return ""
	}
	names := make([]string, len(s))
	for i, unit := range s {
		names[i] = unit.name
	}
	return ", in " + strings.Join(names, ", ")
}

// ParseBytes reads a size as a setting would, such as 512MB.
func ParseBytes(text string) (int64, error) {
	n, ok := inBytes.parse(text)
	if !ok || n < 0 || n > 1<<60 {
		return 0, fmt.Errorf("%q is not a size%s", text, inBytes.describe())
	}
	return int64(n), nil
}
