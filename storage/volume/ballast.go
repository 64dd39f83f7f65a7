package volume

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
)

const (
	ballastFiles = 16
	ballastFile  = 512 << 10
)

// Ballast is a folder of useless files that hold disk space in reserve. When the disk is full, deleting one makes
// room for the small writes that are needed to free more. Several processes may share it. It ignores its own failures.
type Ballast struct{ Dir string }

func (b Ballast) path(file int) string { return filepath.Join(b.Dir, strconv.Itoa(file)) }

// Fill writes the files that are missing, if the disk has plenty of room.
func (b Ballast) Fill() {
	var noise []byte // zeros would take no space on a file system that compresses
	for file := range ballastFiles {
		info, err := os.Stat(b.path(file))
		if err == nil && info.Size() == ballastFile {
			continue
		}
		if os.MkdirAll(b.Dir, 0o700) != nil || Of(b.Dir).Free < 2*ballastFiles*ballastFile {
			return
		}
		if noise == nil {
			noise = make([]byte, ballastFile)
			_, _ = rand.Read(noise) // never fails
		}
		_ = os.WriteFile(b.path(file), noise, 0o600)
	}
}

// MakeRoom deletes one file, if the disk is full or very nearly.
func (b Ballast) MakeRoom() {
	if disk := Of(b.Dir); disk.Size == 0 || disk.Free >= ballastFile/2 {
		return
	}
	for file := range ballastFiles {
		err := os.Remove(b.path(file))
		if err == nil {
			return
		}
	}
}
