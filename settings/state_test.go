package settings

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func newState() State {
	return NewState(Names{
		Zone:     func(name string) (string, bool) { return strings.ToUpper(name), strings.EqualFold(name, "cet") },
		Encoding: func(name string) (string, bool) { return "LATIN1", name == "iso-8859-1" },
	})
}

func outcome(s *State, name, text string) string {
	var refused *Error
	if errors.As(s.Set(name, text, ForSession), &refused) {
		return refused.SQLState()
	}
	shown, _ := s.Show(name)
	return shown
}

func TestSetThenShow(t *testing.T) {
	for _, c := range [][3]string{
		{"statement_timeout", "1.5s", "1500ms"},
		{"statement_timeout", "120000", "2min"},
		{"statement_timeout", "1 h", "1h"},
		{"statement_timeout", "1x", "22023"},
		{"statement_timeout", "-1", "22023"},
		{"statement_timeout", "NaN", "22023"},
		{"work_mem", "2048", "2MB"},
		{"broadcast_join_threshold", "0.5MB", "512kB"},
		{"broadcast_join_threshold", "1mb", "22023"},
		{"spillable_operator_mask", "0x10", "16"},
		{"extra_float_digits", "4", "22023"},
		{"ENABLE_SPILL", "f", "off"},
		{"enable_spill", "o", "22023"},
		{"spill_mode", "Force", "force"},
		{"spill_mode", "never", "22023"},
		{"datestyle", "dmy", "ISO, DMY"},
		{"datestyle", "german", "German, DMY"},
		{"datestyle", "US, Postgres", "Postgres, MDY"},
		{"datestyle", "sql, iso", "22023"},
		{"timezone", "cet", "CET"},
		{"timezone", "mars", "22023"},
		{"client_encoding", "iso-8859-1", "LATIN1"},
		{"client_encoding", "EBCDIC", "22023"},
		{"random_page_cost", "1.10", "1.1"},
		{"effective_cache_size", "3", "24kB"},
		{"standard_conforming_strings", "off", "0A000"},
		{"search_path", `"open`, "22023"},
		{"search_path", `a,,b`, "22023"},
		{"server_version", "1", "55P02"},
		{"nonesuch", "1", "42704"},
		{"app.Tenant", "7", "7"},
		{"app.", "7", "42602"},
	} {
		s := newState()
		if got := outcome(&s, c[0], c[1]); got != c[2] {
			t.Errorf("SET %s = %q gave %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestScopes(t *testing.T) {
	s := newState()
	set := func(text string, scope Scope) {
		if err := s.Set("statement_timeout", text, scope); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(when string, want time.Duration) {
		if got := s.Values().StatementTimeout; got != want {
			t.Errorf("%s: %v, want %v", when, got, want)
		}
	}
	set("1s", AsDefault)
	set("2s", ForSession)
	saved := s
	set("3s", ForSession)
	set("4s", ForTransaction)
	expect("after SET LOCAL", 4*time.Second)
	s = *s.Ended()
	expect("after commit", 3*time.Second)
	s = saved
	expect("after rollback", 2*time.Second)
	s.ResetAll()
	expect("after RESET ALL", time.Second)
}

func TestSearchPath(t *testing.T) {
	text, err := Join("search_path", []string{"a", `B "c"`, "$user"})
	if want := `a, "B ""c""", "$user"`; text != want || err != nil {
		t.Fatalf("got %s, %v; want %s", text, err, want)
	}
	if got, want := Schemas(text+",Mixed", "me"), []string{"a", `B "c"`, "me", "mixed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATransactionThatSetsNothingCopiesNothing(t *testing.T) {
	s := new(NewState(Names{}))
	if s.Begun() != s || s.Ended() != s {
		t.Error("the state was copied")
	}
	if err := s.Set("default_transaction_read_only", "on", ForSession); err != nil {
		t.Fatal(err)
	}
	begun := s.Begun()
	if !begun.Values().ReadOnly || s.Values().ReadOnly || begun.Ended().Values().ReadOnly {
		t.Error("the default was not applied to just the transaction")
	}
}
