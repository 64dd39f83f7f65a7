package syscat

import (
	"context"
	"slices"
	"time"

	"github.com/shoaldb/shoal/cluster/transport"
	"github.com/shoaldb/shoal/server/history"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
)

// The calls by which a node reads the other nodes' statements.
var (
	listStatements = transport.Method[statementFilter, []querylog.Record]{Name: "system.ListStatements"}
	listUnwritten  = transport.Method[transport.None, []history.Batch]{Name: "system.ListUnwrittenHistory"}
)

// statementFilter picks records of the query log, and leaves out their large fields where those are not wanted.
type statementFilter struct {
	querylog.Selection
	Text, Profile bool
}

func (s *Schema) handleStatementCalls() {
	listStatements.Handle(s.Transport, s.ownStatements)
	listUnwritten.Handle(s.Transport, func(context.Context, transport.None) ([]history.Batch, error) { return s.History.Unwritten() })
}

func (s *Schema) ownStatements(ctx context.Context, filter statementFilter) ([]querylog.Record, error) {
	records := slices.DeleteFunc(s.Log.Records(ctx, filter.Selection), func(r querylog.Record) bool { return !filter.Text && r.Profile == nil })
	blocked := map[string]bool{}
	for _, session := range s.OwnSessions() {
		blocked[session.QueryID] = session.WaitsFor != ""
	}
	for i := range records {
		r := &records[i]
		if r.UnderWay() && blocked[r.ID] {
			r.WaitsFor = append(r.WaitsFor, "lock")
		}
		if !filter.Text {
			r.Text = ""
		}
		if !filter.Profile {
			r.Profile = nil
		}
	}
	return records, nil
}

// viewer decides what a user is shown of each statement. It is not safe for concurrent use.
type viewer struct {
	actor     access.Actor
	superuser bool
	sights    map[catalog.ID]sight
}

// sight is a viewer's rights over the statements of one role.
type sight struct{ monitors, oversees bool }

func newViewer(actor access.Actor) *viewer {
	return &viewer{actor, actor.IsSuperuser(), map[catalog.ID]sight{}}
}

func (v *viewer) sightOf(role catalog.ID) sight {
	if _, known := v.sights[role]; !known {
		v.sights[role] = sight{v.actor.Monitors(role), v.actor.Oversees(role)}
	}
	return v.sights[role]
}

// censor takes out of a statement what the user may not see, and reports whether they may see any of it.
func (v *viewer) censor(r *querylog.Record) (shown bool) {
	r.Concealed = r.Concealed && !v.superuser
	if r.Concealed {
		r.Usage = querylog.Usage{Attempts: r.Attempts, Concealed: true}
	}
	rights := v.sightOf(r.Role)
	if rights.monitors && !rights.oversees {
		r.HideData()
	}
	return rights.monitors
}

// statements returns those in the nodes' logs that a user may see.
func (s *Schema) statements(ctx context.Context, user access.Actor, filter statementFilter) (all []querylog.Record) {
	v := newViewer(user)
	for _, response := range gather(ctx, s, listStatements, filter) {
		for i := range response.Reply {
			if r := &response.Reply[i]; v.censor(r) {
				all = append(all, *r)
			}
		}
	}
	return all
}

// Statements returns, without their profiles, those in the nodes' logs that a user may see. The running ones have their figures so far.
func (s *Schema) Statements(ctx context.Context, user access.Actor) []querylog.Record {
	return s.statements(ctx, user, statementFilter{Text: true})
}

// Statement returns one of a log or of the history with its profile, or nil if there is none that the user may see.
func (s *Schema) Statement(ctx context.Context, user access.Actor, id string) (*querylog.Record, error) {
	filter := statementFilter{Selection: querylog.Selection{ID: id}, Text: true, Profile: true}
	if found := s.statements(ctx, user, filter); len(found) > 0 {
		return &found[0], nil
	}
	reader, err := s.readHistory(ctx)
	if err != nil {
		return nil, err
	}
	found, err := reader.Find(ctx, id)
	if found == nil || !newViewer(user).censor(found) {
		return nil, err
	}
	return found, err
}

// SearchHistory returns a page of the statements that a user may see. Accept is given only what they may see of each.
func (s *Schema) SearchHistory(ctx context.Context, user access.Actor, search history.Search) ([]querylog.Record, error) {
	reader, err := s.readHistory(ctx)
	if err != nil {
		return nil, err
	}
	v, accept := newViewer(user), search.Accept
	search.Accept = func(r *querylog.Record) bool { return v.censor(r) && accept(r) }
	return reader.Search(ctx, search)
}

// unwritten must come before the store is listed, or a batch that was written in between would be missed.
func (s *Schema) unwritten(ctx context.Context) (byNode [][]history.Batch) {
	for _, response := range gather(ctx, s, listUnwritten, transport.None{}) {
		byNode = append(byNode, response.Reply)
	}
	return byNode
}

func (s *Schema) readHistory(ctx context.Context) (*history.Reader, error) {
	return s.History.Read(ctx, s.unwritten(ctx)...)
}

// ResetTotals makes pg_stat_statements start again for some keys, and returns the time.
func (s *Schema) ResetTotals(ctx context.Context, key history.Key) (time.Time, error) {
	return s.History.Reset(ctx, key, s.unwritten(ctx)...)
}
