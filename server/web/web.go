// Package web is a node's HTTP routes. Those for monitoring need no login, so they show
// no user's data. The console's need one, and change nothing.
package web

import (
	"fmt"
	"net/http"
	"net/http/pprof"
)

// Routes is what the handlers show.
type Routes struct {
	Console *Console
	Metrics http.Handler
	// Ready reports whether the node wants new connections.
	Ready func() bool
	// Profiling adds Go's profiler at /debug/pprof/.
	Profiling bool
}

// Handler serves the routes.
func (r Routes) Handler() http.Handler {
	mux := http.NewServeMux()
	r.Console.route(mux)
	mux.Handle("GET /metrics", r.Metrics)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if r.Ready() {
			fmt.Fprintln(w, "ready")
		} else {
			http.Error(w, "not ready", http.StatusServiceUnavailable)
		}
	})
	if r.Profiling {
		mux.HandleFunc("/debug/pprof/", pprof.Index)
		mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
		mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	}
	return mux
}
