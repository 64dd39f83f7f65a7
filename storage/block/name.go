package block

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
)

// The folders of the files of tables, of temporary ones, of those that say where compaction has moved rows, and of delete files.
const (
	DataFolder    = "data/"
	TempFolder    = "temp/"
	MovesFolder   = "moves/"
	DeletesFolder = "deletes/"
)

func newName(folder string, table catalog.ID, generation uint64, extension string) string {
	return fmt.Sprintf("%s%d/%d-%s.%s", folder, table, generation, strings.ToLower(rand.Text()), extension)
}

var nameForm = regexp.MustCompile(`^[a-z]+/\d+/(\d+)-[a-z2-7]{26}\.(?:parquet|segment)$`)

// GenerationOf returns the generation of the snapshot whose statement wrote an object. That tells
// clean-up, without any clock, whether the object may still be committed. ours is false if no Writer made the name.
func GenerationOf(name string) (generation uint64, ours bool) {
	parts := nameForm.FindStringSubmatch(name)
	if parts == nil {
		return 0, false
	}
	generation, err := strconv.ParseUint(parts[1], 10, 64)
	return generation, err == nil
}
