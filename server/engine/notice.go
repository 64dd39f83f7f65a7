package engine

import (
	"slices"
	"sync"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// notices keeps a statement's messages in order, and from being repeated.
type notices struct {
	// bound has the messages that binding has given, of which the first so many are from before the present binding.
	bound   []string
	earlier int

	mu sync.Mutex
	// warnings are from workers, which may not use the client.
	warnings []*sqlerr.Error
}

func (n *notices) rewind() { n.earlier = len(n.bound) }

// notifyOnce sends a message unless an earlier binding of the statement has.
func (x *Execution) notifyOnce(severity bind.Severity, notice *sqlerr.Error) {
	if n := &x.notices; !slices.Contains(n.bound[:n.earlier], notice.Message) {
		n.bound = append(n.bound, notice.Message)
		x.Notify(severity, notice)
	}
}

// maxWarnings bounds those that one plan can leave waiting.
const maxWarnings = 1000

// warnLater has a warning sent when the plan ends. Any goroutine may call it.
func (x *Execution) warnLater(warning *sqlerr.Error) {
	n := &x.notices
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.warnings) < maxWarnings {
		n.warnings = append(n.warnings, warning)
	}
}

// sendNotices must wait for the workers to have ended.
func (x *Execution) sendNotices() {
	for _, warning := range x.notices.warnings {
		x.Notify(bind.Warning, warning)
	}
	x.notices.warnings = nil
}
