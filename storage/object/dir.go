package object

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// stagingFolder holds files until they are complete. It is not listed.
	stagingFolder = ".staging"
	// A staged file that has gone unwritten so long, and is not locked, is a dead process's. They are looked for as often.
	abandonedAfter = time.Minute
	// writebackBytes is how much a file gathers before the disk is set to work on it.
	writebackBytes = 8 << 20
	// secretsFolder is kept from other users of the machine, whatever the umask.
	secretsFolder = "secrets"
	// logFolder is synced before an object appears in any other. A record can be read before its writer has
	// synced it, and what is written from it must not outlast it in a power cut, or it would seem to have been deleted.
	logFolder = "log"
)

// dir is a store in a directory. A file is written under a temporary name, synced,
// and linked to its real one, and then its folder is synced.
type dir struct {
	root string
	sync func(*os.File) error
	// durable holds the folders whose own entries this process has synced.
	durable sync.Map
	// swept is when abandoned files were last looked for, in Unix seconds.
	swept atomic.Int64
}

// OpenDir returns the store in a directory, which it creates if need be.
func OpenDir(root string) (Store, error) { return openDir(root, nil) }

// BallastDir returns a folder in a directory's store that is never listed or swept, by any version.
func BallastDir(root string) string { return filepath.Join(root, stagingFolder, "ballast") }

func openDir(root string, sync func(*os.File) error) (Store, error) {
	if sync == nil {
		sync = (*os.File).Sync
	}
	root, err := filepath.Abs(root)
	d := &dir{root: root, sync: sync}
	if err == nil {
		err = d.makeRoot(root)
	}
	if err != nil {
		return nil, fmt.Errorf("could not open the store: %w", err)
	}
	return d, nil
}

func (d *dir) makeRoot(root string) error {
	info, err := os.Stat(root)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a directory", root)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.makeRoot(filepath.Dir(root)); err != nil {
		return err
	}
	return d.makeFolder(root, 0o777)
}

func (d *dir) makeFolder(folder string, mode fs.FileMode) error {
	if err := os.Mkdir(folder, mode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return d.syncFolder(filepath.Dir(folder))
}

func (d *dir) syncFolder(folder string) error {
	f, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer f.Close()
	return d.sync(f)
}

// locate refuses a name that would leave the store.
func (d *dir) locate(name string) (string, error) {
	local, err := filepath.Localize(name)
	return d.root + string(filepath.Separator) + local, err
}

// ensureFolder syncs even a folder that exists, since whoever made it may not have yet.
func (d *dir) ensureFolder(folder string) error {
	if _, done := d.durable.Load(folder); done || folder == "." {
		return nil
	}
	if err := d.ensureFolder(path.Dir(folder)); err != nil {
		return err
	}
	mode := fs.FileMode(0o777)
	if folder == secretsFolder || folder == stagingFolder {
		mode = 0o700
	}
	if err := d.makeFolder(filepath.Join(d.root, folder), mode); err != nil {
		return err
	}
	d.durable.Store(folder, struct{}{})
	return nil
}

func (d *dir) Get(_ context.Context, name string) ([]byte, error) {
	location, err := d.locate(name)
	if err != nil {
		return nil, fail("read", name, err)
	}
	// Every statement asks for a commit that is not there yet.
	if isSurelyAbsent(location) {
		return nil, fail("read", name, ErrNotFound)
	}
	data, err := os.ReadFile(location)
	return data, readFailure(name, err)
}

func (d *dir) ReadAt(_ context.Context, name string, dst []byte, offset int64) error {
	location, err := d.locate(name)
	if err != nil {
		return fail("read", name, err)
	}
	f, err := os.Open(location)
	if err != nil {
		return readFailure(name, err)
	}
	defer f.Close()
	_, err = f.ReadAt(dst, offset)
	return readFailure(name, err)
}

func readFailure(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = ErrNotFound
	case errors.Is(err, io.EOF):
		err = io.ErrUnexpectedEOF
	}
	return fail("read", name, err)
}

func (d *dir) Create(_ context.Context, name string) (Writer, error) {
	staged, err := d.stage(name, os.Link)
	if err != nil {
		return nil, err
	}
	// A load may pause for hours.
	tryLock(staged.file)
	return staged, nil
}

func (d *dir) Put(_ context.Context, name string, data []byte) error {
	return d.put(name, data, os.Rename)
}

func (d *dir) PutIfAbsent(_ context.Context, name string, data []byte) error {
	return d.put(name, data, os.Link)
}

func (d *dir) put(name string, data []byte, publish func(from, to string) error) error {
	staged, err := d.stage(name, publish)
	if err != nil {
		return err
	}
	defer staged.Abort()
	if _, err := staged.Write(data); err != nil {
		return err
	}
	return staged.Commit()
}

func (d *dir) stage(name string, publish func(from, to string) error) (*stagedFile, error) {
	target, err := d.locate(name)
	if err == nil {
		err = errors.Join(d.ensureFolder(stagingFolder), d.ensureFolder(path.Dir(name)))
	}
	if err != nil {
		return nil, notWritten(name, err)
	}
	if last, now := d.swept.Load(), time.Now().Unix(); now-last >= int64(abandonedAfter.Seconds()) && d.swept.CompareAndSwap(last, now) {
		d.removeAbandoned()
	}
	mode := fs.FileMode(0o666)
	if strings.HasPrefix(name, secretsFolder+"/") {
		mode = 0o600
	}
	f, err := os.OpenFile(filepath.Join(d.root, stagingFolder, rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, notWritten(name, err)
	}
	return &stagedFile{dir: d, name: name, target: target, file: f, publish: publish}, nil
}

// removeAbandoned only saves space, so it ignores its failures. Were it to take a file that is in use, that write would fail.
func (d *dir) removeAbandoned() {
	staging := filepath.Join(d.root, stagingFolder)
	entries, _ := os.ReadDir(staging)
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) <= abandonedAfter {
			continue
		}
		if f, err := os.OpenFile(filepath.Join(staging, entry.Name()), os.O_WRONLY, 0); err == nil {
			if tryLock(f) {
				_ = os.Remove(f.Name())
			}
			_ = f.Close()
		}
	}
}

func notWritten(name string, cause error) error {
	return fail("write", name, fmt.Errorf("%w (%w)", cause, ErrNotWritten))
}

type stagedFile struct {
	dir           *dir
	name, target  string
	file          *os.File // nil once committed or aborted
	publish       func(from, to string) error
	size, flushed int64
}

func (s *stagedFile) Write(data []byte) (int, error) {
	n, err := s.file.Write(data)
	if err != nil {
		return n, notWritten(s.name, err)
	}
	s.size += int64(n)
	if s.size-s.flushed >= writebackBytes {
		startWriteback(s.file, s.flushed, s.size-s.flushed)
		s.flushed = s.size
	}
	return n, nil
}

func (s *stagedFile) Commit() error {
	err := s.dir.sync(s.file)
	if err == nil && path.Dir(s.name) != logFolder {
		err = ignoreAbsence(s.dir.syncFolder(filepath.Join(s.dir.root, logFolder)))
	}
	if err != nil {
		s.Abort()
		return notWritten(s.name, err)
	}
	err = s.publish(s.file.Name(), s.target)
	s.Abort()
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return fail("write", s.name, err)
	}
	// The loser syncs too: the winner may be its own earlier attempt, whose sync failed.
	if err := s.dir.syncFolder(filepath.Dir(s.target)); err != nil {
		return fail("write", s.name, err)
	}
	if err != nil {
		return fail("write", s.name, ErrExists)
	}
	return nil
}

func (s *stagedFile) Abort() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
		s.file = nil
	}
}

func (d *dir) List(_ context.Context, folder, after string) ([]Info, error) {
	found, err := d.appendFolder(nil, folder, after)
	return sortByName(found), fail("list", folder, err)
}

func (d *dir) appendFolder(found []Info, folder, after string) ([]Info, error) {
	location, err := d.locate(path.Clean(folder))
	if err != nil {
		return nil, err
	}
	f, err := os.Open(location)
	if err != nil {
		return found, ignoreAbsence(err)
	}
	defer f.Close()
	entries, err := f.ReadDir(-1)
	for i := 0; i < len(entries) && err == nil; i++ {
		switch name := folder + entries[i].Name(); {
		case name == stagingFolder:
		case entries[i].IsDir():
			found, err = d.appendFolder(found, name+"/", after)
		case name > after:
			var info fs.FileInfo
			info, err = entries[i].Info()
			if err == nil {
				found = append(found, Info{Name: name, Size: info.Size(), Modified: info.ModTime()})
			}
			err = ignoreAbsence(err)
		}
	}
	return found, err
}

func (d *dir) Changed(name string) (time.Time, bool) {
	location, err := d.locate(strings.TrimSuffix(name, "/"))
	if err != nil {
		return time.Time{}, false
	}
	return changeTime(location)
}

func (d *dir) Delete(_ context.Context, name string) error {
	location, err := d.locate(name)
	if err == nil {
		err = ignoreAbsence(os.Remove(location))
	}
	return fail("delete", name, err)
}

func ignoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
