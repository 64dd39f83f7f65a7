package tabular

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Fold returns a name in lower case, without stray spaces.
func Fold(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

// Likeness is the same for names that differ only in case, spaces and underscores.
func Likeness(name string) string { return Fold(strings.ReplaceAll(name, "_", " ")) }

// Match returns the position in has of each of wanted, or -1. Equal names are paired first, and then
// those of one likeness. No position is given twice.
func Match(has, wanted []string) []int {
	positions, taken := slices.Repeat([]int{-1}, len(wanted)), make([]bool, len(has))
	for _, key := range []func(string) string{func(name string) string { return name }, Likeness} {
		free := map[string][]int{}
		for position, name := range has {
			if !taken[position] {
				free[key(name)] = append(free[key(name)], position)
			}
		}
		for i, name := range wanted {
			if positions[i] >= 0 {
				continue
			}
			if found := free[key(name)]; len(found) > 0 {
				positions[i], taken[found[0]], free[key(name)] = found[0], true, found[1:]
			}
		}
	}
	return positions
}

// Names returns a name for each heading, different from the others and short enough to be a column's.
// An empty heading is named by its position.
func Names(headings []string) []string {
	const longest = 63
	names, used, repeats := make([]string, len(headings)), map[string]bool{}, map[string]int{}
	for position, heading := range headings {
		stem := cmp.Or(heading, fmt.Sprint("column", position+1))
		name := strings.ToValidUTF8(stem[:min(len(stem), longest)], "")
		for first := name; used[name]; {
			repeats[first]++
			suffix := fmt.Sprint("_", repeats[first]+1)
			name = strings.ToValidUTF8(stem[:min(len(stem), longest-len(suffix))], "") + suffix
		}
		names[position], used[name] = name, true
	}
	return names
}
