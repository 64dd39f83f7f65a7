package objecttest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/shoaldb/shoal/storage/object"
)

// Bucket is an imitation of S3 on the loopback interface, which lasts as long as its test.
type Bucket struct {
	t testing.TB
	// These are what object.Open takes.
	Location, Endpoint string
}

// Meddler stands between a client and a bucket. It may pass a request on, or not.
type Meddler func(w http.ResponseWriter, r *http.Request, bucket http.Handler)

// NewBucket starts an empty bucket. meddle may be nil. It sets the test's environment
// to made-up credentials, so that no real ones are looked for, in files or on the network.
func NewBucket(t testing.TB, meddle Meddler) *Bucket {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_REGION": "us-east-1",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	backend := s3mem.New()
	if err := backend.CreateBucket("shoal"); err != nil {
		t.Fatal(err)
	}
	bucket := gofakes3.New(backend).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if meddle == nil {
			bucket.ServeHTTP(w, r)
		} else {
			meddle(w, r, bucket)
		}
	}))
	t.Cleanup(server.Close)
	return &Bucket{t, "s3://shoal/some/prefix", server.URL}
}

// Open returns a new client of the bucket.
func (b *Bucket) Open() object.Store {
	b.t.Helper()
	store, err := object.Open(context.Background(), b.Location, object.Options{S3Endpoint: b.Endpoint})
	if err != nil {
		b.t.Fatal(err)
	}
	return store
}
