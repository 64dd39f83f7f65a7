package placement

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
)

// place returns the node of each of a table's numbered items, as its position in names.
func place(table catalog.ID, numbers []int64, names []string) []int {
	seeds := make([]uint64, len(names))
	for node, name := range names {
		seeds[node] = xxh3.HashStringSeed(name, uint64(table))
	}
	nodeOf, scores := make([]int, len(numbers)), make([]uint64, len(numbers))
	preferred, room := make([]int, len(names)), slices.Repeat([]int{1}, len(names))
	order := make([]int, len(numbers))
	for item, number := range numbers {
		nodeOf[item], scores[item] = favourite(number, seeds, room)
		preferred[nodeOf[item]]++
		order[item] = item
	}
	// A node that too many prefer gives up those with the lowest scores, which a new node is likeliest to take anyway.
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	room = quotas(preferred)
	var displaced []int
	for _, item := range order {
		if room[nodeOf[item]] > 0 {
			room[nodeOf[item]]--
		} else {
			displaced = append(displaced, item)
		}
	}
	for _, item := range displaced {
		nodeOf[item], _ = favourite(numbers[item], seeds, room)
		room[nodeOf[item]]--
	}
	return nodeOf
}

// favourite returns the node with room that has the highest score for an item.
func favourite(number int64, seeds []uint64, room []int) (best int, highest uint64) {
	key := mix(uint64(number))
	for node, seed := range seeds {
		if score := mix(key ^ seed); score >= highest && room[node] > 0 {
			best, highest = node, score
		}
	}
	return best, highest
}

// mix is the finalizer of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// quotas evens out the counts. The remainder goes to the fullest nodes, which then give up fewer.
func quotas(counts []int) []int {
	total, fullest := 0, make([]int, len(counts))
	for node, count := range counts {
		total, fullest[node] = total+count, node
	}
	slices.SortStableFunc(fullest, func(a, b int) int { return counts[b] - counts[a] })
	even := make([]int, len(counts))
	for rank, node := range fullest {
		even[node] = total / len(counts)
		if rank < total%len(counts) {
			even[node]++
		}
	}
	return even
}
