// Package layout_test holds the sources to their rules: the order of the top-level folders, and no effect in a header.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/shoaldb/shoal/"

// A folder may import only itself and those before it.
var folders = []string{"settings", "sql", "storage", "exec", "cluster", "server", "cmd", "tests"}

func rank(file string) int {
	folder, _, _ := strings.Cut(file, "/")
	return slices.Index(folders, folder)
}

// It reads the sources, so that tests and files for other platforms are held too.
func TestFoldersImportOnlyEarlierOnes(t *testing.T) {
	root, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(root, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" || strings.HasPrefix(file, ".") {
			return err
		}
		if rank(file) < 0 {
			t.Errorf("%s is outside %v", file, folders)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../../"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			if target, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				checked++
				if rank(target) > rank(file) {
					t.Errorf("%s imports %s", file, target)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
