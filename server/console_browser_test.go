package server_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
)

// overflowing lists the elements that reach past the screen, or whose text is cut off at the side.
const overflowing = `[...document.querySelectorAll("body *")].filter(e => e.checkVisibility() && !e.closest("svg") &&
	(e.getBoundingClientRect().right > screen.width + 1 || e.clientWidth > 0 && e.scrollWidth > e.clientWidth + 1)).map(e => e.outerHTML.slice(0, 80)).slice(0, 5).join("\n")`

// starQuery creates a table of facts with 19 dimensions, and returns the query that joins them all.
func starQuery(admin client) string {
	dimensions := strings.Fields("customer product store promotion carrier warehouse channel market supplier brand campaign device payment region clerk coupon route season tier")
	var keys, joins strings.Builder
	for i, name := range dimensions {
		rows := 4000 / (i + 1)
		admin.expect(fmt.Sprintf("CREATE TABLE %ss AS SELECT n AS id, '%[1]s ' || n AS name, n %% 50 AS kind FROM generate_series(1, %d) n", name, rows), "")
		fmt.Fprintf(&keys, ", n * %d %% %d + 1 AS %s_id", 2*i+7, rows, name)
		fmt.Fprintf(&joins, " JOIN %ss d%d ON d%[2]d.id = s.%[1]s_id", name, i+1)
	}
	admin.expect("CREATE TABLE sales WITH (rows_per_block = 10000) AS SELECT n AS id, n % 997 AS amount"+keys.String()+" FROM generate_series(1, 120000) n", "")
	return "SELECT d14.name, count(DISTINCT d1.name), sum(s.amount)\nFROM sales s" + joins.String() + "\nWHERE s.amount > 10 AND d2.kind <> 7 GROUP BY 1 ORDER BY 3 DESC LIMIT 10"
}

func TestConsoleInABrowser(t *testing.T) {
	if *chromium == "" {
		t.Skip("needs -chromium")
	}
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	selfSign(t, certFile, keyFile)
	const longName = "analytics-eu-west-1-"
	store, nodes := t.TempDir(), make([]*server.Node, 3)
	for i := range nodes {
		config := server.Config{Store: store, NodeName: fmt.Sprint(longName, "node-", i+1), Password: "top", MemoryLimit: 1 << 30, Workers: 1}
		if i > 0 {
			config.Certificate = must(server.LoadCertificate(certFile, keyFile))
		}
		nodes[i] = start(t, config)
	}
	if err := errors.Join(nodes[0].AwaitCluster(t.Context(), 3), nodes[1].AwaitCluster(t.Context(), 3)); err != nil {
		t.Fatal(err)
	}
	admin, watcher := connect(t, urlOf(nodes[0], "shoal:top")), connect(t, urlOf(nodes[0], "shoal:top"))
	admin.expect(createBig+"; CREATE TABLE keyed (name text PRIMARY KEY)", "")
	admin.ask(starQuery(admin))
	star := "/statements/" + admin.ask("SELECT last_query_id()")
	admin.expect("INSERT INTO keyed SELECT $$"+markup+"$$ FROM generate_series(1, 2)", "23505")
	failed := "/statements/" + admin.ask("SELECT last_query_id()")
	admin.expect(strings.Repeat("SELECT 'reset_password';", 60), "reset_password")
	// It waits for its client, and so leaves the cores to the browser.
	reading := admin.PgConn().Exec(t.Context(), "SELECT a.n, b.n FROM big a JOIN big b ON a.n % 100 = b.n % 100")
	const running = " FROM system.query_progress WHERE query LIKE 'SELECT a.n%'"
	watcher.await("SELECT waits_for"+running, "client")
	live := "/statements/" + watcher.ask("SELECT query_id"+running)

	b := startBrowser(t, must(tls.LoadX509KeyPair(certFile, keyFile)).Leaf)
	laptop, phone := screen{"laptop", 1280, 800}, screen{"phone", 390, 844}
	plain, secure := "http://shoal:top@"+nodes[0].HTTPAddress(), "https://shoal:top@"+nodes[1].HTTPAddress()
	for s, site := range map[screen]string{laptop: secure, phone: plain} {
		b.resize(s)
		look := func(name string) {
			t.Helper()
			b.expect(overflowing, "")
			b.expect("document.title.startsWith('Shoal') && !$('img')", "true")
			b.photograph(s.name + "-" + name)
		}
		b.open(site + "/")
		b.expect("$('#nodes').innerText.match(/"+longName+"node-./g).length", "3")
		b.expect("/of 400,000 rows read.*waits for client/s.test($('#running').innerText)", "true")
		look("overview")

		b.open(site + star)
		b.expect("$('#slowest .operator').checkVisibility() && !$('#plan .operator').checkVisibility()", "true")
		look("statement")
		b.evaluate("$('#plan summary').click(); $('#plan .indent1').previousSibling.open = true; $('#plan .indent1').previousSibling.scrollIntoView()")
		b.expect(`$('#plan').innerText.match(/HashJoin[^\n]*\s+keys: \S+ = \S+/g).length`, "19")
		b.expect(`/Scan sales as s.*filter: s.amount > 10/s.test($('#plan').innerText) && !$('mark')`, "true")
		look("plan")
		b.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
		b.expect(overflowing, "")

		b.open(site + failed)
		b.expect("$('#error').innerText.includes(`Detail Key (name)=("+markup+")`)", "true")
		look("failed")

		b.follow("$('header [href=\"/history\"]').click()")
		b.follow("$('[name=q]').value = 'reset_password'; $('button').click()")
		b.follow("$('[rel=next]').click()")
		b.expect("document.querySelectorAll('tbody tr').length", "10")
		b.follow("$('[name=q]').value = 'JOIN'; $('[name=order]').value = 'slowest'; $('button').click()")
		b.expect("$('tbody a').pathname", star)
		b.open(site + "/history?order=slowest")
		look("history")

		b.open(site + live)
		look("live")
		b.evaluate(`$('#plan').open = true; scrollTo(0, 120); getSelection().selectAllChildren($('#text'));
			window.before = {time: $('#time').textContent, scroll: scrollY}`)
		b.await("$('#time').textContent != before.time")
		b.expect("[before.scroll > 0, scrollY == before.scroll, $('#plan').open, getSelection().toString().slice(0, 10), $('#stale').hidden].join()", "true,true,true,SELECT a.n,true")
	}

	// The page follows the statement to its end, and then rests.
	watcher.expect(fmt.Sprintf("SELECT pg_cancel_backend(%d)", admin.PgConn().PID()), "t")
	if err := reading.Close(); sqlState(err) != "57014" {
		t.Errorf("got %v", err)
	}
	b.await("$('h2 .state').textContent == 'canceled' && !$('main').hasAttribute('data-live')")
	b.expect("document.querySelectorAll('#totals .share').length", "3")
	if len(b.complaints) > 0 {
		t.Errorf("the browser complains: %s", b.complaints)
	}

	b.open(secure + "/?live")
	if err := nodes[1].Close(); err != nil {
		t.Fatal(err)
	}
	b.await("!$('#stale').hidden")
}
