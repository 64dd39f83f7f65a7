package faults_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

func TestMetricsAreTrueAndDocumented(t *testing.T) {
	nodes := startNodes(t)
	n := nodes[0]
	before := n.Metrics()
	n.Want("SELECT count(*) FROM numbers WHERE n % 2 = 0 AND n > 4000", "1000")
	n.Want("SET auto_block_shuffle_threshold = 0; SELECT count(*) FROM numbers WHERE n % 2 = 0 AND n > 4000", "1000")
	scanned := n.Metrics()
	for metric, want := range map[string]float64{"blocks_read": 4, "rows_read": 4000, "blocks_pruned": 8, "rows_pruned": 8000} {
		if name := "shoal_scan_" + metric + "_total"; scanned[name]-before[name] != want {
			t.Errorf("%s rose by %v, want %v", name, scanned[name]-before[name], want)
		}
	}
	n.Want(fmt.Sprint("SELECT 2 * sum(byte_count) = ", scanned["shoal_scan_read_bytes_total"]+scanned["shoal_scan_pruned_bytes_total"], " FROM system.blocks"), "t")

	n.Run("CREATE SEQUENCE s; COMMIT; BEGIN; ALTER SEQUENCE s INCREMENT 2")
	nodes[1].Run("DELETE FROM numbers WHERE n = 1 RETURNING nextval('s')")
	if _, err := n.Try("COMMIT"); rig.Code(err) != "40001" {
		t.Errorf("the later commit gave %v", err)
	}
	if conflicts, commits := n.Metrics()["shoal_commit_conflicts_total"], nodes[1].Metrics()["shoal_commits_total"]; conflicts != 1 || commits == 0 {
		t.Errorf("%v conflicts and %v commits, want one and some", conflicts, commits)
	}

	docs, err := os.ReadFile("../../docs/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	_, scrape := n.Get("/metrics")
	for _, metric := range regexp.MustCompile(`# TYPE shoal_(\w+)`).FindAllStringSubmatch(scrape, -1) {
		if !regexp.MustCompile("`" + metric[1] + "[`{]").Match(docs) {
			t.Errorf("docs/monitoring.md lacks %s", metric[1])
		}
	}
	alerts, err := os.ReadFile("../../docs/alerts.yml")
	if err != nil {
		t.Fatal(err)
	}
	for _, metric := range regexp.MustCompile(`shoal_\w+`).FindAllString(string(alerts), -1) {
		if !strings.Contains(scrape, "# TYPE "+metric+" ") {
			t.Errorf("an alert is on %s, which does not exist", metric)
		}
	}
}

func TestLogsNameStatementsByTheirIDs(t *testing.T) {
	n := startCluster(t, 1, "--log-slow", "100ms")[0]
	for sql, line := range map[string]string{
		"SELECT pg_sleep(0.1), 'private'":     `level=INFO msg="statement was slow"`,
		"SELECT repeat('private', 100000000)": `level=WARN msg="statement failed for want of a resource or a node"`,
	} {
		_, _ = n.Try(sql)
		if want := line + " node=n0 query_id=" + n.Run("SELECT last_query_id()") + " "; !strings.Contains(n.Log(), want) {
			t.Errorf("the log lacks %s", want)
		}
	}
	if strings.Contains(n.Log(), "'private'") {
		t.Error("the log has a statement's text")
	}
}

func TestHealthFollowsReadiness(t *testing.T) {
	n := startCluster(t, 1)[0]
	healthy := func() bool {
		return exec.Command(rig.Binary(t), "health", "--http-listen", strings.TrimPrefix(n.HTTP(""), "http://")).Run() == nil
	}
	if !healthy() {
		t.Error("a ready node is not healthy")
	}
	n.Run("BEGIN") // which keeps it draining
	n.Drain()
	eventually(t, "a draining node is not healthy", func() bool { return !healthy() })
	n.Want("SELECT count(*) FROM numbers", "6000")
}
