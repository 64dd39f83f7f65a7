package server_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/server"
)

var prometheus = flag.String("prometheus", "", "the `program` against which to check the dashboard's queries; without it only their names are")

// dashboardQueries returns those of docs/grafana.json, with its variables filled in.
func dashboardQueries(t *testing.T) (queries []string) {
	var dashboard struct {
		Panels []struct {
			Type, Title string
			Targets     []struct{ Expr string }
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("../docs/grafana.json")), &dashboard); err != nil {
		t.Fatal(err)
	}
	variables := strings.NewReplacer("$job", "shoal", "$instance", ".+", "$__rate_interval", "1m")
	for _, panel := range dashboard.Panels {
		if len(panel.Targets) == 0 && panel.Type != "row" {
			t.Errorf("%s has no query", panel.Title)
		}
		for _, target := range panel.Targets {
			queries = append(queries, variables.Replace(target.Expr))
		}
	}
	return queries
}

func TestDashboardAndAlertsNameRealMetrics(t *testing.T) {
	_, metrics := visit(t, start(t, server.Config{}), "", "", "/metrics")
	names := regexp.MustCompile(`shoal_\w+`).FindAllString(strings.Join(dashboardQueries(t), " ")+string(must(os.ReadFile("../docs/alerts.yml"))), -1)
	for _, name := range names {
		if !strings.Contains(metrics, "\n"+name+" ") && !strings.Contains(metrics, "\n"+name+"{") {
			t.Errorf("a node has no %s", name)
		}
	}
}

// startPrometheus returns the address of one that scrapes the nodes, and has the alerts.
func startPrometheus(t *testing.T, a, b *server.Node) (address string) {
	folder := t.TempDir()
	config := fmt.Sprintf("global: {scrape_interval: 250ms}\nrule_files: [%q]\nscrape_configs: [{job_name: shoal, static_configs: [{targets: [%q, %q]}]}]\n",
		must(filepath.Abs("../docs/alerts.yml")), a.HTTPAddress(), b.HTTPAddress())
	log := must(os.Create(filepath.Join(folder, "log")))
	command := exec.Command(*prometheus, "--config.file=config.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0")
	command.Dir, command.Stderr = folder, log
	if err := errors.Join(os.WriteFile(filepath.Join(folder, "config.yml"), []byte(config), 0o600), command.Start(), log.Close()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(command.Process.Kill(), command.Wait()) })
	listening := regexp.MustCompile(`msg="Listening on".* address=(\S+)`)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		logged := string(must(os.ReadFile(log.Name())))
		if found := listening.FindStringSubmatch(logged); found != nil && strings.Contains(logged, "ready to receive web requests") {
			return found[1]
		} else if time.Now().After(deadline) {
			t.Fatalf("Prometheus has not started:\n%s", logged)
		}
	}
}

// plots reports whether a query gives a number.
func plots(t *testing.T, address, query string) bool {
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/api/v1/query?query="+url.QueryEscape(query), nil))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct {
		Error           string
		Warnings, Infos []string
		Data            struct{ Result []struct{ Value [2]any } }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Error != "" || len(reply.Warnings)+len(reply.Infos) > 0 {
		t.Fatalf("%s: %v %+v", query, err, reply)
	}
	return slices.ContainsFunc(reply.Data.Result, func(sample struct{ Value [2]any }) bool { return sample.Value[1] != "NaN" })
}

func TestDashboardAgainstPrometheus(t *testing.T) {
	if *prometheus == "" {
		t.Skip("needs -prometheus")
	}
	a, b := startPair(t, t.TempDir())
	address, c := startPrometheus(t, a, b), connect(t, a.URL())
	c.expect(createBig, "")
	queries := dashboardQueries(t)
	for deadline := time.Now().Add(time.Minute); len(queries) > 0; time.Sleep(250 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("these give no data:\n%s", strings.Join(queries, "\n"))
		}
		c.expect("INSERT INTO big VALUES (0); SELECT count(DISTINCT n) FROM big WHERE n > 190000", "10000")
		queries = slices.DeleteFunc(queries, func(query string) bool { return plots(t, address, query) })
	}
}
