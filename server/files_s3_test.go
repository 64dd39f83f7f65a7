package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func TestFilesOnS3ShareConnectionsAndOnlyGlobsAreListed(t *testing.T) {
	var mu sync.Mutex
	connections, listed := map[string]bool{}, []string{}
	bucket := objecttest.NewBucket(t, func(w http.ResponseWriter, r *http.Request, bucket http.Handler) {
		mu.Lock()
		connections[r.RemoteAddr] = true
		if r.URL.Query().Has("list-type") {
			listed = append(listed, r.URL.Query().Get("prefix"))
		}
		mu.Unlock()
		bucket.ServeHTTP(w, r)
	})
	const files = 60
	objects := bucket.Open()
	for n := range files {
		if err := objects.Put(t.Context(), fmt.Sprintf("part-%d.csv", n), fmt.Appendf(nil, "n\n%d\n", n)); err != nil {
			t.Fatal(err)
		}
	}
	c := connect(t, start(t, server.Config{S3Endpoint: bucket.Endpoint, Workers: 2}).URL())
	// One query fetches many files at once, and those after it use its connections.
	const rounds = 6
	for range rounds {
		for key, want := range map[string]string{"part-7.csv": "7", "part-7": "58P01", "part-*.csv": "1770"} {
			c.expect(fmt.Sprintf(`select sum(n) from read_csv('%s/%s')`, bucket.Location, key), want)
		}
	}
	mu.Lock()
	defer mu.Unlock()
	if len(connections) > rounds*files/2 || !slices.Equal(listed, slices.Repeat([]string{"some/prefix/part-"}, rounds)) {
		t.Errorf("%d connections were made, and %q listed", len(connections), listed)
	}
}
