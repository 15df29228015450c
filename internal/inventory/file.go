package inventory

import (
	"path"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/objects"
)

// file is what a manifest holds, wherever it is.
type file struct {
	objects []Object
	// unreadable have no Place.
	unreadable []Unreadable
}

func (f *file) bytes() int {
	size := 48 + unreadableBytes(f.unreadable)
	for i := range f.objects {
		size += f.objects[i].bytes()
	}
	return size
}

// fileKey has the format in it, because a manifest's name decides how its content is read.
func fileKey(name string, hash git.Hash) key {
	if strings.EqualFold(path.Ext(name), ".json") {
		return key{kind: jsonFileKey, first: hash}
	}
	return key{kind: yamlFileKey, first: hash}
}

func readFile(clone *git.Clone, k key) (*file, error) {
	content, err := clone.File(k.first)
	if err != nil {
		return nil, err
	}
	// This is Git's hash of an empty file. Any other file with no content was too large to read.
	if content == "" && k.first.String() != "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391" {
		return &file{unreadable: []Unreadable{{}}}, nil
	}
	read := parseFile(k, content)
	f := &file{objects: make([]Object, len(read.Objects)), unreadable: unreadableIn(read)}
	for i, o := range read.Objects {
		f.objects[i] = newObject(o)
		f.objects[i].file = k
	}
	return f, nil
}

// parseFile reads a file as a folder that has nothing else.
func parseFile(k key, content string) *objects.Folder {
	name := "file.yaml"
	if k.kind == jsonFileKey {
		name = "file.json"
	}
	// Only an invalid name is an error.
	read, _ := objects.ReadFile(name, content)
	return read
}
