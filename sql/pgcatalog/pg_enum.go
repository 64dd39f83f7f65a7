package pgcatalog

import (
	"slices"

	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_enum"] = func(d *Database, add func(row)) {
		id := firstUserID
		for _, enum := range d.userTypes(types.ClassEnum) {
			orders := sortOrders(enum.Members)
			for i, member := range enum.Members {
				id++
				add(row{"oid": num(id), "enumtypid": num(enum.ID), "enumsortorder": {Float: float64(orders[i])}, "enumlabel": str(member.Label)})
			}
		}
	}
}

// sortOrders numbers members as PostgreSQL would have when each was added: one beyond an end, or midway between its
// neighbours. A key is longer than its neighbours' were then, or follows one of its own length, so the keys tell what those were.
func sortOrders(members []types.Member) []float32 {
	arrivals := make([]int, len(members))
	for i := range arrivals {
		arrivals[i] = i
	}
	slices.SortStableFunc(arrivals, func(a, b int) int { return len(members[a].Key) - len(members[b].Key) })
	orders := make([]float32, len(members))
	var present []int
	for _, member := range arrivals {
		at, _ := slices.BinarySearch(present, member)
		midway := func() float32 { return (orders[present[at-1]] + orders[present[at]]) / 2 }
		switch {
		case len(present) == 0:
			orders[member] = 1
		case at == 0:
			orders[member] = orders[present[0]] - 1
		case at == len(present):
			orders[member] = orders[present[at-1]] + 1
		default:
			if midway() == orders[present[at-1]] || midway() == orders[present[at]] {
				for i, other := range present {
					orders[other] = float32(i + 1)
				}
			}
			orders[member] = midway()
		}
		present = slices.Insert(present, at, member)
	}
	return orders
}
