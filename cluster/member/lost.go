package member

import (
	"maps"
	"slices"
	"time"
)

// lostFor is how long a node that has vanished is remembered.
const lostFor = 24 * time.Hour

// Lost is a node that has gone without leaving.
type Lost struct {
	Member
	// Since is when this node first missed it.
	Since time.Time
}

// absences has the nodes that were registered while they could not be reached. It outlasts their registrations.
type absences map[ID]*absence

type absence struct {
	Lost
	// confirmed is set by a second listing, since the first may have been made just before the node withdrew.
	confirmed bool
}

func (a absences) note(registered []Member, now time.Time) {
	for _, node := range registered {
		if known := a[node.ID]; known != nil {
			known.confirmed = true
		} else {
			node.State = Unreachable
			a[node.ID] = &absence{Lost: Lost{node, now}}
		}
	}
	maps.DeleteFunc(a, func(id ID, missed *absence) bool {
		withdrew := !missed.confirmed && !slices.ContainsFunc(registered, func(node Member) bool { return node.ID == id })
		return withdrew || now.Sub(missed.Since) > lostFor
	})
}

// forget drops the nodes that answer, or whose name or address one that answers has taken.
func (a absences) forget(reachable []Member) {
	maps.DeleteFunc(a, func(_ ID, missed *absence) bool {
		return slices.ContainsFunc(reachable, func(node Member) bool {
			return node.Name == missed.Name || node.SQLAddress != "" && node.SQLAddress == missed.SQLAddress
		})
	})
}

// Lost returns the nodes that this one has missed in the last day, and that nothing has replaced.
func (c *Cluster) Lost() (lost []Lost) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, missed := range c.absences {
		if missed.confirmed {
			lost = append(lost, missed.Lost)
		}
	}
	return lost
}
