// Package object is the store that a cluster shares: named, immutable objects in
// a directory or a bucket.
//
// A name is a path with "/" between its parts. An object appears whole or not at
// all, and is durable by the time that its write returns. A write that returns an
// error may still have happened, or happen later, unless the error is
// ErrNotWritten. Stores are safe for concurrent use, by any number of processes.
//
// In a bucket, a request times out when it makes no progress, is retried by exponential backoff
// with jitter and, if it is a slow read, is hedged. In a directory, a write is a link or a rename of a synced file.
package object

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// The errors that callers tell apart, with errors.Is.
var (
	ErrNotFound   = errors.New("no such object")
	ErrExists     = errors.New("the object exists")
	ErrReplaced   = errors.New("the object has been replaced")
	ErrNotWritten = errors.New("nothing was written")
)

// Store holds objects.
type Store interface {
	// Get returns a whole object.
	Get(ctx context.Context, name string) ([]byte, error)
	// ReadAt fills dst from an offset. An object that ends too soon gives io.ErrUnexpectedEOF.
	ReadAt(ctx context.Context, name string, dst []byte, offset int64) error
	// Create starts an object whose name nobody else will use. In a bucket, it replaces any of that name.
	Create(ctx context.Context, name string) (Writer, error)
	// Put writes an object, replacing any of that name.
	Put(ctx context.Context, name string, data []byte) error
	// PutIfAbsent writes an object unless there is one. Of several callers, exactly one does.
	// That one too may get ErrExists, from a retry; to be sure who won, read the object.
	PutIfAbsent(ctx context.Context, name string, data []byte) error
	// List returns, in order, the objects beneath a folder (a prefix that ends in "/",
	// or is empty) whose names sort after the given one.
	List(ctx context.Context, folder, after string) ([]Info, error)
	// Changed returns when an object got its name, or when a folder last gained, lost or replaced one.
	// It makes no request. Only a directory knows, and only of what exists.
	Changed(name string) (_ time.Time, known bool)
	// Delete removes an object, if there is one. A power cut may bring it back.
	Delete(ctx context.Context, name string) error
}

// Writer streams one object. It is not safe for concurrent use.
type Writer interface {
	io.Writer
	// Commit makes the object appear.
	Commit() error
	// Abort drops what was written. After Commit it does nothing.
	Abort()
}

// Info describes an object.
type Info struct {
	Name     string
	Size     int64
	Modified time.Time
	// ETag tells the versions of an object in a bucket apart. In a directory it is empty.
	ETag string
}

func sortByName(objects []Info) []Info {
	slices.SortFunc(objects, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return objects
}

// Options is what some kinds of store need beside their location.
type Options struct {
	// S3Endpoint is the URL of a store that is compatible with S3.
	S3Endpoint string
	// S3PathStyle puts a bucket's name in the URL's path, and not in its host. If nil, it is on with S3Endpoint.
	S3PathStyle *bool
	// Sync, unless nil, stands in for fsync on a directory's files and folders. Tests simulate power cuts with it.
	Sync func(*os.File) error
}

// Open is Client.Open, with a client of its own.
func Open(ctx context.Context, location string, options Options) (Store, error) {
	return NewClient(options).Open(ctx, location)
}

// failure is an operation that a store could not do.
type failure struct {
	verb, name string
	cause      error
}

// fail describes cause, unless it is nil.
func fail(verb, name string, cause error) error {
	if cause == nil {
		return nil
	}
	return &failure{verb, name, cause}
}

func (f *failure) Error() string {
	return "could not " + f.verb + ` "` + f.name + `" in the store: ` + f.cause.Error()
}

func (f *failure) Unwrap() error { return f.cause }

// SQLState lets sqlerr.From tell a client what kind of failure this is.
func (f *failure) SQLState() string {
	switch {
	case errors.Is(f.cause, syscall.ENOSPC), errors.Is(f.cause, syscall.EDQUOT):
		return string(sqlerr.DiskFull)
	case errors.Is(f.cause, context.Canceled):
		return string(sqlerr.QueryCanceled)
	default:
		return string(sqlerr.IOError)
	}
}
