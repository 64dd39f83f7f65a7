//go:build invariants

package memory

import (
	"fmt"
	"strings"
	"testing"
)

func TestFreedMemoryIsPoisoned(t *testing.T) {
	for _, size := range []int{8, minSlab} {
		budget := NewBudget(1 << 30)
		account := budget.Child("a test", 0)
		freed, closed := Zeroed[byte](account, size), Zeroed[byte](account, size)
		Free(account, freed)
		if freed[size-1] != poison || closed[size-1] != 0 {
			t.Errorf("after Free, slices of %d bytes end in %#x and %#x", size, freed[size-1], closed[size-1])
		}
		account.Close()
		if closed[size-1] != poison {
			t.Errorf("after Close, a slice of %d bytes ends in %#x", size, closed[size-1])
		}
		budget.Trim()
	}
}

func TestMisuseIsFound(t *testing.T) {
	for want, misuse := range map[string]func(a *Account){
		"written after it was freed": func(a *Account) {
			s := Make[byte](a, minSlab)
			Free(a, s)
			s[100] = 1
			Make[byte](a, minSlab)
		},
		"a test frees a slice": func(a *Account) {
			s := Make[int64](a, 4)
			Free(a, s)
			Free(a, s)
		},
		"another frees a slice": func(a *Account) { Free(a.Child("another", 0), Make[byte](a, minSlab)) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %s", got)
				}
			}()
			misuse(NewBudget(1<<30).Child("a test", 0))
		})
	}
}
