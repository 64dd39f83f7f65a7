package querylog

import (
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// State is how far a statement has come.
type State string

// The states.
const (
	Queued   State = "queued"
	Running  State = "running"
	Finished State = "finished"
	Failed   State = "failed"
	Canceled State = "canceled"
)

// Origin says whose a statement is.
type Origin struct {
	// Role is the user's. It decides who is shown the statement.
	Role          catalog.ID `json:"role"`
	User          string     `json:"user"`
	DatabaseID    catalog.ID `json:"database_id"`
	Database      string     `json:"database"`
	Application   string     `json:"application,omitempty"`
	WorkloadGroup string     `json:"workload_group,omitempty"`
}

// Record describes one statement. It holds only plain fields, so it crosses between nodes, and its JSON is part of the stored format.
type Record struct {
	ID   string `json:"id"`
	Node string `json:"node"`
	Origin
	// Text stops short of any password.
	Text    string    `json:"text"`
	State   State     `json:"state"`
	Started time.Time `json:"started"`
	// Duration includes Queued, the wait to be admitted.
	Duration time.Duration `json:"duration"`
	Queued   time.Duration `json:"queued,omitempty"`
	// Rows were returned or written.
	Rows int64 `json:"rows,omitempty"`
	// WaitsFor names what holds up a statement that is under way.
	WaitsFor []string `json:"waits_for,omitempty"`
	Failure
	Usage
}

// UnderWay reports whether the statement has yet to end.
func (r *Record) UnderWay() bool { return r.State == Running || r.State == Queued }

// Ended returns when the statement did.
func (r *Record) Ended() time.Time { return r.Started.Add(r.Duration) }

// makeFitToShow mends text that was cut or never was UTF-8.
func (r *Record) makeFitToShow() {
	for _, text := range []*string{&r.Text, &r.Application, &r.ErrorMessage, &r.ErrorDetail, &r.ErrorHint, &r.ErrorContext} {
		*text = strings.ToValidUTF8(*text, "\uFFFD")
	}
}

// HideData takes out what may hold values of tables or settings: the words of the error, and the plan's constants.
func (r *Record) HideData() {
	r.Failure = Failure{ErrorCode: r.ErrorCode}
	r.Profile = slices.Clone(r.Profile)
	r.mask()
}

// Failure is a statement's error. It is zero if there is none.
type Failure struct {
	ErrorCode    sqlerr.Code `json:"error_code,omitempty"`
	ErrorMessage string      `json:"error_message,omitempty"`
	ErrorDetail  string      `json:"error_detail,omitempty"`
	ErrorHint    string      `json:"error_hint,omitempty"`
	ErrorContext string      `json:"error_context,omitempty"`
}

// Usage is what running a statement's plans has taken, on all nodes.
type Usage struct {
	Attempts int `json:"attempts,omitempty"`
	// CPU is the time that workers have computed, and Wait the longest that a node has had none for it.
	CPU  time.Duration `json:"cpu,omitempty"`
	Wait time.Duration `json:"wait,omitempty"`
	// WantsCore is set, for a plan that is running, if some worker of it is waiting for one.
	WantsCore bool `json:"-"`
	// PeakMemory is that of the node that needed the most. Memory is what all of them hold while it runs.
	PeakMemory int64 `json:"peak_memory,omitempty"`
	Memory     int64 `json:"memory,omitempty"`
	Spilled    int64 `json:"spilled,omitempty"`
	// RowsRead counts before any filter. RowsToRead is what that will come to, as far as is known while it runs.
	RowsRead   int64 `json:"rows_read,omitempty"`
	RowsToRead int64 `json:"rows_to_read,omitempty"`
	BytesRead  int64 `json:"bytes_read,omitempty"`

	// Profile is of one plan. Unreported names the nodes whose figures it lacks.
	Profile    []explain.Operator `json:"profile,omitempty"`
	Unreported []string           `json:"unreported,omitempty"`
	// Concealed is set if the figures tell of rows that were hidden from the user. They are then for superusers.
	Concealed bool `json:"concealed,omitempty"`
}

// Total adds a metric of the profile up over all operators and nodes.
func (u *Usage) Total(metric string) (total int64) {
	for i := range u.Profile {
		total += u.Profile[i].Total(metric)
	}
	return total
}

func (u *Usage) mask() {
	for i := range u.Profile {
		u.Profile[i].Mask()
	}
}

// add counts another plan, and leaves the profile as it is.
func (u *Usage) add(plan *Usage) {
	u.Attempts, u.CPU, u.Wait = u.Attempts+plan.Attempts, u.CPU+plan.CPU, u.Wait+plan.Wait
	u.PeakMemory, u.Concealed = max(u.PeakMemory, plan.PeakMemory), u.Concealed || plan.Concealed
	u.Spilled += plan.Total("spill_write_bytes")
	u.RowsRead += plan.Total("rows_read")
	u.BytesRead += plan.Total("bytes_read")
}

// RowsToRead returns how many rows a scan reads in all, or 0 if that is not known. Until it has pruned its blocks, it is all of the table's.
func RowsToRead(scan *explain.Operator) int64 {
	for _, figures := range scan.Nodes {
		if _, pruned := figures.Metrics["rows_to_read"]; pruned {
			return max(scan.Total("rows_to_read"), scan.Total("rows_read"))
		}
	}
	return scan.StoredRows
}

// OwnTime returns an operator's time on a node, less what it spent waiting for other operators.
func OwnTime(figures explain.Figures) time.Duration {
	waited := func(wait pipeline.Wait) int64 { return figures.Metrics[pipeline.Waits[wait]+pipeline.WaitTime] }
	return time.Duration(max(figures.Metrics["time_ns"]-waited(pipeline.ForSender)-waited(pipeline.ForReceiver), 0))
}

// WaitsOf names what some worker of an operator is waiting for.
func WaitsOf(operator *explain.Operator) (waits []string) {
	for _, name := range pipeline.Waits {
		if operator.Total(name+pipeline.WaitCount) > 0 {
			waits = append(waits, name)
		}
	}
	return waits
}
