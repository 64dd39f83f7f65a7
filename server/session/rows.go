package session

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// send gives the client up to limit more of a portal's rows.
func (s *Session) send(p *portal, limit int64) (outcome, error) {
	rows, err := s.take(p, limit, s.client.RowWriter(s.printing(p), p.columns))
	done := outcome{suspended: rows == limit}
	switch p.bound.(type) {
	case *bind.Show:
		done.tag = "SHOW"
	case *bind.Explain:
		done.tag = "EXPLAIN"
	case *bind.Returning, *bind.WithWrites:
		done.tag = p.tag
	case *bind.Fetch:
		done.tag = counted("FETCH", rows)
	default:
		done.tag = counted("SELECT", rows)
	}
	return done, err
}

// printing returns a portal's env with the settings of now, which for a cursor may not be those of its query.
func (s *Session) printing(p *portal) *function.Env {
	fetch, fetches := p.bound.(*bind.Fetch)
	if !fetches && p.env.Settings == *s.values() {
		return p.env
	}
	env := *p.env
	if fetches && s.portals[fetch.Name] != nil {
		env.Objects = s.portals[fetch.Name].env.Objects
	}
	env.Settings = *s.values()
	return &env
}

// take passes on up to limit more of a portal's rows, starting its query if need be.
func (s *Session) take(p *portal, limit int64, emit sink) (int64, error) {
	if p.rows == nil {
		p.rows = &stream{source: func(emit sink) error { return s.produce(p, emit) }}
	}
	rows, err := p.rows.take(limit, emit)
	p.entry.AddRows(rows)
	return rows, err
}

func (s *Session) produce(p *portal, emit sink) error {
	switch stmt := p.bound.(type) {
	case *bind.Select:
		return s.answer(p, stmt.Query, emit)
	case *bind.Fetch:
		_, err := s.fetch(p, stmt, emit)
		return err
	case *bind.Show:
		if _, err := s.engine.Transactions.SystemSettings(p.env.Context); err != nil {
			return err
		}
		s.adoptSystemSettings()
		return s.show(stmt.Name, emit)
	case *bind.Explain:
		lines, err := s.explain(p, stmt)
		if err != nil {
			return err
		}
		return emitTexts(emit, lines)
	default:
		return sqlerr.Internal("%T has no rows", stmt)
	}
}

func (s *Session) show(name string, emit sink) error {
	if name != "all" {
		value, err := s.Setting(name)
		if err != nil {
			return err
		}
		return emitTexts(emit, []string{value})
	}
	byName := func(a, b *settings.Setting) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	}
	var names, values, descriptions []string
	for _, setting := range slices.SortedFunc(slices.Values(settings.All()), byName) {
		value, _ := s.Setting(setting.Name) // it is declared, so it has one
		names, values, descriptions = append(names, setting.Name), append(values, value), append(descriptions, setting.Description)
	}
	return emitTexts(emit, names, values, descriptions)
}

func emitTexts(emit sink, columns ...[]string) error {
	batch := &vector.Batch{Len: len(columns[0])}
	for _, texts := range columns {
		column := vector.NewBuilder(types.Text, nil)
		for _, text := range texts {
			column.AppendString(text)
		}
		batch.Columns = append(batch.Columns, column.Vector())
	}
	return emit(batch)
}
