package server

import (
	"path/filepath"
	"testing"

	"github.com/shoaldb/shoal/storage/volume"
)

func TestSpillFilesDoNotGoToMemoryByDefault(t *testing.T) {
	const memory = "/dev/shm"
	if !volume.Of(memory).InMemory {
		t.Skip("there is no tmpfs at " + memory)
	}
	if got := firstOnDisk([]string{memory, "/dev/null/closed"}); got != "" {
		t.Errorf("chose %s", got)
	}
	disk := filepath.Join(t.TempDir(), "new")
	if got := firstOnDisk([]string{memory, disk}); got != disk && !volume.Of(disk).InMemory {
		t.Errorf("chose %q", got)
	}
}
