package web

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/server/syscat"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// The pages are made on the server, and the one script only fetches them again, so html/template's escaping is all that users' text needs.
//
//go:embed console
var files embed.FS

var pages = template.Must(template.New("").Funcs(formats).ParseFS(files, "console/*.html"))

// recentShown is how many finished statements the overview lists.
const recentShown = 20

// Console is the read-only pages. They show a user what the system tables would.
type Console struct {
	Door
	Node   string
	System *syscat.Schema
	Logger *slog.Logger
}

// page is what every template is given.
type page[T any] struct {
	Node, User string
	// Live has the browser keep the page current.
	Live bool
	Body T
}

func (c *Console) route(mux *http.ServeMux) {
	mux.Handle("GET /{$}", c.guard(c.overview))
	mux.Handle("GET /statements/{id}", c.guard(c.statement))
	mux.Handle("GET /history", c.guard(c.history))
	for _, name := range []string{"/console.css", "/console.js"} {
		mux.HandleFunc("GET "+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "console"+name) })
	}
}

func (c *Console) guard(show func(http.ResponseWriter, *http.Request, access.Actor)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if user, admitted := c.admit(w, r, c.Logger); admitted {
			show(w, r, user)
		}
	})
}

type overview struct {
	Nodes           []node
	Subscriptions   []syscat.Subscription
	Running, Recent []querylog.Record
}

type node struct {
	syscat.NodeStatus
	// Missed is when a node that is lost was first missed.
	Missed time.Time
}

// nodes lists those of system.nodes, and those that it has forgotten since they were lost.
func (c *Console) nodes(ctx context.Context) (nodes []node) {
	lost := c.System.Members.Lost()
	for _, missing := range lost {
		nodes = append(nodes, node{syscat.NodeStatus{Member: missing.Member}, missing.Since})
	}
	for _, known := range c.System.Nodes(ctx) {
		if !slices.ContainsFunc(lost, func(missing member.Lost) bool { return missing.ID == known.ID }) {
			nodes = append(nodes, node{NodeStatus: known})
		}
	}
	slices.SortFunc(nodes, func(a, b node) int { return cmp.Compare(a.Name, b.Name) })
	return nodes
}

func (c *Console) overview(w http.ResponseWriter, r *http.Request, user access.Actor) {
	o := overview{Nodes: c.nodes(r.Context()), Subscriptions: c.System.Subscriptions(r.Context(), user)}
	statements := c.System.Statements(r.Context(), user)
	slices.SortFunc(statements, func(a, b querylog.Record) int { return b.Started.Compare(a.Started) })
	for _, s := range statements {
		if s.UnderWay() {
			o.Running = append(o.Running, s)
		} else if len(o.Recent) < recentShown {
			o.Recent = append(o.Recent, s)
		}
	}
	c.render(w, "overview.html", page[overview]{c.Node, user.Self().Name, r.URL.Query().Has("live"), o})
}

type statement struct {
	*querylog.Record
	Drawing drawing
}

func (c *Console) statement(w http.ResponseWriter, r *http.Request, user access.Actor) {
	record, err := c.System.Statement(r.Context(), user, r.PathValue("id"))
	if err != nil {
		failed(w, err)
		return
	} else if record == nil {
		http.Error(w, "Neither a node nor the history has such a statement that you may see.", http.StatusNotFound)
		return
	}
	c.render(w, "statement.html", page[statement]{c.Node, user.Self().Name, record.UnderWay(), statement{record, draw(record.Profile)}})
}

func failed(w http.ResponseWriter, err error) {
	failure := sqlerr.From(err)
	http.Error(w, "The history could not be read: "+failure.Message+". "+failure.Hint, http.StatusServiceUnavailable)
}

func (c *Console) render(w http.ResponseWriter, name string, data any) {
	var html bytes.Buffer
	if err := pages.ExecuteTemplate(&html, name, data); err != nil {
		c.Logger.Error("cannot make a page of the console", "page", name, "error", err)
		http.Error(w, "The page could not be made.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(html.Bytes()) // it fails only if the browser has gone
}
