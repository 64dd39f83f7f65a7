package optimize

import "testing"

func init() { verifying = true }

// SkipVerifying lets a benchmark measure what a release does.
func SkipVerifying(b *testing.B) {
	verifying = false
	b.Cleanup(func() { verifying = true })
}
