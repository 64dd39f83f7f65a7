// Package metrics is one node's Prometheus registry.
//
// Statements are counted as they finish, on the node that coordinated them. What
// another package already counts is read from it at each scrape. No label takes
// a value that a user chose.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

const namespace = "shoal"

// Registry holds a node's metrics. It is safe for concurrent use.
type Registry struct {
	registry *prometheus.Registry
	factory  promauto.Factory

	queries  map[querylog.State]prometheus.Counter
	duration prometheus.Histogram
	rows     prometheus.Counter
	retries  prometheus.Counter
	queued   prometheus.Counter
	errors   *prometheus.CounterVec
	// profiled has a counter for some metrics of system.query_profile.
	profiled map[string]prometheus.Counter
}

// New returns a registry with the metrics of the process and of statements.
func New() *Registry {
	r := &Registry{registry: prometheus.NewRegistry()}
	r.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	r.factory = promauto.With(r.registry)
	r.factory.NewGauge(prometheus.GaugeOpts{
		Namespace: namespace, Name: "build_info", Help: "Always 1, labelled with the version.",
		ConstLabels: prometheus.Labels{"version": settings.Release},
	}).Set(1)

	queries := r.factory.NewCounterVec(counter("queries_total", "Statements that have ended, by outcome."), []string{"outcome"})
	r.queries = map[querylog.State]prometheus.Counter{}
	for _, state := range []querylog.State{querylog.Finished, querylog.Failed, querylog.Canceled} {
		r.queries[state] = queries.WithLabelValues(string(state))
	}
	r.duration = r.factory.NewHistogram(prometheus.HistogramOpts{
		Namespace: namespace, Name: "query_duration_seconds", Help: "How long statements took.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 11),
	})
	r.rows = r.factory.NewCounter(counter("query_rows_total", "Rows that statements returned or wrote."))
	r.retries = r.factory.NewCounter(counter("query_retries_total", "Attempts after a statement's first."))
	r.queued = r.factory.NewCounter(counter("query_queued_seconds_total", "Time that statements waited to be admitted."))
	r.errors = r.factory.NewCounterVec(counter("query_errors_total", "Statements that failed, by SQLSTATE."), []string{"code"})
	// These start at 0, since Prometheus sees no increase in a series' first sample.
	for _, code := range []sqlerr.Code{sqlerr.InternalError, sqlerr.DataCorrupted, sqlerr.OutOfMemory, sqlerr.DiskFull} {
		r.errors.WithLabelValues(string(code))
	}
	r.profiled = map[string]prometheus.Counter{
		"blocks_read":   r.factory.NewCounter(counter("scan_blocks_read_total", "Blocks that scans read.")),
		"blocks_pruned": r.factory.NewCounter(counter("scan_blocks_pruned_total", "Blocks skipped by their bounds.")),
		"rows_read":     r.factory.NewCounter(counter("scan_rows_read_total", "Rows in the blocks that scans read.")),
		"rows_pruned":   r.factory.NewCounter(counter("scan_rows_pruned_total", "Rows in the blocks that were skipped.")),
		"bytes_read":    r.factory.NewCounter(counter("scan_read_bytes_total", "The stored size of the blocks that scans read, with all their columns.")),
		"bytes_pruned":  r.factory.NewCounter(counter("scan_pruned_bytes_total", "The stored size of the blocks that were skipped.")),

		"dynamic_filter_blocks_pruned": r.factory.NewCounter(counter("scan_dynamic_blocks_pruned_total", "Blocks that dynamic filters skipped.")),
		"dynamic_filter_rows_pruned":   r.factory.NewCounter(counter("scan_dynamic_rows_pruned_total", "Rows that dynamic filters dropped.")),

		"rows_sent":  r.factory.NewCounter(counter("exchange_sent_rows_total", "Rows sent between nodes.")),
		"bytes_sent": r.factory.NewCounter(counter("exchange_sent_bytes_total", "Bytes sent between nodes.")),
	}
	return r
}

func counter(name, help string) prometheus.CounterOpts {
	return prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}
}

// Observe counts a statement that has ended.
func (r *Registry) Observe(record *querylog.Record) {
	r.queries[record.State].Inc()
	r.duration.Observe(record.Duration.Seconds())
	r.queued.Add(record.Queued.Seconds())
	if record.ErrorCode != "" {
		r.errors.WithLabelValues(string(record.ErrorCode)).Inc()
	}
	r.rows.Add(float64(record.Rows))
	r.retries.Add(float64(max(record.Attempts-1, 0)))
	if record.Profile != nil {
		for metric, total := range r.profiled {
			total.Add(float64(record.Total(metric)))
		}
	}
}

// Gauge adds a metric that may rise and fall.
func (r *Registry) Gauge(name, help string, read func() int64) {
	r.factory.NewGaugeFunc(prometheus.GaugeOpts(counter(name, help)), func() float64 { return float64(read()) })
}

// Counter adds a metric that only rises.
func (r *Registry) Counter(name, help string, read func() int64) {
	r.factory.NewCounterFunc(counter(name, help), func() float64 { return float64(read()) })
}

// Handler serves a scrape.
func (r *Registry) Handler() http.Handler {
	return promhttp.HandlerFor(r.registry, promhttp.HandlerOpts{})
}
