package session

import (
	"context"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (s *Session) set(set *statement.Set) error {
	if set.Local && !s.tx.inBlock() {
		s.warn(sqlerr.NoActiveSQLTransaction, "SET LOCAL can only be used in transaction blocks")
	}
	return s.Assign(set.Assignments, set.Local, s.tx.started())
}

// show gives a setting, or all of them if name is empty.
func (s *Session) show(ctx context.Context, name string, emit engine.Sink) error {
	if err := s.RefreshSettings(ctx); err != nil {
		return err
	}
	if name != "" {
		value, err := s.Setting(name)
		if err != nil {
			return err
		}
		return engine.EmitTexts(emit, []string{value})
	}
	byName := func(a, b *settings.Setting) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	}
	var names, values, descriptions []string
	for _, setting := range slices.SortedFunc(slices.Values(settings.All()), byName) {
		value, _ := s.Setting(setting.Name) // it is declared, so it has one
		names, values, descriptions = append(names, setting.Name), append(values, value), append(descriptions, setting.Description)
	}
	return engine.EmitTexts(emit, names, values, descriptions)
}

func (s *Session) warn(code sqlerr.Code, message string) {
	s.Notify(bind.Warning, sqlerr.New(code, "%s", message))
}
