package objecttest

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shoaldb/shoal/storage/object"
)

// Memory is a store in memory that behaves as a bucket does. It never blocks, so it suits testing/synctest. The zero value is empty.
type Memory struct {
	mu      sync.Mutex
	objects map[string]memoryObject
	// names is in order.
	names []string
}

type memoryObject struct {
	data     []byte
	modified time.Time
}

// Get is object.Store's.
func (m *Memory) Get(_ context.Context, name string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	o, found := m.objects[name]
	if !found {
		return nil, object.ErrNotFound
	}
	return slices.Clone(o.data), nil
}

// ReadAt is object.Store's.
func (m *Memory) ReadAt(ctx context.Context, name string, dst []byte, offset int64) error {
	data, err := m.Get(ctx, name)
	if err != nil {
		return err
	} else if offset+int64(len(dst)) > int64(len(data)) {
		return io.ErrUnexpectedEOF
	}
	copy(dst, data[offset:])
	return nil
}

// Create is object.Store's.
func (m *Memory) Create(_ context.Context, name string) (object.Writer, error) {
	return &memoryWriter{store: m, name: name}, nil
}

// Put is object.Store's.
func (m *Memory) Put(_ context.Context, name string, data []byte) error {
	return m.put(name, data, true)
}

// PutIfAbsent is object.Store's.
func (m *Memory) PutIfAbsent(_ context.Context, name string, data []byte) error {
	return m.put(name, data, false)
}

func (m *Memory) put(name string, data []byte, replace bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, exists := slices.BinarySearch(m.names, name)
	if exists && !replace {
		return object.ErrExists
	} else if !exists {
		m.names = slices.Insert(m.names, at, name)
	}
	if m.objects == nil {
		m.objects = map[string]memoryObject{}
	}
	m.objects[name] = memoryObject{slices.Clone(data), time.Now()}
	return nil
}

// List is object.Store's.
func (m *Memory) List(_ context.Context, folder, after string) (found []object.Info, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, _ := slices.BinarySearch(m.names, max(folder, after+"\x00"))
	for ; at < len(m.names) && strings.HasPrefix(m.names[at], folder); at++ {
		o := m.objects[m.names[at]]
		found = append(found, object.Info{Name: m.names[at], Size: int64(len(o.data)), Modified: o.modified})
	}
	return found, nil
}

// Changed is object.Store's.
func (*Memory) Changed(string) (time.Time, bool) { return time.Time{}, false }

// Delete is object.Store's.
func (m *Memory) Delete(_ context.Context, name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if at, exists := slices.BinarySearch(m.names, name); exists {
		m.names = slices.Delete(m.names, at, at+1)
		delete(m.objects, name)
	}
	return nil
}

type memoryWriter struct {
	bytes.Buffer
	store *Memory
	name  string
}

func (w *memoryWriter) Commit() error { return w.store.put(w.name, w.Bytes(), true) }
func (*memoryWriter) Abort()          {}
