package random_test

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

// TestQueriesAsViews stores each query, and asks that it give the same rows: as it was stored,
// after every column of its tables has been renamed and another added, and as the catalog then prints it.
func TestQueriesAsViews(t *testing.T) {
	trial := newTrialOf(t, []rig.Variant{{Name: "views", Nodes: 1}})
	trial.setUp(trial.createTables(*rows)...)
	session := trial.reference
	if len(trial.others) > 0 {
		session = trial.others[0]
	}
	var changes []string
	for _, name := range session.Must(t, "SELECT relname FROM pg_class WHERE relnamespace = current_schema::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition").Rows {
		changes = append(changes, fmt.Sprintf("ALTER TABLE %[1]s RENAME i TO was_i; ALTER TABLE %[1]s RENAME j TO i; ALTER TABLE %[1]s ADD j text; ALTER TABLE %[1]s RENAME TO was_%[1]s", name))
	}
	// Each query takes some thirty statements.
	for trial.more() && trial.statements() < min(*queries/8, 2000) {
		query := trial.statement().String()
		want := session.Run(query, "")
		if want.Code != "" {
			trial.tally[passedOver]++
			continue
		}
		session.Must(t, "BEGIN")
		stored := "CREATE VIEW v AS " + query
		verdict := agreed
		check := func(before, view string) {
			got := session.Run(before+"; TABLE "+view, "")
			slices.Sort(got.Rows)
			if verdict == agreed && got.Code != "22003" && (got.Code != "" || !slices.Equal(got.Rows, slices.Sorted(slices.Values(want.Rows)))) {
				verdict = disagreed
				trial.complain("-- "+query+"\n"+before, session, got, want)
			}
		}
		check(stored, "v")
		check(strings.Join(changes, "; "), "v")
		if printed := session.Run("SELECT encode(convert_to(pg_get_viewdef('v'::regclass), 'UTF8'), 'hex')", ""); printed.Code == "" {
			text, _ := hex.DecodeString(printed.Rows[0])
			check("CREATE VIEW again AS "+string(text), "again")
		}
		session.Must(t, "ROLLBACK")
		trial.tally[verdict]++
	}
}
