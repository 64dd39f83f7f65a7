package datafile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
)

// Input is an open file. Its reads give the bytes of one version of it, or fail with 55000.
type Input interface {
	io.ReaderAt
	io.Closer
}

func errChanged(name string) error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `file "%s" changed while it was being read`, name).
		WithHint("Try again once it has been written.")
}

// open opens one of Glob's files, in the version that Glob found. Of one on S3 it fetches the last bytes at once.
func (a Access) open(ctx context.Context, file plan.File, preload int64) (Input, error) {
	if IsShared(file.Path) {
		bucket, key, err := a.bucketOf(ctx, file.Path)
		if err != nil {
			return nil, err
		}
		r, tail := &remote{ctx: ctx, bucket: bucket, key: key, file: file}, make([]byte, preload)
		_, err = r.ReadAt(tail, file.Size-preload)
		r.tail = tail
		return r, err
	}
	root, name, err := a.rootOf(file.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	opened, err := root.Open(name)
	if err != nil {
		return nil, fileError(name, err)
	}
	return local{opened, file}, nil
}

type remote struct {
	ctx    context.Context
	bucket *object.Bucket
	key    string
	file   plan.File
	tail   []byte
}

func (r *remote) ReadAt(dst []byte, offset int64) (int, error) {
	n := int(max(0, min(int64(len(dst)), r.file.Size-offset)))
	if start := r.file.Size - int64(len(r.tail)); offset >= start && len(dst) > 0 {
		return bytes.NewReader(r.tail).ReadAt(dst, offset-start)
	}
	switch err := r.bucket.ReadVersion(r.ctx, r.key, r.file.Version, dst[:n], offset); {
	case errors.Is(err, object.ErrReplaced), errors.Is(err, object.ErrNotFound), errors.Is(err, io.ErrUnexpectedEOF):
		return 0, errChanged(r.file.Path)
	case err != nil:
		return 0, err
	case n < len(dst):
		return n, io.EOF
	}
	return n, nil
}

func (r *remote) Close() error { return nil }

// localFile describes a regular file. Renaming another over it, or deleting it, does not change the version of one that is open.
func localFile(name string, info fs.FileInfo) plan.File {
	return plan.File{Path: name, Size: info.Size(), Version: fmt.Sprint(inodeOf(info), info.Size(), info.ModTime().UnixNano())}
}

// Pin makes an Input of an open regular file, in the version that info describes.
func Pin(opened *os.File, info fs.FileInfo) Input {
	return local{opened, localFile(opened.Name(), info)}
}

type local struct {
	opened *os.File
	file   plan.File
}

// ReadAt looks at the version after reading, because a write sets the time before it changes any byte.
func (l local) ReadAt(dst []byte, offset int64) (int, error) {
	n, readErr := l.opened.ReadAt(dst, offset)
	switch info, err := l.opened.Stat(); {
	case err != nil:
		return 0, fileError(l.file.Path, err)
	case localFile(l.file.Path, info) != l.file:
		return 0, errChanged(l.file.Path)
	case readErr != nil && !errors.Is(readErr, io.EOF):
		return n, fileError(l.file.Path, readErr)
	}
	return n, readErr
}

func (l local) Close() error { return l.opened.Close() }
