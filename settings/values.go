// Package settings declares every setting once. SET, SHOW, system.settings and
// the reference page all derive from that registry.
//
// Values is a plain struct: copying it takes a snapshot, and a fragment carries
// one to the nodes that run it.
package settings

import "time"

// Values holds the settings that some code acts on.
type Values struct {
	PipelineDOP               int
	LocalExecutionMaxBlocks   int
	AutoBlockShuffleThreshold int
	EnableColocatePlan        bool
	EnableBucketShuffleJoin   bool
	BroadcastJoinThreshold    int64
	MinTabletsForShuffle      int
	EnableBlockPruning        bool
	EnableBlockCache          bool
	QueryRetries              int

	EnableAdaptiveExecution bool
	AdaptiveExecutionMode   AdaptiveMode

	DisabledOptimizerRules RuleSet

	EnableDynamicFilters     bool
	DynamicFilterStyle       FilterStyle
	DynamicFilterWaitTimeout time.Duration

	EnableSpill           bool
	SpillMode             SpillMode
	SpillableOperatorMask int
	QueryMemoryLimit      int64
	WorkloadGroup         string

	StatementTimeout         time.Duration
	LockTimeout              time.Duration
	TransactionTimeout       time.Duration
	IdleInTransactionTimeout time.Duration
	IdleSessionTimeout       time.Duration

	Isolation        Isolation
	ReadOnly         bool
	DefaultIsolation Isolation
	DefaultReadOnly  bool
	RowSecurity      bool

	SnapshotAt            string
	HistoryRetention      time.Duration
	QueryHistoryRetention time.Duration
	Identity              Identity

	ApplicationName   string
	ClientMinMessages string
	SearchPath        string
	ClientEncoding    string
	TimeZone          string
	DateStyle         string
	IntervalStyle     string
	ByteaOutput       string
	ExtraFloatDigits  int

	SimilarityThreshold float64

	CheckFunctionBodies bool
	CheckAsserts        bool
}

// FilterStyle says how a partitioned join's filters are applied to rows.
type FilterStyle string

// The filter styles.
const (
	FilterAuto     FilterStyle = "auto"
	FilterGlobalOr FilterStyle = "global_or"
	FilterCase     FilterStyle = "case"
)

// AdaptiveMode says when joins adapt.
type AdaptiveMode string

// The adaptive modes.
const (
	AdaptAuto   AdaptiveMode = "auto"
	ForceSwitch AdaptiveMode = "force_switch"
	ForceSplit  AdaptiveMode = "force_split"
)

// SpillMode says when operators spill.
type SpillMode string

// The spill modes.
const (
	SpillAuto  SpillMode = "auto"
	SpillForce SpillMode = "force"
)

// Isolation is a transaction's isolation level.
type Isolation string

// The isolation levels.
const (
	ReadUncommitted Isolation = "read uncommitted"
	ReadCommitted   Isolation = "read committed"
	RepeatableRead  Isolation = "repeatable read"
	Serializable    Isolation = "serializable"
)

// Defaults returns the values that a new session starts from.
func Defaults() Values { return defaults }
