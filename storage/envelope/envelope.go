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

// Version is the newest format that this program reads, and the only one so far.
const Version = 1

// Kind says what an envelope holds.
type Kind string

// The kinds.
const (
	Store      Kind = "store"
	Commit     Kind = "commit"
	Checkpoint Kind = "checkpoint"
	Segment    Kind = "segment"
)

// Seal returns the stored form of content.
func Seal[T any](kind Kind, content *T) ([]byte, error) {
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	body = append(body, '\n')
	return append(fmt.Appendf(nil, "shoal %s %d %016x\n", kind, Version, xxh3.Hash(body)), body...), nil
}

// Open reverses Seal for the object of the given name. Damage gives XX001. A newer
// version gives 0A000, and so does an unknown field: ignoring one could bring deleted rows back.
func Open[T any](kind Kind, name string, sealed []byte) (*T, error) {
	line, body, _ := bytes.Cut(sealed, []byte{'\n'})
	words := strings.SplitN(string(line[:min(len(line), 80)]), " ", 4)
	if len(words) < 4 || words[0] != "shoal" || words[1] != string(kind) {
		return nil, Damaged(name, "It does not start as a %s object does.", kind)
	}
	version, err := strconv.Atoi(words[2])
	if err != nil || version < 1 {
		return nil, Damaged(name, "Its format version is unreadable.")
	}
	if version > Version {
		return nil, tooNew(name).WithDetail("It has format version %d, and this server reads up to %d.", version, Version)
	}
	if sum, err := strconv.ParseUint(words[3], 16, 64); err != nil || sum != xxh3.Hash(body) {
		return nil, Damaged(name, "Its checksum does not match.")
	}
	content, decoder := new(T), json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(content); err != nil {
		return nil, tooNew(name).WithDetail("%s", err)
	}
	return content, nil
}

func tooNew(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "file %q in the store was written by a newer version of Shoal", name).
		WithHint("Upgrade this server.")
}

// Damaged returns the error for an object that is not what was written.
func Damaged(name, detail string, args ...any) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %q in the store is damaged", name).WithDetail(detail, args...)
}

// Missing returns the error for an object that should exist.
func Missing(name string) error {
	return sqlerr.New(sqlerr.DataCorrupted, "file %q is missing from the store", name)
}
