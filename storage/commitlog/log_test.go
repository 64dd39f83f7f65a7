package commitlog

import (
	"bytes"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func open(t *testing.T, store object.Store) *Log[int, int] {
	t.Helper()
	log, err := Open[int, int](t.Context(), store, 1)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestScanVisitsRecordsInOrder(t *testing.T) {
	log, want := open(t, objecttest.NewStore(t)), []int{}
	for i := 1; i <= 100; i++ {
		want = append(want, i)
		if log.Append(t.Context(), 1, &Record[int]{Number: uint64(i), Transactions: []int{i}}) != nil {
			t.Fatalf("could not append record %d", i)
		}
	}
	for _, last := range []uint64{2, 3, 77, math.MaxUint64} {
		got := []int{}
		err := log.Scan(t.Context(), 3, last, func(r *Record[int]) error { got = append(got, r.Transactions...); return nil })
		if err != nil || !slices.Equal(got, want[2:min(last, 100)]) {
			t.Errorf("up to %d: %v, %v", last, got, err)
		}
	}
}

func TestAWriterKnowsItsOwnRecordInABucket(t *testing.T) {
	var loseReply atomic.Bool
	bucket := objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if !loseReply.Swap(false) {
			bucket.ServeHTTP(w, r)
			return
		}
		bucket.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusInternalServerError)
	})
	a, b := open(t, bucket.Open()), open(t, bucket.Open())
	for i, log := range []*Log[int, int]{a, b} {
		want := []error{nil, ErrTaken}[i]
		loseReply.Store(true)
		if err := log.Append(t.Context(), 1, &Record[int]{Number: 1}); !errors.Is(err, want) || a.StoreID != b.StoreID {
			t.Errorf("the outcome is %v, want %v", err, want)
		}
	}
}

func TestAnOutcomeThatCannotBeLearnedIsSaidToBeUnknown(t *testing.T) {
	fault := objecttest.None
	log := open(t, objecttest.Faulty{Store: objecttest.NewStore(t), Decide: func(objecttest.Verb, string) objecttest.Fault { return fault }})
	fault = objecttest.LoseReply
	if err := log.Append(t.Context(), 1, &Record[int]{Number: 1}); !sqlerr.Is(err, sqlerr.TransactionResolutionUnknown) {
		t.Errorf("the outcome is %v", err)
	}
}

func TestAStoreThatIgnoresConditionsIsRefused(t *testing.T) {
	careless := objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		r.Header.Del("If-None-Match")
		bucket.ServeHTTP(w, r)
	})
	if _, err := Open[int, int](t.Context(), careless.Open(), 1); !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
		t.Errorf("the error is %v", err)
	}
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	store := objecttest.NewStore(t)
	open(t, store)
	sealed, err := store.Get(t.Context(), markerName)
	if err := errors.Join(err, store.Put(t.Context(), markerName, bytes.Replace(sealed, []byte("store 1 "), []byte("store 3 "), 1))); err != nil {
		t.Fatal(err)
	}
	_, err = Open[int, int](t.Context(), objecttest.Faulty{Store: store, Decide: func(verb objecttest.Verb, name string) objecttest.Fault {
		if verb != objecttest.Get {
			t.Errorf("it went on to %s %s", verb, name)
		}
		return objecttest.None
	}}, 1)
	if !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
		t.Errorf("the error is %v", err)
	}
}

func TestARecordWithAnUnknownFieldIsRefused(t *testing.T) {
	store := objecttest.NewStore(t)
	type known struct{ Insert int }
	type newer struct{ Insert, Undo int }
	if err := (&Log[newer, int]{store: store}).Append(t.Context(), 1, &Record[newer]{Number: 1, Transactions: []newer{{}}}); err != nil {
		t.Fatal(err)
	}
	if _, err := (&Log[known, int]{store: store}).Read(t.Context(), 1); !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
		t.Errorf("the error is %v", err)
	}
}
