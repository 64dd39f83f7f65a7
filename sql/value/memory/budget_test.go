package memory

import (
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func TestClosingAnAccountFreesAllBeneathIt(t *testing.T) {
	budget := NewBudget(64 << 20)
	defer budget.Trim()
	query := budget.Child("the query", 0)
	operator := query.Child("an operator", 0)
	values := Make[int64](operator, 10)
	values[9] = 7
	values = Resize(operator, values, 1<<20)
	if values[9] != 7 || budget.Used() != 8<<20 {
		t.Fatalf("after growing: value %d, %d bytes charged", values[9], budget.Used())
	}
	query.Close()
	query.Close()
	if budget.Used() != 0 || query.Peak() < 8<<20 || budget.pool.idleBytes != 8<<20 {
		t.Fatalf("after closing: %d charged, peak %d, %d idle", budget.Used(), query.Peak(), budget.pool.idleBytes)
	}
}

func TestTheCacheGivesWayBeforeAQueryIsRefused(t *testing.T) {
	budget := NewBudget(1000)
	cache, query := budget.Child("the cache", 0), budget.Child("the query", 700)
	cache.Charge(900)
	// Each time, another query takes half of what comes free.
	rival := budget.Child("another query", 0)
	budget.OnPressure(cache, func(bytes int64) int64 {
		freed := min(bytes, cache.Used())
		cache.Charge(-freed)
		rival.Charge(freed / 2)
		return freed
	})
	if room := query.Room(); room != 700 {
		t.Errorf("room is %d, want 700", room)
	}
	if !query.Fits(400) || cache.Used()+rival.Used() != 600 {
		t.Errorf("the cache kept %d bytes beside a rival's %d, want 600 in all", cache.Used(), rival.Used())
	}
	if err := query.Require(701); !sqlerr.Is(err, sqlerr.OutOfMemory) {
		t.Errorf("beyond the query's limit: %v", err)
	}
}

func TestIdleSlabsCountAgainstTheLimit(t *testing.T) {
	budget := NewBudget(4 << 20)
	defer budget.Trim()
	Free(&budget.Account, Make[byte](&budget.Account, 3<<20))
	defer Free(&budget.Account, Make[byte](&budget.Account, 2<<20))
	if budget.pool.idleBytes != 0 {
		t.Errorf("%d bytes stayed mapped beside the new slab", budget.pool.idleBytes)
	}
}

func TestSmallSlicesDisplaceIdleSlabs(t *testing.T) {
	const limit, small = 4 << 20, minSlab / 2
	budget := NewBudget(limit)
	defer budget.Trim()
	query := budget.Child("the query", 0)
	defer query.Close()
	Make[byte](query, limit/4)
	Free(query, Make[byte](query, limit/2))
	budget.YieldToHeap()
	if budget.pool.idleBytes != limit/2 {
		t.Fatalf("%d bytes are idle, although there is room for the freed slab", budget.pool.idleBytes)
	}
	for range limit / 2 / small {
		Make[byte](query, small)
	}
	if onHeap := budget.YieldToHeap(); onHeap != limit/2 && !slabsAreOnHeap || budget.pool.idleBytes != 0 {
		t.Errorf("%d bytes are on the heap, and %d idle", onHeap, budget.pool.idleBytes)
	}
}
