// Package spill holds rows for operators, in memory while it lasts and on disk after that.
//
// A Buffer is a list of chunks, each of which is in one place or the other.
// Partitions scatters rows among buffers by their hash. An operator asks its
// Spiller, between batches, whether to write them out.
package spill

import (
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// Class is a kind of operator, as a bit of spillable_operator_mask.
type Class int

// The classes.
const (
	HashJoin Class = 1 << iota
	Aggregate
	Distinct
	Sort
	NestedLoop
	Multicast
	Window
	Exchange
)

// Spiller is one operator's spill file, and its rule for when to use it. It is safe for concurrent use.
type Spiller struct {
	task    *pipeline.Task
	file    *temp.File
	allowed bool
	forced  bool
}

// NewSpiller returns the spiller of the operator that task runs. The caller must close it.
func NewSpiller(task *pipeline.Task, class Class) *Spiller {
	set := &task.Env.Settings
	allowed := set.EnableSpill && set.SpillableOperatorMask&int(class) != 0
	return &Spiller{task: task, file: task.Disk.NewFile(), allowed: allowed, forced: allowed && set.SpillMode == settings.SpillForce}
}

// leastWorthSpilling keeps an operator that holds next to nothing from writing it out a batch at a time.
const leastWorthSpilling = 2 << 20

// Wanted reports whether the operator should write out what it holds. If it may
// not, and memory is exhausted, the error is 53200.
//
// An operator may hold half of what the others leave it. So the largest holders
// spill first, and there is always room for the next operator to start.
func (s *Spiller) Wanted() (bool, error) { return s.WantedWith(0) }

// WantedWith is Wanted for an operator whose rows commit it to more bytes later.
func (s *Spiller) WantedWith(later int64) (bool, error) {
	account := s.task.Account
	if !s.allowed {
		return false, account.Require(later)
	}
	held := account.Used() + later
	return s.forced || held > leastWorthSpilling && !account.Fits(held+later), nil
}

// Room returns how many bytes of spilled rows one of the operator's workers may load at once.
// It leaves as much again for what the worker builds over them.
func (s *Spiller) Room() int64 {
	return max(leastWorthSpilling, s.task.Account.Room()/int64(4*s.task.Workers()))
}

// Outgrown reports whether a worker that holds so many bytes should give them up
// when spilling is wanted, because they are more than its share.
func (s *Spiller) Outgrown(held int64) bool { return s.forced || held > s.Room() }

// Close frees the file.
func (s *Spiller) Close() { s.file.Close() }

// extent locates one message in the file.
type extent struct {
	offset     int64
	stored     int
	size       int
	compressed bool
	checksum   uint64
}

func (s *Spiller) write(message []byte) (at extent, err error) {
	defer s.count("spill_write", time.Now())
	at.size = len(message)
	if compressible(message) {
		scratch := memory.Make[byte](s.task.Account, s2.MaxEncodedLen(len(message)))
		defer memory.Free(s.task.Account, scratch)
		message, at.compressed = s2.Encode(scratch, message), true
	}
	at.stored, at.checksum = len(message), xxh3.Hash(message)
	s.task.Stats.Add("spill_write_bytes", int64(at.stored))
	at.offset, err = s.file.Append(message)
	return at, err
}

// compressible tries a sample. Compressing costs about as much as writing, so it must save most of the bytes.
func compressible(message []byte) bool {
	const sampleSize = 4 << 10
	middle := message[len(message)/2:]
	sample := middle[:min(len(middle), sampleSize)]
	size := s2.EstimateBlockSize(sample)
	return size > 0 && size < len(sample)/4
}

// read returns a message that is charged to the operator.
func (s *Spiller) read(at extent) ([]byte, error) {
	defer s.count("spill_read", time.Now())
	message := memory.Make[byte](s.task.Account, at.size)
	stored := message
	if at.compressed {
		stored = memory.Make[byte](s.task.Account, at.stored)
		defer memory.Free(s.task.Account, stored)
	}
	if err := s.file.ReadAt(stored, at.offset); err != nil {
		return message, err
	}
	s.task.Stats.Add("spill_read_bytes", int64(at.stored))
	if xxh3.Hash(stored) != at.checksum {
		return message, sqlerr.New(sqlerr.DataCorrupted, "a spill file was damaged at offset %d", at.offset)
	}
	if at.compressed {
		_, err := s2.Decode(message, stored)
		return message, err
	}
	return message, nil
}

func (s *Spiller) count(kind string, start time.Time) {
	s.task.Stats.Add(kind+"_count", 1)
	s.task.Stats.Add("spill_time_ns", int64(time.Since(start)))
}
