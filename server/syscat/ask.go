package syscat

import (
	"bytes"
	"context"
	"encoding/gob"
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/pgcatalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// The questions that nodes ask each other.
const (
	askUsage    = "usage"
	askSessions = "sessions"
	askLog      = "log"
	askProfiles = "profiles"
	// askStatement is followed by an id.
	askStatement = "statement "
)

// patience is how long a node that is alive by gossip may take to answer.
const patience = 10 * time.Second

// Usage is the bytes that a node has in its queries, its cache and its spill files.
type Usage struct{ MemoryReserved, CacheBytes, TempBytes int64 }

// report is a node's answer. The question decides which parts are filled.
type report struct {
	Usage
	Sessions   []pgcatalog.Session
	Statements []querylog.Record
}

// Answer gives this node's part of a table to the node that reads it.
func (s *Schema) Answer(question string) ([]byte, error) {
	var answer report
	switch question {
	case askUsage:
		answer.MemoryReserved, answer.CacheBytes, answer.TempBytes = s.ReservedBytes(), s.Cache.Stats().Bytes, s.Node.Disk.Used()
	case askSessions:
		answer.Sessions = s.OwnSessions()
	case askLog:
		answer.Statements = s.Log.Records()
		for i := range answer.Statements {
			answer.Statements[i].Profile = nil
		}
	case askProfiles:
		answer.Statements = slices.DeleteFunc(s.Log.Records(), func(r querylog.Record) bool { return r.Profile == nil })
		for i := range answer.Statements {
			answer.Statements[i].Text = ""
		}
	default:
		id, known := strings.CutPrefix(question, askStatement)
		if !known {
			return nil, sqlerr.Internal("a peer asked for %q, which this node does not know", question)
		}
		answer.Statements = slices.DeleteFunc(s.Log.Records(), func(r querylog.Record) bool { return r.ID != id })
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(&answer)
	return encoded.Bytes(), err
}

// ReservedBytes returns the memory that statements hold on this node: all that is in use but the cache.
func (s *Schema) ReservedBytes() int64 {
	return max(s.Node.Budget.Used()-s.Cache.Stats().Bytes-s.Transactions.Resident(), 0)
}

// askAll shows visit the report of each node that gives one that can be read.
func (s *Schema) askAll(ctx context.Context, question string, visit func(member.Member, *report)) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, reply := range s.Coordinator.AskAll(ctx, question) {
		var answer report
		if reply.Err == nil && gob.NewDecoder(bytes.NewReader(reply.Answer)).Decode(&answer) == nil {
			visit(reply.Member, &answer)
		}
	}
}
