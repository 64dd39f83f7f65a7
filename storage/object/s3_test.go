package object_test

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func refusing(status int) objecttest.Meddler {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(status)
	}
}

// hangingUp has a request done, and sends at most half of the reply.
func hangingUp(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
	reply := httptest.NewRecorder()
	bucket.ServeHTTP(reply, r)
	if r.Method == http.MethodGet {
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
		w.(http.Flusher).Flush()
	}
	panic(http.ErrAbortHandler)
}

// atFirst meddles with each request only the first time that it is made.
func atFirst(meddle objecttest.Meddler) objecttest.Meddler {
	var seen sync.Map
	return func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if _, again := seen.LoadOrStore(r.Method+r.URL.String()+r.Header.Get("Range"), true); again {
			bucket.ServeHTTP(w, r)
		} else {
			meddle(w, r, bucket)
		}
	}
}

func TestEveryRequestOutlastsAFailure(t *testing.T) {
	for name, meddle := range map[string]objecttest.Meddler{"503": refusing(503), "409": refusing(409), "lost reply": hangingUp} {
		t.Run(name, func(t *testing.T) {
			ctx, store := t.Context(), objecttest.NewBucket(t, atFirst(meddle)).Open()
			if err := store.PutIfAbsent(ctx, "small", []byte("value")); name == "lost reply" {
				expectError(t, err, object.ErrExists)
			} else {
				check(err)
			}
			w, read := must(store.Create(ctx, "large")), make([]byte, len(long))
			must(w.Write(long))
			check(errors.Join(w.Commit(), store.ReadAt(ctx, "large", read, 0), store.Delete(ctx, "large")))
			if got := namesIn(t, store, "", ""); got != "[small:5]" || string(must(store.Get(ctx, "small"))) != "value" || !bytes.Equal(read, long) {
				t.Errorf("the store has %s, or the bytes differ", got)
			}
		})
	}
}

func TestRefusalsAreNotAbsence(t *testing.T) {
	forbidden := objecttest.NewBucket(t, refusing(http.StatusForbidden)).Open()
	expectError(t, forbidden.PutIfAbsent(t.Context(), "log/1", nil), object.ErrNotWritten)
	misnamed := objecttest.NewBucket(t, nil)
	misnamed.Location = "s3://another"
	for _, store := range []object.Store{forbidden, misnamed.Open()} {
		if _, err := store.Get(t.Context(), "log/1"); err == nil || errors.Is(err, object.ErrNotFound) {
			t.Errorf("the error is %v", err)
		}
	}
}

func TestAnUploadThatWasAbortedFails(t *testing.T) {
	bucket := objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if r.Method == http.MethodPost && r.URL.Query().Has("uploadId") {
			bucket.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodDelete, r.URL.String(), nil))
		}
		bucket.ServeHTTP(w, r)
	})
	ctx, store := t.Context(), bucket.Open()
	check(store.Put(ctx, "export", make([]byte, len(long))))
	w := must(store.Create(ctx, "export"))
	must(w.Write(long))
	if w.Commit() == nil {
		t.Error("the older object passed for the upload")
	}
}

func TestAnUploadThatCouldNotStartPutsNothing(t *testing.T) {
	ctx, store := t.Context(), objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if r.URL.Query().Has("uploads") {
			w.WriteHeader(http.StatusForbidden)
		} else {
			bucket.ServeHTTP(w, r)
		}
	}).Open()
	w := must(store.Create(ctx, "export"))
	if _, err := w.Write(long); err == nil || w.Commit() == nil || namesIn(t, store, "", "") != "[]" {
		t.Errorf("writing gave %v, and the store has %s", err, namesIn(t, store, "", ""))
	}
}
