// Package datafile finds, opens and creates the files that SQL names, and reads them as tables.
//
// A path is s3://bucket/key, or lies under the node's one directory for such files,
// which neither .. nor a link can lead out of. A path that is read may be a glob or a folder.
// The columns of many files are matched by name and widened, and folders named key=value add more.
package datafile

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/object"
)

const s3Scheme = "s3://"

// Access is what a node may reach.
type Access struct {
	// dir is empty if SQL may name no local file.
	dir      string
	s3       *object.Client
	outlines *lru.Cache[outlineKey, Outline]
}

// Glob returns the files that match a pattern, in order. It fails if there are none.
func (a Access) Glob(ctx context.Context, pattern string) (files []plan.File, err error) {
	if strings.HasPrefix(pattern, s3Scheme) {
		files, err = a.globBucket(ctx, pattern)
	} else {
		files, err = a.globDir(pattern)
	}
	if err == nil && len(files) == 0 {
		err = errNoMatch(pattern)
	}
	return files, err
}

func (a Access) globBucket(ctx context.Context, pattern string) (files []plan.File, _ error) {
	bucket, key, err := a.bucketOf(ctx, pattern)
	if err != nil {
		return nil, err
	}
	wildcard := strings.IndexAny(key, wildcards)
	if wildcard < 0 && !strings.HasSuffix(key, "/") {
		o, err := bucket.Stat(ctx, key)
		if errors.Is(err, object.ErrNotFound) {
			return nil, nil
		}
		return []plan.File{{Path: pattern, Size: o.Size, Version: o.ETag}}, err
	}
	g, err := parseGlob(key)
	if err != nil {
		return nil, err
	}
	prefix := key
	if wildcard >= 0 {
		prefix = key[:wildcard]
	}
	objects, err := bucket.List(ctx, prefix, "")
	for _, o := range objects {
		if g.matches(strings.TrimPrefix(o.Name, g.folder)) {
			files = append(files, plan.File{Path: strings.TrimSuffix(pattern, key) + o.Name, Size: o.Size, Version: o.ETag})
		}
	}
	return files, err
}

func (a Access) bucketOf(ctx context.Context, location string) (bucket *object.Bucket, key string, err error) {
	name, key, _ := strings.Cut(strings.TrimPrefix(location, s3Scheme), "/")
	if name == "" || key == "" {
		return nil, "", sqlerr.New(sqlerr.InvalidParameterValue, `"%s" is not of the form s3://bucket/key`, location)
	}
	bucket, err = a.s3.Bucket(ctx, name)
	return bucket, key, err
}

func (a Access) globDir(pattern string) (files []plan.File, _ error) {
	root, name, err := a.rootOf(pattern)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	names, err := expand(filepath.ToSlash(name), root.Stat, func(folder string) (fs.FS, error) { return fs.Sub(root.FS(), folder) })
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		info, err := root.Stat(name)
		if err != nil {
			return nil, fileError(name, err)
		} else if info.Mode().IsRegular() {
			files = append(files, localFile(path.Clean(name), info))
		}
	}
	return files, nil
}

// rootOf returns the directory, which the caller must close, and a path's name within it.
func (a Access) rootOf(location string) (root *os.Root, name string, err error) {
	if a.dir == "" {
		return nil, "", sqlerr.New(sqlerr.InsufficientPrivilege, "this node lets SQL name no files of its own").
			WithHint(`Start it with --files-dir, or send the file with shoal load or psql's \copy.`)
	}
	dir, err := filepath.Abs(a.dir)
	name = filepath.Clean(location)
	if err == nil && filepath.IsAbs(name) {
		name, err = filepath.Rel(dir, name)
	}
	if err != nil || !filepath.IsLocal(name) {
		return nil, "", sqlerr.New(sqlerr.InsufficientPrivilege, `"%s" is outside --files-dir`, location)
	}
	if root, err = os.OpenRoot(dir); err != nil {
		return nil, "", fileError(location, err)
	}
	return root, name, nil
}

func fileError(name string, err error) error {
	code := sqlerr.IOError
	if errors.Is(err, fs.ErrNotExist) {
		code = sqlerr.UndefinedFile
	}
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	return sqlerr.New(code, `could not use file "%s": %v`, name, err)
}

// Create starts a file, which replaces any of its name when it is committed.
func (a Access) Create(ctx context.Context, location string) (object.Writer, error) {
	if strings.HasPrefix(location, s3Scheme) {
		bucket, key, err := a.bucketOf(ctx, location)
		if err != nil {
			return nil, err
		}
		return bucket.Create(ctx, key)
	}
	root, name, err := a.rootOf(location)
	if err != nil {
		return nil, err
	}
	d := &draft{root: root, name: name, temporary: filepath.Join(filepath.Dir(name), ".shoal-"+rand.Text())}
	if d.File, err = root.OpenFile(d.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err != nil {
		return nil, fileError(location, errors.Join(err, root.Close()))
	}
	return d, nil
}

// draft is a local file that has not been given its name yet.
type draft struct {
	*os.File
	root            *os.Root
	name, temporary string
}

func (d *draft) Commit() error {
	defer d.Abort()
	err := d.Sync()
	if err == nil {
		err = d.root.Rename(d.temporary, d.name)
	}
	if err != nil {
		return fileError(d.name, err)
	}
	return nil
}

// Abort has nothing to tell of a file that is not wanted, or has been renamed.
func (d *draft) Abort() { _, _, _ = d.Close(), d.root.Remove(d.temporary), d.root.Close() }

// IsShared reports whether every node reaches the same file by a path.
func IsShared(location string) bool { return strings.HasPrefix(location, s3Scheme) }
