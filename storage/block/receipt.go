package block

import (
	"context"
	"encoding/json"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/object"
)

// Receipt is what one write on one node stored. Nothing reads its rows until a transaction appends it.
type Receipt struct {
	Table    catalog.ID `json:"table"`
	Segments []Written  `json:"segments"`
	// NewPartitions are the automatic partitions that the write did not find. Their tablets have only a slot.
	NewPartitions []NewPartition `json:"new_partitions,omitempty"`
	Removed       []Removal      `json:"removed,omitempty"`
	// Unreplaced counts the removed rows that a write which also adds rows has put nothing in place of.
	Unreplaced int64 `json:"unreplaced,omitempty"`
	// Moves has, for each of a compaction's Segments, the index of a segment that says where its rows came from.
	Moves []string `json:"moves,omitempty"`
	// Claims has one for each that the write was planned with.
	Claims []Claim `json:"claims,omitempty"`
	// Objects names every file and index.
	Objects []string `json:"objects,omitempty"`
}

// NewPartition is an automatic partition that has yet to be created.
type NewPartition struct {
	Slot int32 `json:"slot"`
	// Bound is from EncodeBound.
	Bound []byte `json:"key"`
}

// Tablet is the stored form of a catalog.Tablet.
type Tablet struct {
	Slot      int32      `json:"slot,omitempty"`
	Partition catalog.ID `json:"partition,omitempty"`
	Bucket    int32      `json:"bucket,omitempty"`
	Blocks    int32      `json:"blocks"`
	Rows      int64      `json:"rows"`
}

// Written is a segment before it has its numbers, as the commit log holds it.
type Written struct {
	Blocks  int      `json:"blocks"`
	Rows    int64    `json:"rows"`
	Bytes   int64    `json:"bytes"`
	Tablets []Tablet `json:"tablets"`
	// A segment has a Path or is Inline. Summary, if any, is that of all the segments of a write.
	Path    string  `json:"path,omitempty"`
	Summary Summary `json:"summary,omitempty"`
	Inline  Inline  `json:"inline,omitempty"`
	// Bounds is for SegmentBounds. Inline segments have none, nor do those that were written in format 1.
	Bounds []byte `json:"bounds,omitempty"`
}

// Encode returns the receipt as it travels to the coordinator.
func (r *Receipt) Encode() ([]byte, error) { return json.Marshal(r) }

// DecodeReceipt reverses Encode.
func DecodeReceipt(encoded []byte) (*Receipt, error) {
	r := &Receipt{}
	return r, json.Unmarshal(encoded, r)
}

// Discard deletes objects that will never be committed. That only saves space, so
// it gives up quietly; and it has its own deadline, since the statement's may have passed.
func Discard(store object.Store, objects []string) {
	if len(objects) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	for _, name := range objects {
		_ = store.Delete(ctx, name)
	}
}
