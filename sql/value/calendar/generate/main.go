// Command generate writes a directory of compiled time zones to its output as a zip
// file that depends only on their names and contents. The file's comment is the release.
package main

import (
	"archive/zip"
	"io/fs"
	"log"
	"os"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: generate DIRECTORY RELEASE")
	}
	if err := pack(os.DirFS(os.Args[1]), os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func pack(zones fs.FS, release string) error {
	archive := zip.NewWriter(os.Stdout)
	if err := archive.SetComment(release); err != nil {
		return err
	}
	err := fs.WalkDir(zones, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		contents, err := fs.ReadFile(zones, name)
		if err != nil {
			return err
		}
		// Compressed bytes would change with the release of Go.
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = file.Write(contents)
		}
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}
