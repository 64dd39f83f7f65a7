package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// progress draws how much of some files has been read, if it has a terminal to draw on.
type progress struct {
	terminal io.Writer
	total    int64 // 0 if unknown

	mu    sync.Mutex
	done  int64
	drawn time.Time
}

func newProgress(out io.Writer, paths []string) *progress {
	p := &progress{}
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			p.terminal = out
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			p.total += info.Size()
		}
	}
	return p
}

func (p *progress) add(n int, err error) (int, error) {
	const width, interval, megabyte = 40, 100 * time.Millisecond, 1e6
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += int64(n)
	if p.terminal == nil || time.Since(p.drawn) < interval {
		return n, err
	}
	p.drawn = time.Now()
	line := fmt.Sprintf("%.1f MB", float64(p.done)/megabyte)
	if p.total > 0 {
		filled := int(width * min(p.done, p.total) / p.total)
		line = fmt.Sprintf("[%-*s] %s of %.1f MB", width, strings.Repeat("#", filled), line, float64(p.total)/megabyte)
	}
	fmt.Fprint(p.terminal, "\r"+line)
	return n, err
}

// finish rubs the bar out.
func (p *progress) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal != nil && !p.drawn.IsZero() {
		fmt.Fprint(p.terminal, "\r\x1b[K")
	}
	p.terminal = nil
}

type (
	readerFunc   func([]byte) (int, error)
	readerAtFunc func([]byte, int64) (int, error)
)

func (f readerFunc) Read(dst []byte) (int, error)               { return f(dst) }
func (f readerAtFunc) ReadAt(dst []byte, at int64) (int, error) { return f(dst, at) }

func (p *progress) reader(r io.Reader) io.Reader {
	return readerFunc(func(dst []byte) (int, error) { return p.add(r.Read(dst)) })
}

func (p *progress) readerAt(r io.ReaderAt) io.ReaderAt {
	return readerAtFunc(func(dst []byte, at int64) (int, error) { return p.add(r.ReadAt(dst, at)) })
}
