package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// eachImplementation checks a property of the assembly, where there is any, and of its Go twins.
func eachImplementation(t *testing.T, property func(*rapid.T)) {
	t.Run("fastest", rapid.MakeCheck(property))
	defer func(chosen loops) { fastest = chosen }(fastest)
	fastest = portable
	t.Run("portable", rapid.MakeCheck(property))
}

// pair draws two slices that span some blocks, of values below a common width.
func pair[T Integer](t *rapid.T, bits int) (a, b []T) {
	n, shift := rapid.IntRange(1, 100).Draw(t, "n"), rapid.IntRange(64-bits, 63).Draw(t, "shift")
	edges := rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64, 0, -1})
	spread := rapid.Map(rapid.Int64(), func(v int64) int64 { return v * -0x61c8864680b583eb })
	values := rapid.SliceOfN(rapid.Map(rapid.OneOf(edges, spread), func(v int64) T { return T(v >> shift) }), n, n)
	return values.Draw(t, "a"), values.Draw(t, "b")
}

func checkComparisons[T Integer](t *rapid.T, bits int) {
	a, b := pair[T](t, bits)
	wanted, out := rapid.Bool().Draw(t, "wanted"), make([]bool, len(a))
	expect := func(name string, holds func(i int) bool) {
		for i, got := range out {
			if got != (holds(i) == wanted) {
				t.Fatalf("%s is %v at %d", name, got, i)
			}
		}
	}
	low, high := b[0], b[len(b)-1]
	Within(a, low, high, wanted, out)
	expect("Within", func(i int) bool { return low <= a[i] && a[i] <= high })
	Greater(a, b, wanted, out)
	expect("Greater", func(i int) bool { return a[i] > b[i] })
	Equal(a, b, wanted, out)
	expect("Equal", func(i int) bool { return a[i] == b[i] })
	if least, greatest := Extremes(a); least != slices.Min(a) || greatest != slices.Max(a) || Total(a) != totalGo(a) {
		t.Fatalf("the extremes are %d and %d, and the total %d", least, greatest, Total(a))
	}
}

func TestComparisons(t *testing.T) {
	eachImplementation(t, func(t *rapid.T) {
		checkComparisons[int32](t, 32)
		checkComparisons[int64](t, 64)
	})
}

func TestArithmetic(t *testing.T) {
	eachImplementation(t, func(t *rapid.T) {
		a, b := pair[int64](t, 64)
		out := make([]int64, len(a))
		// check returns whether every exact result fits, and fails if that was claimed in vain.
		check := func(name string, claimed bool, exact func(x, y *big.Int) *big.Int) bool {
			for i := range out {
				want := exact(big.NewInt(a[i]), big.NewInt(b[i]))
				if !want.IsInt64() && !claimed {
					return false
				}
				if want.Cmp(big.NewInt(out[i])) != 0 {
					t.Fatalf("%s gave %d at %d, want %d", name, out[i], i, want)
				}
			}
			return true
		}
		if fits := Add(a, b, out); check("Add", fits, new(big.Int).Add) != fits {
			t.Fatal("Add reported an overflow that did not happen")
		}
		if fits := Subtract(a, b, out); check("Subtract", fits, new(big.Int).Sub) != fits {
			t.Fatal("Subtract reported an overflow that did not happen")
		}
		check("Multiply", Multiply(a, b, out), new(big.Int).Mul)
		factor, offset := b[0], b[len(b)-1]
		check("Affine", Affine(a, factor, offset, out), func(x, _ *big.Int) *big.Int {
			return x.Add(x.Mul(x, big.NewInt(factor)), big.NewInt(offset))
		})
		if got, want := Width(a), width(max(slices.Max(a), ^slices.Min(a))); got != want {
			t.Fatalf("Width is %d, want %d", got, want)
		}
	})
}

func TestMarks(t *testing.T) {
	eachImplementation(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 100).Draw(t, "n")
		a, b := rapid.SliceOfN(rapid.Bool(), n, n).Draw(t, "a"), rapid.SliceOfN(rapid.Bool(), n, n).Draw(t, "b")
		wanted, want := rapid.Bool().Draw(t, "wanted"), []int32{}
		for i := range a {
			if (a[i] && b[i]) == wanted {
				want = append(want, int32(i))
			}
		}
		either, only := slices.Clone(a), slices.Clone(a)
		Or(either, b)
		AndNot(only, b)
		for i := range a {
			if either[i] != (a[i] || b[i]) || only[i] != (a[i] && !b[i]) {
				t.Fatalf("at %d, Or gave %v and AndNot %v", i, either[i], only[i])
			}
		}
		And(a, b)
		out := make([]int32, n+1)
		if got := Rows(a, wanted, out); !slices.Equal(got, want) || out[n] != 0 {
			t.Fatalf("got rows %v and %d past the end, want %v", got, out[n], want)
		}
	})
}

func checkGather[T Integer | byte](t *rapid.T, gather func(dst, src []T, rows []int32)) {
	src := make([]T, 60)
	for i := range src {
		src[i] = T(-i)
	}
	var rows []int32
	for _, first := range rapid.SliceOfN(rapid.Int32Range(0, 40), 0, 20).Draw(t, "runs") {
		for row := range rapid.Int32Range(1, 20).Draw(t, "length") {
			rows = append(rows, first+row)
		}
	}
	dst := make([]T, len(rows))
	gather(dst, src, rows)
	for i, row := range rows {
		if dst[i] != src[row] {
			t.Fatalf("row %d gave %d", row, dst[i])
		}
	}
	if len(rows) > 0 {
		rows[len(rows)/2] = rapid.SampledFrom([]int32{-1, 60}).Draw(t, "stray")
		defer func() {
			if recover() == nil {
				t.Fatal("a row out of range was read")
			}
		}()
		gather(dst, src, rows)
	}
}

func TestGather(t *testing.T) {
	eachImplementation(t, func(t *rapid.T) {
		checkGather(t, GatherBytes)
		checkGather(t, Gather[int32])
		checkGather(t, Gather[int64])
	})
}

func checkPacking[T Integer](t *rapid.T, bits int) {
	values, _ := pair[T](t, bits)
	base := T(rapid.Int64().Draw(t, "base"))
	for i := range values {
		values[i] += base
	}
	p, packed := Pack(values, func(bytes int) []byte { return make([]byte, bytes) })
	span := uint64(int64(slices.Max(values)) - int64(slices.Min(values)))
	if packed != (span < 1<<(bits/2)) || packed && p.Width > 1 && span < 1<<(4*p.Width) {
		t.Fatalf("a span of %d takes %d bytes", span, p.Width)
	} else if !packed {
		return
	}
	from := rapid.IntRange(0, len(values)).Draw(t, "from")
	got := make([]T, len(values)-from)
	Unpack(got, p, from)
	if !slices.Equal(got, values[from:]) {
		t.Fatalf("unpacking gave %v", got)
	}
	var rows []int32
	for _, first := range rapid.SliceOfN(rapid.IntRange(0, len(values)-1), 1, 20).Draw(t, "runs") {
		for row := range rapid.IntRange(1, len(values)-first).Draw(t, "length") {
			rows = append(rows, int32(first+row))
		}
	}
	got, want := make([]T, len(rows)), make([]T, len(rows))
	GatherPacked(got, p, rows)
	Gather(want, values, rows)
	if !slices.Equal(got, want) {
		t.Fatalf("gathering gave %v", got)
	}
	rows[len(rows)/2] = int32(len(values))
	defer func() {
		if recover() == nil {
			t.Fatal("a row out of range was read")
		}
	}()
	GatherPacked(got, p, rows)
}

func TestPacking(t *testing.T) {
	eachImplementation(t, func(t *rapid.T) {
		checkPacking[int32](t, 32)
		checkPacking[int64](t, 64)
	})
}

func checkBitmapOfNeighbors[T Integer](t *rapid.T) {
	least, span := int64(rapid.Int32Range(-1<<30, 1<<30).Draw(t, "least")), rapid.Int64Range(0, 2000).Draw(t, "span")
	bitmap := rapid.SliceOfN(rapid.Map(rapid.Uint64(), func(v uint64) uint64 { return v * 0x9e3779b97f4a7c15 }), int(span/64+1), int(span/64+1)).Draw(t, "bitmap")
	key, keys := T(least+rapid.Int64Range(-300, span).Draw(t, "first")), make([]T, 130)
	for i := range keys {
		key += T(rapid.Int64Range(0, 15).Draw(t, "step"))
		keys[i] = key
	}
	for _, at := range rapid.SliceOfN(rapid.IntRange(0, len(keys)-1), 0, 3).Draw(t, "strays") {
		keys[at] += T(rapid.SampledFrom([]int64{-300, -33, 256, 1 << 32, math.MinInt64}).Draw(t, "by"))
	}
	got, want := make([]bool, len(keys)), make([]bool, len(keys))
	InBitmap(bitmap, least, least+span, keys, got)
	inBitmapGo(bitmap, least, least+span, keys, 0, want)
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestBitmapsOfKeysThatRise(t *testing.T) {
	rapid.Check(t, checkBitmapOfNeighbors[int32])
	rapid.Check(t, checkBitmapOfNeighbors[int64])
}

func TestMatchBytes(t *testing.T) {
	eachImplementation(t, func(t *rapid.T) {
		bytes := rapid.SampledFrom([]byte{0, ',', '"', 0x7f, 0x80, 0xac, 0xff})
		text, a, b := rapid.SliceOfN(bytes, 128, 128).Draw(t, "text"), bytes.Draw(t, "a"), bytes.Draw(t, "b")
		out := make([]uint64, 2)
		MatchBytes(text, a, b, out)
		for i, c := range text {
			if marked := out[i/64]>>(i%64)&1 != 0; marked != (c == a || c == b) {
				t.Fatalf("byte %d is marked %v", i, marked)
			}
		}
	})
}

func TestFindPair(t *testing.T) {
	eachImplementation(t, func(t *rapid.T) {
		text := make([]byte, rapid.IntRange(0, 150).Draw(t, "length"))
		for range min(len(text), 20) {
			text[rapid.IntRange(0, len(text)-1).Draw(t, "place")] = rapid.SampledFrom([]byte("aAb\xe1")).Draw(t, "byte")
		}
		gap, ignored := rapid.IntRange(0, 40).Draw(t, "gap"), rapid.SampledFrom([]byte{0, 0x20}).Draw(t, "ignored")
		want := -1
		for i := len(text) - gap - 1; i >= 0; i-- {
			if text[i]|ignored == 'a' && text[i+gap]|ignored == 'b' {
				want = i
			}
		}
		if got := FindPair(text, gap, 'a', 'b', ignored); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestPrefetchChangesNothing(t *testing.T) {
	eachImplementation(t, func(t *rapid.T) {
		table := []uint64{1, 2, 3, 4}
		Prefetch(table, rapid.SliceOf(rapid.Uint64()).Draw(t, "hashes"), 62)
		if !slices.Equal(table, []uint64{1, 2, 3, 4}) {
			t.Fatalf("the table became %v", table)
		}
	})
}

func BenchmarkKernels(b *testing.B) {
	const n = 2048
	x, y, out := make([]int64, n), make([]int64, n), make([]int64, n)
	narrow, rows, marks := make([]int32, n), make([]int32, n), make([]bool, n)
	for i := range x {
		x[i], y[i], narrow[i] = int64(i*7919%1000), int64(i%100), int32(i*7919%1000)
	}
	defer func(chosen loops) { fastest = chosen }(fastest)
	for _, implementation := range []struct {
		name string
		loops
	}{{"fastest", fastest}, {"portable", portable}} {
		fastest = implementation.loops
		run := func(name string, kernel func()) {
			b.Run(name+"/"+implementation.name, func(b *testing.B) {
				for b.Loop() {
					kernel()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/value")
			})
		}
		run("Add", func() { Add(x, y, out) })
		run("Multiply", func() { Multiply(x, y, out) })
		run("Affine", func() { Affine(x, -1, 100, out) })
		run("Within32", func() { Within(narrow, 0, 500, true, marks) })
		run("Within64", func() { Within(x, 0, 500, true, marks) })
		for _, percent := range []int{98, 85, 30} {
			var kept []int32
			for row := int32(0); len(kept) < 16*n; row++ {
				if rand.IntN(100) < percent {
					kept = append(kept, row)
				}
			}
			src, turn := make([]int64, 64*n), 0
			run(fmt.Sprint("Gather", percent), func() {
				turn++
				Gather(out, src, kept[turn%16*n:][:n])
			})
		}
		run("Rows", func() { Rows(marks, true, rows) })
	}
}
