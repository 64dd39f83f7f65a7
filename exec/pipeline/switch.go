package pipeline

import "github.com/shoaldb/shoal/sql/value/vector"

// Switch returns a local sink that pushes to first until choose, which sees each batch before it does, returns another.
func Switch(first LocalSink, choose func(*vector.Batch) (LocalSink, error)) LocalSink {
	return &switching{first, choose}
}

type switching struct {
	next   LocalSink
	choose func(*vector.Batch) (LocalSink, error)
}

func (s *switching) Push(b *vector.Batch) error {
	if s.choose == nil {
		return s.next.Push(b)
	}
	other, err := s.choose(b)
	if err == nil && other != nil {
		err = s.next.Close()
		s.next, s.choose = other, nil
	}
	if err != nil {
		return err
	}
	return s.next.Push(b)
}

func (s *switching) Close() error { return s.next.Close() }
