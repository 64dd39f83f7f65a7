package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/shoaldb/shoal/storage/object"
)

// Meter returns the store with its requests counted.
func (r *Registry) Meter(store object.Store) object.Store {
	byOperation := func(name, help string) *prometheus.CounterVec {
		return r.factory.NewCounterVec(counter(name, help), []string{"operation"})
	}
	requests := byOperation("store_requests_total", "Requests to the store.")
	failures := byOperation("store_failures_total", "Requests to the store that failed.")
	seconds := byOperation("store_request_seconds_total", "Time spent in requests to the store.")
	meter := func(name string) operation {
		return operation{requests.WithLabelValues(name), failures.WithLabelValues(name), seconds.WithLabelValues(name)}
	}
	return &meteredStore{
		store: store, reads: meter("read"), writes: meter("write"), lists: meter("list"), deletes: meter("delete"),
		bytesRead:    r.factory.NewCounter(counter("store_read_bytes_total", "Bytes read from the store.")),
		bytesWritten: r.factory.NewCounter(counter("store_written_bytes_total", "Bytes written to the store.")),
	}
}

type operation struct{ requests, failures, seconds prometheus.Counter }

// observe counts a request. That an object does or does not exist is an answer, not a failure.
func (o operation) observe(start time.Time, err *error) {
	o.requests.Inc()
	o.seconds.Add(time.Since(start).Seconds())
	if *err != nil && !errors.Is(*err, object.ErrNotFound) && !errors.Is(*err, object.ErrExists) && !errors.Is(*err, context.Canceled) {
		o.failures.Inc()
	}
}

type meteredStore struct {
	store                         object.Store
	reads, writes, lists, deletes operation
	bytesRead, bytesWritten       prometheus.Counter
}

func (s *meteredStore) Get(ctx context.Context, name string) (data []byte, err error) {
	defer s.reads.observe(time.Now(), &err)
	data, err = s.store.Get(ctx, name)
	s.bytesRead.Add(float64(len(data)))
	return data, err
}

func (s *meteredStore) ReadAt(ctx context.Context, name string, dst []byte, offset int64) (err error) {
	defer s.reads.observe(time.Now(), &err)
	s.bytesRead.Add(float64(len(dst)))
	return s.store.ReadAt(ctx, name, dst, offset)
}

func (s *meteredStore) Put(ctx context.Context, name string, data []byte) (err error) {
	defer s.writes.observe(time.Now(), &err)
	s.bytesWritten.Add(float64(len(data)))
	return s.store.Put(ctx, name, data)
}

func (s *meteredStore) PutIfAbsent(ctx context.Context, name string, data []byte) (err error) {
	defer s.writes.observe(time.Now(), &err)
	s.bytesWritten.Add(float64(len(data)))
	return s.store.PutIfAbsent(ctx, name, data)
}

func (s *meteredStore) List(ctx context.Context, folder, after string) (_ []object.Info, err error) {
	defer s.lists.observe(time.Now(), &err)
	return s.store.List(ctx, folder, after)
}

func (s *meteredStore) Changed(name string) (time.Time, bool) { return s.store.Changed(name) }

func (s *meteredStore) Delete(ctx context.Context, name string) (err error) {
	defer s.deletes.observe(time.Now(), &err)
	return s.store.Delete(ctx, name)
}

func (s *meteredStore) Create(ctx context.Context, name string) (object.Writer, error) {
	start := time.Now()
	writer, err := s.store.Create(ctx, name)
	if err != nil {
		s.writes.observe(start, &err)
		return nil, err
	}
	return meteredWriter{writer, s}, nil
}

type meteredWriter struct {
	object.Writer
	meters *meteredStore
}

func (w meteredWriter) Write(p []byte) (int, error) {
	w.meters.bytesWritten.Add(float64(len(p)))
	return w.Writer.Write(p)
}

func (w meteredWriter) Commit() (err error) {
	defer w.meters.writes.observe(time.Now(), &err)
	return w.Writer.Commit()
}
