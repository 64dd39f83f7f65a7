package server_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/server"
)

var screenshots = flag.String("screenshots", "", "also open the console in headless Chromium, and leave pictures in this `folder`")

type answer struct {
	Status     string
	StatusCode int
	Header     http.Header
}

// visit returns a page of the console. login is user:password or empty, and host is empty for the node's address.
func visit(t *testing.T, node *server.Node, login, host, path string) (answer, string) {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+node.HTTPAddress()+path, nil))
	if user, password, given := strings.Cut(login, ":"); given {
		request.SetBasicAuth(user, password)
	}
	request.Host, request.Close = host, true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return answer{response.Status, response.StatusCode, response.Header}, string(must(io.ReadAll(response.Body)))
}

func TestConsoleAdmitsWhomTheDatabaseDoes(t *testing.T) {
	node := start(t, server.Config{HTTPHosts: []string{"DB.example"}})
	admin := connect(t, node.URL())
	expect := func(login, host string, want int) {
		t.Helper()
		if response, _ := visit(t, node, login, host, "/"); response.StatusCode != want {
			t.Errorf("%q at %q: got %s, want %d", login, host, response.Status, want)
		}
	}
	for host, want := range map[string]int{"": 200, "localhost:1": 200, "[::1]:1": 200, "db.example": 200, "other.example": 421, "127.0.0.1.example": 421} {
		expect("", host, want)
	}
	admin.expect("CREATE USER bi PASSWORD 'pw'; CREATE ROLE team PASSWORD 'pw'; ALTER ROLE shoal PASSWORD 'top'", "")
	for login, want := range map[string]int{"": 401, "shoal:": 401, "shoal:top": 200, "bi:pw": 200, "bi:top": 401, "team:pw": 401, "nobody:pw": 401} {
		expect(login, "", want)
	}
	admin.expect("REVOKE CONNECT ON DATABASE shoal FROM PUBLIC", "")
	expect("bi:pw", "", 401)
}

const markup = `<script>document.title='run'</script><img src=x>`

func TestConsoleShowsAUserOnlyTheirOwn(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	admin := connect(t, a.URL())
	admin.expect("CREATE USER bi PASSWORD 'pw'; SELECT 'classified'", "classified")
	theirs := "/statements/" + admin.ask("SELECT last_query_id()")
	user := connect(t, urlOf(a, "bi:pw"))
	user.expect("SET application_name = $$"+markup+"$$; SELECT $$"+markup+"$$::int", "22P02")
	own := "/statements/" + user.ask("SELECT last_query_id()")

	for _, path := range []string{"/", own} {
		response, page := visit(t, b, "bi:pw", "", path)
		if !strings.Contains(page, "&lt;script&gt;") || strings.Contains(page, "<script") || strings.Contains(page, "<img") || strings.Contains(page, "classified") {
			t.Errorf("%s is\n%s", path, page)
		}
		if policy := response.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
	if response, _ := visit(t, b, "bi:pw", "", theirs); response.StatusCode != http.StatusNotFound {
		t.Errorf("another user's statement gave %s", response.Status)
	}
	if _, page := visit(t, b, "", "", theirs); !strings.Contains(page, "classified") {
		t.Errorf("the superuser got\n%s", page)
	}
}

func TestConsoleDrawsSkew(t *testing.T) {
	store := t.TempDir()
	a, b := startPair(t, store)
	c := start(t, server.Config{Store: store, NodeName: "c"})
	if err := errors.Join(a.AwaitCluster(t.Context(), 3), b.AwaitCluster(t.Context(), 3)); err != nil {
		t.Fatal(err)
	}
	admin := connect(t, a.URL())
	admin.expect(`CREATE TABLE orders WITH (rows_per_block = 2000) AS
			SELECT n AS id, CASE WHEN n % 10 < 8 THEN 1 ELSE n % 3000 END AS customer, md5(n::text) AS note FROM generate_series(1, 60000) n;
		CREATE TABLE customers WITH (rows_per_block = 500) AS SELECT n AS id, n % 7 AS region FROM generate_series(1, 3000) n;
		SET broadcast_join_threshold = 0; SET spill_mode = force`, "")
	admin.expect("SELECT $$"+markup+"$$::int", "22P02")
	failed := "/statements/" + admin.ask("SELECT last_query_id()")
	admin.ask("SELECT region, count(DISTINCT note)\nFROM orders o JOIN customers c ON c.id = o.customer\nGROUP BY region ORDER BY 2 DESC")
	skewed := "/statements/" + admin.ask("SELECT last_query_id()")
	sleeper := connect(t, c.URL())
	asleep := sleeper.later("SELECT pg_sleep(600)")
	admin.await("SELECT count(*) FROM system.query_log WHERE query LIKE 'SELECT pg_sleep%'", "1")

	_, overview := visit(t, b, "", "", "/")
	running, recent, _ := strings.Cut(overview, `id="recent"`)
	if !strings.Contains(running, "<code>SELECT pg_sleep(600)") || !strings.Contains(running, c.SQLAddress()) || !strings.Contains(recent, skewed) {
		t.Errorf("the overview is\n%s", overview)
	}
	_, page := visit(t, b, "", "", skewed)
	for operator, skew := range map[string]bool{"<b>HashJoin</b>": true, "<b>Scan</b>\n    orders": false} {
		_, rest, found := strings.Cut(page, operator)
		rows, _, _ := strings.Cut(rest, "</tbody>")
		if !found || strings.Contains(rows, "<mark") != skew || strings.Count(rows, `class="node"`) != 3 {
			t.Errorf("%s is drawn as\n%s", operator, rows)
		}
	}
	if *screenshots != "" {
		for name, path := range map[string]string{"overview": "/", "plan": skewed, "failed": failed} {
			if dom := browse(t, name, "http://"+b.HTTPAddress()+path); !strings.Contains(dom, "<title>Shoal") || strings.Contains(dom, "<img") {
				t.Errorf("Chromium made this of %s:\n%s", path, dom)
			}
		}
	}
	admin.expect("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query LIKE 'SELECT pg_sleep%'", "t")
	<-asleep
}

// browse takes a picture of a page, and returns its document as Chromium has it.
func browse(t *testing.T, name, url string) string {
	arguments := append(strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --hide-scrollbars --window-size=1360,1800 --dump-dom`),
		"--user-data-dir="+t.TempDir(), "--screenshot="+filepath.Join(*screenshots, name+".png"))
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	return string(must(exec.CommandContext(ctx, "chromium", append(arguments, url)...).Output()))
}
