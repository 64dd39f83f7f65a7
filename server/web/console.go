package web

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"slices"

	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/server/syscat"
	"github.com/shoaldb/shoal/sql/access"
)

// The pages are made on the server and run no script, so html/template's escaping is all that users' text needs.
//
//go:embed console
var files embed.FS

var pages = template.Must(template.New("").Funcs(formats).ParseFS(files, "console/*.html"))

// recentShown is how many finished statements the overview lists.
const recentShown = 100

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
	// Live has the browser load the page again and again.
	Live bool
	Body T
}

func (c *Console) route(mux *http.ServeMux) {
	mux.Handle("GET /{$}", c.guard(c.overview))
	mux.Handle("GET /statements/{id}", c.guard(c.statement))
	mux.HandleFunc("GET /console.css", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "console/console.css") })
}

func (c *Console) guard(show func(http.ResponseWriter, *http.Request, access.Actor)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if user, admitted := c.admit(w, r, c.Logger); admitted {
			show(w, r, user)
		}
	})
}

type overview struct {
	Nodes           []syscat.NodeStatus
	Running, Recent []querylog.Record
}

func (c *Console) overview(w http.ResponseWriter, r *http.Request, user access.Actor) {
	o := overview{Nodes: c.System.Nodes(r.Context())}
	slices.SortFunc(o.Nodes, func(a, b syscat.NodeStatus) int { return cmp.Compare(a.Name, b.Name) })
	statements := c.System.Statements(r.Context(), user)
	slices.SortFunc(statements, func(a, b querylog.Record) int { return b.Started.Compare(a.Started) })
	for _, s := range statements {
		if underWay(s) {
			o.Running = append(o.Running, s)
		} else if len(o.Recent) < recentShown {
			o.Recent = append(o.Recent, s)
		}
	}
	c.render(w, "overview.html", page[overview]{c.Node, user.Self().Name, r.URL.Query().Has("live"), o})
}

func underWay(s querylog.Record) bool {
	return s.State == querylog.Running || s.State == querylog.Queued
}

type statement struct {
	*querylog.Record
	Drawing drawing
}

func (c *Console) statement(w http.ResponseWriter, r *http.Request, user access.Actor) {
	record := c.System.Statement(r.Context(), user, r.PathValue("id"))
	if record == nil {
		http.Error(w, "No node remembers such a statement of yours.", http.StatusNotFound)
		return
	}
	c.render(w, "statement.html", page[statement]{c.Node, user.Self().Name, underWay(*record), statement{record, draw(record.Profile)}})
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
