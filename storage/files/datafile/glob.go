package datafile

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

const wildcards = `*?[\`

// glob is a pattern for paths, split at its first name with a wildcard. In the rest, ** stands for any number of folders.
type glob struct {
	// folder is empty or ends with a slash.
	folder string
	names  []string
}

// parseGlob takes a pattern that ends with a slash for all the files under that folder.
func parseGlob(pattern string) (glob, error) {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	literal := pattern
	if at := strings.IndexAny(pattern, wildcards); at >= 0 {
		literal = pattern[:at]
	}
	folder, _ := path.Split(literal)
	g := glob{folder, strings.Split(pattern[len(folder):], "/")}
	for _, name := range g.names {
		if _, err := path.Match(name, ""); err != nil {
			return g, fileError(pattern, err)
		}
	}
	if g.names[len(g.names)-1] == "**" {
		g.names = append(g.names, "*")
	}
	return g, nil
}

// matches takes a path within the folder.
func (g glob) matches(file string) bool {
	// reached marks how many of the pattern's names the path's so far can have used up.
	reached, deep := make([]bool, len(g.names)+1), slices.Contains(g.names, "**")
	reached[0] = true
	for name := range strings.SplitSeq(file, "/") {
		next := make([]bool, len(reached))
		for i, pattern := range g.names {
			if !reached[i] {
				continue
			}
			fits, _ := path.Match(pattern, name)
			fits = fits && (name == "" || pattern[0] == name[0] || !isAside(name, deep))
			if pattern == "**" {
				next[i], reached[i+1] = next[i] || fits, true
			} else if fits {
				next[i+1] = true
			}
		}
		reached = next
	}
	return reached[len(g.names)]
}

// isAside reports whether a wildcard passes over a name: checksums, drafts, and the markers and logs that lakes keep beside their data.
func isAside(name string, deep bool) bool {
	return name[0] == '.' || name == "_SUCCESS" || deep && name[0] == '_' && !strings.Contains(name, "=")
}

// find returns the paths that match, in order. dir is the glob's folder.
func (g glob) find(dir fs.FS) (found []string, err error) {
	if slices.Contains(g.names, "**") {
		err = fs.WalkDir(dir, ".", func(name string, _ fs.DirEntry, err error) error {
			if name != "." {
				found = append(found, name)
			} else if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
	} else {
		found, err = fs.Glob(dir, path.Join(g.names...))
	}
	found = slices.DeleteFunc(found, func(name string) bool { return !g.matches(name) })
	for i, name := range found {
		found[i] = g.folder + name
	}
	return found, err
}

// expand returns the names that a path stands for. One that exists is no pattern, whatever it has in it.
func expand(pattern string, stat func(string) (fs.FileInfo, error), open func(folder string) (fs.FS, error)) (names []string, err error) {
	g := glob{strings.TrimSuffix(pattern, "/") + "/", []string{"**", "*"}}
	if info, missing := stat(pattern); missing == nil && !info.IsDir() {
		return []string{pattern}, nil
	} else if missing != nil {
		if g, err = parseGlob(pattern); err != nil {
			return nil, err
		}
	}
	dir, err := open(path.Clean(g.folder))
	if err == nil {
		names, err = g.find(dir)
	}
	if err != nil {
		return nil, fileError(pattern, err)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		info, err := stat(name)
		return err == nil && !info.Mode().IsRegular()
	}), nil
}

// Expand returns the files on this machine that a path, a folder or a pattern stands for. It fails if there are none.
func Expand(pattern string) ([]string, error) {
	names, err := expand(filepath.ToSlash(pattern), os.Stat, func(folder string) (fs.FS, error) { return os.DirFS(folder), nil })
	if err == nil && len(names) == 0 {
		err = errNoMatch(pattern)
	}
	return names, err
}

func errNoMatch(pattern string) error {
	return sqlerr.New(sqlerr.UndefinedFile, `no file matches "%s"`, pattern)
}
