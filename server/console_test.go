package server_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
)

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

	for _, path := range []string{"/", own, "/history?q=" + url.QueryEscape(markup)} {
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

// operatorOn returns an operator's part of the whole plan on a statement's page.
func operatorOn(page, heading string) string {
	_, plan, _ := strings.Cut(page, `id="plan"`)
	_, rest, _ := strings.Cut(plan, heading)
	part, _, _ := strings.Cut(rest, "</details>")
	return part
}

func TestConsoleExplainsAPlan(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	admin := connect(t, a.URL())
	admin.expect(`CREATE TABLE orders WITH (rows_per_block = 2000) AS SELECT n AS id, CASE WHEN n % 10 < 9 THEN 1 ELSE n % 3000 END AS customer FROM generate_series(1, 20000) n;
		CREATE TABLE customers AS SELECT n AS id, n % 7 AS region FROM generate_series(1, 3000) n;
		SET broadcast_join_threshold = 0; SET local_execution_max_blocks = 0; SET enable_adaptive_execution = off`, "")
	pageOf := func(sql string) string {
		t.Helper()
		admin.ask(sql)
		_, page := visit(t, b, "", "", "/statements/"+admin.ask("SELECT last_query_id()"))
		return page
	}
	expect := func(part string, wanted ...string) {
		t.Helper()
		for _, words := range wanted {
			if words, absent := strings.CutPrefix(words, "no "); strings.Contains(part, words) == absent {
				t.Errorf("%q is wrongly present or absent in\n%s", words, part)
			}
		}
	}
	page := pageOf("SELECT region, count(*) FROM orders o JOIN customers c ON c.id = o.customer WHERE o.id % 97 <> 0 GROUP BY region")
	expect(operatorOn(page, "<b>HashJoin</b>"), "keys: o.customer = c.id", "<mark")
	expect(operatorOn(page, "<b>Scan</b> orders"), " as o ", "o.id % 97 &lt;&gt; 0", "no <mark")
	expect(operatorOn(page, "<b>Scan</b> customers"), "3,000 rows", "no <mark") // its one block is on one node
	expect(pageOf("SELECT * FROM orders WHERE id % 10000 = 0"), `Rows scanned<dd class="meter">20,000<`)
	expect(pageOf("DO $$ BEGIN RAISE 'of reset_password' USING DETAIL = 'the detail', HINT = 'the hint'; END $$"), "</b> of reset_password", "</small> the detail", "</small> the hint")

	sleeper := connect(t, a.URL())
	asleep := sleeper.later("SELECT pg_sleep(600)")
	admin.await("SELECT count(*) FROM system.query_log WHERE query LIKE 'SELECT pg_sleep%'", "1")
	_, overview := visit(t, b, "", "", "/")
	running, recent, _ := strings.Cut(overview, `id="recent"`)
	expect(running, "<code>SELECT pg_sleep(600)", a.SQLAddress())
	expect(recent, "system.query_log")
	admin.expect("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query LIKE 'SELECT pg_sleep%'", "t")
	<-asleep
}

func TestConsolePagesThroughTheHistory(t *testing.T) {
	node := start(t, server.Config{})
	admin := connect(t, node.URL())
	admin.expect("SELECT pg_sleep(0.1), 'marked'", "|marked")
	for i := range 120 {
		admin.expect(fmt.Sprintf("SELECT %d, 'Marked'; SELECT 'other'", i), "other")
	}
	links, next := regexp.MustCompile(`/statements/[^"]+`), regexp.MustCompile(`href="([^"]+)" rel="next"`)
	seen, pages := map[string]bool{}, 0
	for path := "/history?q=select+MARKED&order=slowest"; path != ""; pages++ {
		_, page := visit(t, node, "", "", path)
		if strings.Contains(page, "pg_sleep") != (pages == 0) {
			t.Errorf("page %d is\n%s", pages, page)
		}
		for _, link := range links.FindAllString(page, -1) {
			seen[link] = true
		}
		path = ""
		if link := next.FindStringSubmatch(page); link != nil {
			path = html.UnescapeString(link[1])
		}
	}
	if len(seen) != 121 || pages != 3 {
		t.Errorf("%d pages had %d statements", pages, len(seen))
	}
	if response, _ := visit(t, node, "", "", "/history?after=x"); response.StatusCode != http.StatusBadRequest {
		t.Errorf("a bad place gave %s", response.Status)
	}
}
