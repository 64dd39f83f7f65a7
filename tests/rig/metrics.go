package rig

import (
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Get returns the status and the body of one of the node's HTTP routes. The status is 0 if there is no answer.
func (p *Process) Get(route string) (status int, body string) {
	client := http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}}
	response, err := client.Get(p.HTTP(route))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(text)
}

// Metrics returns the node's samples, each under its name and labels as /metrics spells them.
func (p *Process) Metrics() map[string]float64 {
	p.t.Helper()
	status, body := p.Get("/metrics")
	if status != http.StatusOK {
		p.t.Fatalf("the metrics of %s: %d %s", p.Name, status, body)
	}
	samples := map[string]float64{}
	for line := range strings.Lines(body) {
		if at := strings.LastIndexByte(line, ' '); at > 0 && line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
			if err != nil {
				p.t.Fatal(err)
			}
			samples[line[:at]] = value
		}
	}
	return samples
}
