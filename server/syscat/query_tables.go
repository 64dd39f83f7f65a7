package syscat

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shoaldb/shoal/server/history"
	"github.com/shoaldb/shoal/server/querylog"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

type logRow = *querylog.Record

func measured(r logRow) bool { return !r.Concealed }

// optional makes a column of text null where it is empty.
func optional[R any, T ~string](name string, get func(R) T) column[R] {
	return text(name, get).when(func(row R) bool { return get(row) != "" })
}

// The columns that several tables of statements have.
var (
	queryID    = text("query_id", func(r logRow) string { return r.ID })
	queryNode  = text("node", func(r logRow) string { return r.Node })
	queryUser  = text("user_name", func(r logRow) string { return r.User })
	queryText  = text("query", func(r logRow) string { return r.Text })
	queryState = text("state", func(r logRow) querylog.State { return r.State })
	queryGroup = optional("workload_group", func(r logRow) string { return r.WorkloadGroup })
	startedAt  = instant("started_at", func(r logRow) time.Time { return r.Started })
	endedAt    = instant("ended_at", logRow.Ended).when(func(r logRow) bool { return !r.UnderWay() })
	durationMS = milliseconds("duration_ms", func(r logRow) time.Duration { return r.Duration })
	cpuMS      = milliseconds("cpu_ms", func(r logRow) time.Duration { return r.CPU }).when(measured)
	waitMS     = milliseconds("wait_ms", func(r logRow) time.Duration { return r.Wait }).when(measured)
	rowsRead   = bigint("rows_read", func(r logRow) int64 { return r.RowsRead }).when(measured)
	peakMemory = bigint("peak_memory_bytes", func(r logRow) int64 { return r.PeakMemory }).when(measured)
	spillBytes = bigint("spill_bytes", func(r logRow) int64 { return r.Spilled }).when(measured)
)

var logColumns = []column[logRow]{
	queryID, queryNode, queryUser,
	text("application_name", func(r logRow) string { return r.Application }),
	queryText, queryState, startedAt,
	milliseconds("queued_ms", func(r logRow) time.Duration { return r.Queued }),
	durationMS,
	bigint("row_count", func(r logRow) int64 { return r.Rows }),
	peakMemory, spillBytes,
	integer("attempts", func(r logRow) int { return max(r.Attempts, 1) }),
	optional("error_code", func(r logRow) sqlerr.Code { return r.ErrorCode }),
	optional("error_message", func(r logRow) string { return r.ErrorMessage }),
	optional("error_detail", func(r logRow) string { return r.ErrorDetail }),
	optional("error_hint", func(r logRow) string { return r.ErrorHint }),
	optional("error_context", func(r logRow) string { return r.ErrorContext }),
	text("database_name", func(r logRow) string { return r.Database }),
	queryGroup, endedAt, cpuMS, waitMS, rowsRead,
	optional("unreported_nodes", func(r logRow) string { return strings.Join(r.Unreported, ", ") }),
	bigint("queryid", func(r logRow) int64 { return querylog.Fingerprint(r.Text) }),
}

var progressColumns = []column[logRow]{
	queryID, queryNode, queryUser, queryGroup, queryText, queryState, startedAt, durationMS,
	optional("waits_for", func(r logRow) string { return strings.Join(r.WaitsFor, ", ") }),
	rowsRead,
	bigint("rows_to_read", func(r logRow) int64 { return r.RowsToRead }).when(func(r logRow) bool { return r.RowsToRead > 0 }),
	bigint("memory_bytes", func(r logRow) int64 { return r.Memory }).when(measured),
	peakMemory, spillBytes, cpuMS, waitMS,
}

type operatorRow struct {
	query string
	line  int
	*explain.Operator
}

func operatorTotal(name, metric string) column[operatorRow] {
	return bigint(name, func(r operatorRow) int64 { return r.Total(metric) })
}

var planColumns = []column[operatorRow]{
	text("query_id", func(r operatorRow) string { return r.query }),
	integer("line", func(r operatorRow) int { return r.line }),
	integer("fragment", func(r operatorRow) int { return int(r.Fragment) }),
	integer("depth", func(r operatorRow) int { return r.Depth }),
	integer("operator_id", func(r operatorRow) int { return r.ID }),
	text("operator", func(r operatorRow) string { return r.Name }),
	text("detail", func(r operatorRow) string { return r.Detail }),
	optional("alias", func(r operatorRow) string { return r.Alias }),
	optional("properties", func(r operatorRow) string { return strings.Join(r.Properties, "; ") }),
	bigint("estimated_rows", func(r operatorRow) int64 { return r.Estimate }),
	operatorTotal("rows_out", "rows_out"),
	milliseconds("time_ms", func(r operatorRow) (total time.Duration) {
		for _, figures := range r.Nodes {
			total += querylog.OwnTime(figures)
		}
		return total
	}),
	operatorTotal("rows_read", "rows_read"),
	bigint("rows_to_read", func(r operatorRow) int64 { return querylog.RowsToRead(r.Operator) }),
	operatorTotal("memory_bytes", "memory_bytes"),
	operatorTotal("spill_bytes", "spill_write_bytes"),
	optional("waits_for", func(r operatorRow) string { return strings.Join(querylog.WaitsOf(r.Operator), ", ") }),
}

type metricRow struct {
	operatorRow
	explain.Figures
	metric string
}

var profileColumns = []column[metricRow]{
	text("query_id", func(r metricRow) string { return r.query }),
	text("node", func(r metricRow) string { return r.Node }),
	integer("fragment", func(r metricRow) int { return int(r.Fragment) }),
	integer("operator_id", func(r metricRow) int { return r.ID }),
	text("operator", func(r metricRow) string { return r.Name }),
	text("detail", func(r metricRow) string { return r.Detail }),
	text("metric", func(r metricRow) string { return r.metric }),
	bigint("value", func(r metricRow) int64 { return r.Metrics[r.metric] }),
}

// statementTable is a table with some rows for each statement. Its first column is the statement's id.
type statementTable[R any] struct {
	columns []column[R]
	rows    func(statement logRow, add func(R))
	// profiled is set if the rows come from the profile.
	profiled bool
}

func itself(statement logRow, add func(logRow)) { add(statement) }

func eachOperator(statement logRow, add func(operatorRow)) {
	for i := range statement.Profile {
		add(operatorRow{statement.ID, i + 1, &statement.Profile[i]})
	}
}

func eachMetric(statement logRow, add func(metricRow)) {
	eachOperator(statement, func(operator operatorRow) {
		for _, figures := range operator.Nodes {
			for _, metric := range slices.Sorted(maps.Keys(figures.Metrics)) {
				add(metricRow{operator, figures, metric})
			}
		}
	})
}

var (
	statementRows = statementTable[logRow]{logColumns, itself, false}
	progressRows  = statementTable[logRow]{progressColumns, itself, false}
	planRows      = statementTable[operatorRow]{planColumns, eachOperator, true}
	profileRows   = statementTable[metricRow]{profileColumns, eachMetric, true}
)

// ofLogs returns the table of some statements in the nodes' logs.
func (t statementTable[R]) ofLogs(selection querylog.Selection) table {
	return func(s *Schema, scope Scope) *catalog.Virtual {
		relation := relationOf(t.columns)
		relation.Fill = func(rows *vector.Table, preselect catalog.Preselect) error {
			statements := s.statements(scope.Context, scope.Actor, statementFilter{selection, !t.profiled, t.profiled})
			t.fill(rows, t.narrow(statements, preselect))
			return scope.Context.Err()
		}
		return relation
	}
}

// ofHistory is the table of the statements in the history, which is read a piece at a time.
func (t statementTable[R]) ofHistory(s *Schema, scope Scope) *catalog.Virtual {
	relation := relationOf(t.columns)
	relation.Parts = func() (parts []catalog.Part, _ error) {
		reader, err := s.readHistory(scope.Context)
		if err != nil {
			return nil, err
		}
		for _, piece := range reader.Pieces {
			until := types.Value{Int: piece.Until.UnixMicro()}
			parts = append(parts, catalog.Part{
				Greatest: map[string]types.Value{startedAt.name: until, endedAt.name: until},
				Load: func() (catalog.Fill, error) {
					batches, err := reader.Load(scope.Context, piece)
					return t.fillFromHistory(scope, reader, batches), err
				},
			})
		}
		return parts, nil
	}
	return relation
}

func (t statementTable[R]) fillFromHistory(scope Scope, reader *history.Reader, batches []history.Batch) catalog.Fill {
	return func(rows *vector.Table, preselect catalog.Preselect) error {
		v := newViewer(scope.Actor)
		for i := range batches {
			if t.profiled && batches[i].Profiles == nil {
				continue
			}
			statements, err := reader.Statements(&batches[i])
			statements = t.narrow(statements, preselect)
			if t.profiled && err == nil {
				err = reader.AddProfiles(&batches[i], statements)
			}
			if err := cmp.Or(err, scope.Context.Err()); err != nil {
				return err
			}
			for at := range statements {
				if v.censor(&statements[at]) {
					t.fill(rows, statements[at:at+1])
				}
			}
		}
		return nil
	}
}

// narrow leaves out the statements whose ids a scan does not want, where each would have many rows.
func (t statementTable[R]) narrow(statements []querylog.Record, preselect catalog.Preselect) (wanted []querylog.Record) {
	if !t.profiled {
		return statements
	}
	ids := vector.NewBuilder(types.Text, nil)
	for i := range statements {
		ids.AppendString(statements[i].ID)
	}
	kept, narrowed := preselect(len(statements), map[int]*vector.Vector{0: ids.Vector()})
	if !narrowed {
		return statements
	}
	for _, at := range kept {
		wanted = append(wanted, statements[at])
	}
	return wanted
}

func (t statementTable[R]) fill(rows *vector.Table, statements []querylog.Record) {
	for i := range statements {
		t.rows(&statements[i], func(row R) { appendRow(rows, t.columns, row) })
	}
}
