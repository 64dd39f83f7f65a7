package object_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

const never = time.Hour

// hurried returns a client with the given timing, and its store in a new bucket.
func hurried(t *testing.T, meddle objecttest.Meddler, stall, hedge, retryFor time.Duration) (*object.Client, object.Store) {
	bucket := objecttest.NewBucket(t, meddle)
	client := object.NewClient(object.Options{S3Endpoint: bucket.Endpoint})
	client.Hurry(stall, hedge, retryFor)
	return client, must(client.Open(t.Context(), bucket.Location))
}

func refuse(w http.ResponseWriter, r *http.Request, status int, code string) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

// freezing has a request done, sends at most half of the reply, and then nothing until the client hangs up.
func freezing(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
	reply := httptest.NewRecorder()
	bucket.ServeHTTP(reply, r)
	if r.Method == http.MethodGet {
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
		w.(http.Flusher).Flush()
	}
	<-r.Context().Done()
}

func TestAStalledRequestIsRetried(t *testing.T) {
	client, store := hurried(t, atFirst(freezing), 30*time.Millisecond, never, time.Minute)
	// The stalled attempt has written it, unless the machine is so busy that it never arrived whole.
	if err := store.PutIfAbsent(t.Context(), "a", []byte("value")); err != nil {
		expectError(t, err, object.ErrExists)
	}
	part := make([]byte, 4)
	check(store.ReadAt(t.Context(), "a", part, 1))
	if whole := must(store.Get(t.Context(), "a")); string(whole) != "value" || string(part) != "alue" || namesIn(t, store, "", "") != "[a:5]" {
		t.Errorf("read %q and %q", whole, part)
	}
	if stalls := client.Counts.Stalled.Load(); stalls < 4 {
		t.Errorf("%d stalls were counted", stalls)
	}
}

func TestAPutThatStalledStaysInDoubt(t *testing.T) {
	var puts atomic.Int64
	for name, meddle := range map[string]objecttest.Meddler{
		"always": func(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
		"and then was refused": func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
			if puts.Add(1) == 1 {
				freezing(w, r, bucket)
			} else {
				refuse(w, r, http.StatusForbidden, "AccessDenied")
			}
		},
	} {
		_, store := hurried(t, meddle, 20*time.Millisecond, 0, 100*time.Millisecond)
		err := store.PutIfAbsent(t.Context(), "a", []byte("value"))
		if err == nil || errors.Is(err, object.ErrNotWritten) || errors.Is(err, object.ErrExists) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestASlowButSteadyReadIsNotCutOff(t *testing.T) {
	const size = 60
	client, store := hurried(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for range size {
			_, _ = w.Write([]byte{'x'})
			w.(http.Flusher).Flush()
			time.Sleep(10 * time.Millisecond)
		}
	}, 400*time.Millisecond, never, time.Minute)
	if got := must(store.Get(t.Context(), "a")); len(got) != size || client.Counts.Stalled.Load() > 0 {
		t.Errorf("read %d bytes, after %d stalls", len(got), client.Counts.Stalled.Load())
	}
}

func TestOnlyReadsAreHedged(t *testing.T) {
	var puts, gets atomic.Int64
	client, store := hurried(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if r.Method == http.MethodPut {
			puts.Add(1)
			time.Sleep(30 * time.Millisecond)
		} else if gets.Add(1) == 1 {
			<-r.Context().Done()
		}
		bucket.ServeHTTP(w, r)
	}, never, time.Millisecond, time.Minute)
	check(store.PutIfAbsent(t.Context(), "a", []byte("value")))
	if got := must(store.Get(t.Context(), "a")); string(got) != "value" || puts.Load() != 1 || client.Counts.Hedges.Load() != 1 {
		t.Errorf("read %q, after %d puts and %d hedges", got, puts.Load(), client.Counts.Hedges.Load())
	}
}

func TestThrottlingIsOutlastedAndCounted(t *testing.T) {
	var requests atomic.Int64
	meddle := func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if requests.Add(1) == 31 {
			bucket.ServeHTTP(w, r)
		} else {
			refuse(w, r, http.StatusServiceUnavailable, "SlowDown")
		}
	}
	client, store := hurried(t, meddle, never, never, time.Minute)
	check(store.PutIfAbsent(t.Context(), "a", nil))
	if counts := &client.Counts; counts.Throttled.Load() != 30 || counts.Retries.Load() != 30 {
		t.Errorf("counted %d throttled and %d retries", counts.Throttled.Load(), counts.Retries.Load())
	}
	_, store = hurried(t, meddle, never, never, 20*time.Millisecond)
	if err := store.PutIfAbsent(t.Context(), "a", nil); !strings.Contains(fmt.Sprint(err), "SlowDown") || errors.Is(err, object.ErrNotWritten) {
		t.Errorf("endless throttling gave %v", err)
	}
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	for status, code := range map[int]string{http.StatusMovedPermanently: "PermanentRedirect", http.StatusBadRequest: "AuthorizationHeaderMalformed"} {
		var misdirected atomic.Int64
		client, store := hurried(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
			if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/s3/") {
				bucket.ServeHTTP(w, r)
				return
			}
			misdirected.Add(1)
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			refuse(w, r, status, code)
		}, never, never, time.Minute)
		check(store.PutIfAbsent(t.Context(), "a", []byte("value")))
		again := must(client.Bucket(t.Context(), "shoal"))
		if info := must(again.Stat(t.Context(), "some/prefix/a")); info.Size != 5 || misdirected.Load() != 1 {
			t.Errorf("%s: found %v, and %d requests went astray", code, info, misdirected.Load())
		}
	}
}

func TestRotatedCredentialsAreReloaded(t *testing.T) {
	var accepted atomic.Value
	bucket := objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), fmt.Sprintf("Credential=%s/", accepted.Load())) {
			bucket.ServeHTTP(w, r)
		} else {
			refuse(w, r, http.StatusForbidden, "InvalidAccessKeyId")
		}
	})
	file := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	rotate := func(key string) {
		check(os.WriteFile(file, []byte("[default]\naws_access_key_id = "+key+"\naws_secret_access_key = test\n"), 0o600))
		accepted.Store(key)
	}
	rotate("first")
	client := object.NewClient(object.Options{S3Endpoint: bucket.Endpoint})
	store := must(client.Open(t.Context(), bucket.Location))
	check(store.PutIfAbsent(t.Context(), "a", nil))
	rotate("second")
	check(store.PutIfAbsent(t.Context(), "b", nil))
	rotate("third")
	check(client.ReloadCredentials(t.Context()))
	check(store.PutIfAbsent(t.Context(), "c", nil))
	if retries := client.Counts.Retries.Load(); retries != 1 {
		t.Errorf("%d requests were retried", retries)
	}
	accepted.Store("none")
	expectError(t, store.PutIfAbsent(t.Context(), "d", nil), object.ErrNotWritten)
}

func TestPartsGrowUpToALimit(t *testing.T) {
	if object.LargestUpload>>30 != 523 {
		t.Errorf("an upload may have %d GiB, and docs/limits.md says 523", object.LargestUpload>>30)
	}
	client, store := hurried(t, nil, never, never, time.Minute)
	client.ShrinkParts()
	const most = 14 << 10
	w := must(store.Create(t.Context(), "full"))
	must(w.Write(long[:most]))
	check(w.Commit())
	w = must(store.Create(t.Context(), "over"))
	if _, err := w.Write(long[:most+1]); !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) || w.Commit() == nil {
		t.Errorf("a byte too many gave %v", err)
	}
	if got := namesIn(t, store, "", ""); got != "[full:14336]" || !bytes.Equal(must(store.Get(t.Context(), "full")), long[:most]) {
		t.Errorf("the store has %s, or the bytes differ", got)
	}
}

func TestPathStyle(t *testing.T) {
	objecttest.NewBucket(t, nil) // for its credentials
	for want, style := range map[string]*bool{"s3.example.invalid/b-1/a": nil, "b-1.s3.example.invalid/a": new(false)} {
		bucket := must(object.NewClient(object.Options{S3Endpoint: "http://s3.example.invalid", S3PathStyle: style}).Bucket(t.Context(), "b-1"))
		if got := must(bucket.AddressOf(t.Context(), "a")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
