package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shoaldb/shoal/server/history"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/access"
)

const pageLength = 50

// choice is one of a list in a form.
type choice struct{ Value, Label string }

// The lists of the history's form. The first of each is its default.
var (
	stateChoices  = []choice{{"", "Any outcome"}, {"finished", "Finished"}, {"failed", "Failed"}, {"canceled", "Canceled"}}
	orderChoices  = []choice{{"", "Latest first"}, {"slowest", "Slowest first"}}
	withinChoices = []choice{{"", "All that is kept"}, {"15m", "Last 15 minutes"}, {"1h", "Last hour"}, {"24h", "Last day"}}
)

// list is a field of a form.
type list struct {
	Name, Label, Chosen string
	Choices             []choice
}

type historyPage struct {
	Words      string
	Lists      []list
	Statements []querylog.Record
	// First and Next are the addresses of those pages, or empty if this is the first or the last.
	First, Next string
}

func (c *Console) history(w http.ResponseWriter, r *http.Request, user access.Actor) {
	form := r.URL.Query()
	p := historyPage{Words: form.Get("q"), Lists: []list{
		{"state", "Outcome", form.Get("state"), stateChoices},
		{"within", "Period", form.Get("within"), withinChoices},
		{"order", "Order", form.Get("order"), orderChoices},
	}}
	search, err := searchOf(form)
	if err != nil {
		http.Error(w, "This address is not one that the history's form or links make.", http.StatusBadRequest)
		return
	}
	p.Statements, err = c.System.SearchHistory(r.Context(), user, search)
	if err != nil {
		failed(w, err)
		return
	}
	if form.Has("after") {
		form.Del("after")
		p.First = "/history?" + form.Encode()
	}
	if len(p.Statements) > pageLength {
		p.Statements = p.Statements[:pageLength]
		last := search.PlaceOf(&p.Statements[pageLength-1])
		form.Set("after", fmt.Sprint(last.Rank, ".", last.ID))
		p.Next = "/history?" + form.Encode()
	}
	c.render(w, "history.html", page[historyPage]{c.Node, user.Self().Name, false, p})
}

// searchOf asks for one statement more than a page has, to learn whether there is another page.
func searchOf(form url.Values) (search history.Search, err error) {
	words, state := strings.Fields(strings.ToLower(form.Get("q"))), querylog.State(form.Get("state"))
	search = history.Search{Slowest: form.Get("order") == "slowest", Limit: pageLength + 1, Accept: func(r *querylog.Record) bool {
		return (state == "" || state == r.State) && mentions(r, words)
	}}
	if within := form.Get("within"); within != "" {
		period, err := time.ParseDuration(within)
		if err != nil {
			return search, err
		}
		search.Since = time.Now().Add(-period)
	}
	if after := form.Get("after"); after != "" {
		rank, id, _ := strings.Cut(after, ".")
		search.After.ID = id
		search.After.Rank, err = strconv.ParseInt(rank, 10, 64)
	}
	return search, err
}

// mentions reports whether a statement has all of some words, which are in lower case.
func mentions(r *querylog.Record, words []string) bool {
	if len(words) == 0 {
		return true
	}
	all := strings.ToLower(strings.Join([]string{r.ID, r.Text, r.User, r.Application, r.Database, r.WorkloadGroup, r.Node, string(r.ErrorCode), r.ErrorMessage}, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
}
