// Package envelope is the form of every stored object but the Parquet files: one
// line that gives its kind, format version and checksum, and then JSON.
//
//	shoal commit 1 9f3a61c07b5d2e48
//	{"number":7,...}
package envelope

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// The formats that this program reads.
const (
	OldestFormat = 1
	NewestFormat = 2
)

// Kind says what an envelope holds.
type Kind string

// The kinds.
const (
	Store      Kind = "store"
	Commit     Kind = "commit"
	Checkpoint Kind = "checkpoint"
	Segment    Kind = "segment"
	Lease      Kind = "lease"
)

// Seal returns the stored form of content that every release can read.
func Seal[T any](kind Kind, content *T) ([]byte, error) { return SealAs(OldestFormat, kind, content) }

// SealAs is Seal for content that a program which does not know the format must refuse.
func SealAs[T any](format int, kind Kind, content *T) ([]byte, error) {
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	body = append(body, '\n')
	return append(fmt.Appendf(nil, "shoal %s %d %016x\n", kind, format, xxh3.Hash(body)), body...), nil
}

// Open reverses Seal for the object of the given name. Damage gives XX001. Another
// version gives 0A000, and so does an unknown field: ignoring one could bring deleted rows back.
func Open[T any](kind Kind, name string, sealed []byte) (*T, error) {
	line, body, _ := bytes.Cut(sealed, []byte{'\n'})
	words := strings.SplitN(string(line[:min(len(line), 80)]), " ", 4)
	if len(words) < 4 || words[0] != "shoal" || words[1] != string(kind) {
		return nil, Damaged(name, "It does not start as a %s object does.", kind)
	}
	version, err := strconv.Atoi(words[2])
	switch {
	case err != nil || version < 0:
		return nil, Damaged(name, "Its format version is unreadable.")
	case version < OldestFormat:
		return nil, unreadable(name, "an older", version).WithHint("Dump the data with that version, and load it into a new store.")
	case version > NewestFormat:
		return nil, unreadable(name, "a newer", version).WithHint("Upgrade this server.")
	}
	if sum, err := strconv.ParseUint(words[3], 16, 64); err != nil || sum != xxh3.Hash(body) {
		return nil, Damaged(name, "Its checksum does not match.")
	}
	content, decoder := new(T), json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(content); err != nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "file %q in the store is in a form that this version of Shoal does not know", name).
			WithDetail("%s", err).WithHint("Open the store with the version that wrote it, or a later release.")
	}
	return content, nil
}

func unreadable(name, age string, version int) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "file %q in the store was written by %s version of Shoal", name, age).
		WithDetail("It has format version %d, and this server reads %d to %d.", version, OldestFormat, NewestFormat)
}

// Damaged returns the error for an object that is not what was written.
func Damaged(name, detail string, args ...any) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %q in the store is damaged", name).WithDetail(detail, args...)
}

// Missing returns the error for an object that should exist.
func Missing(name string) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %q is missing from the store", name)
}
