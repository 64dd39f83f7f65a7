package member

import (
	"testing"
	"time"
)

func TestALostNodeIsRememberedUntilItIsReplaced(t *testing.T) {
	left, died, other := Member{ID: "1", Name: "left"}, Member{ID: "2", Name: "died", SQLAddress: "db2:5432"}, Member{ID: "3", Name: "other"}
	c, now := &Cluster{absences: absences{}}, time.Now()
	c.absences.note([]Member{left, died, other}, now)
	c.absences.note([]Member{died, other}, now.Add(time.Second))
	c.absences.note(nil, now.Add(time.Hour))
	c.absences.forget([]Member{{ID: "4", Name: "other"}})
	if lost := c.Lost(); len(lost) != 1 || lost[0].Name != "died" || lost[0].State != Unreachable || !lost[0].Since.Equal(now) {
		t.Errorf("the lost nodes are %v", lost)
	}
	c.absences.forget([]Member{{ID: "5", Name: "generated", SQLAddress: died.SQLAddress}})
	if lost := c.Lost(); len(lost) > 0 {
		t.Errorf("the lost nodes are %v", lost)
	}
}
