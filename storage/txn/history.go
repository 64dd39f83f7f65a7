package txn

import (
	"fmt"
	"slices"
	"strings"
)

// maxActions is how many of a transaction's actions its summary names.
const maxActions = 16

// summarize says what a transaction did: "create table t; insert into table t (2 rows)".
func summarize(steps []step) string {
	var actions []string
	var rows [maxActions]int64
	more := ""
	for _, s := range steps {
		i := slices.Index(actions, s.action)
		if i < 0 && len(actions) == maxActions {
			more = "; and more"
			continue
		} else if i < 0 {
			i, actions = len(actions), append(actions, s.action)
		}
		if s.Append != nil {
			rows[i] += s.Append.Rows
		}
	}
	for i := range actions {
		if rows[i] == 1 {
			actions[i] += " (1 row)"
		} else if rows[i] > 1 {
			actions[i] += fmt.Sprintf(" (%d rows)", rows[i])
		}
	}
	return strings.Join(actions, "; ") + more
}
