// Package settings declares every setting once. SET, SHOW, system.settings and
// the reference page all derive from that registry.
//
// Values is a plain struct: copying it takes a snapshot, and a fragment carries
// one to the nodes that run it.
package settings

import "time"

// Values holds one value for each setting.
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

	EnableDynamicFilters     bool
	DynamicFilterStyle       FilterStyle
	DynamicFilterWaitTimeout time.Duration

	EnableSpill           bool
	SpillMode             SpillMode
	SpillableOperatorMask int
	QueryMemoryLimit      int64

	StatementTimeout time.Duration
	SearchPath       string
	TimeZone         string
	DateStyle        string
	IntervalStyle    string
	ByteaOutput      string
	ExtraFloatDigits int
}

// FilterStyle says how a partitioned join's filters are applied to rows.
type FilterStyle string

// The filter styles.
const (
	FilterAuto     FilterStyle = "auto"
	FilterGlobalOr FilterStyle = "global_or"
	FilterCase     FilterStyle = "case"
)

// SpillMode says when operators spill.
type SpillMode string

// The spill modes.
const (
	SpillAuto  SpillMode = "auto"
	SpillForce SpillMode = "force"
)

// Defaults returns the values that a new session starts from.
func Defaults() Values {
	return Values{
		LocalExecutionMaxBlocks: 2, AutoBlockShuffleThreshold: 5, EnableColocatePlan: true,
		EnableBucketShuffleJoin: true, BroadcastJoinThreshold: 32 << 20, MinTabletsForShuffle: 64,
		EnableBlockPruning: true, EnableBlockCache: true, EnableDynamicFilters: true,
		DynamicFilterStyle: FilterAuto, DynamicFilterWaitTimeout: time.Second, EnableSpill: true,
		SpillMode: SpillAuto, SpillableOperatorMask: -1, SearchPath: `"$user", public`, TimeZone: "UTC",
		DateStyle: "ISO, MDY", IntervalStyle: "postgres", ByteaOutput: "hex", ExtraFloatDigits: 1,
	}
}
