package scan

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/objects"
)

// emptyFileHash is Git's hash of an empty file. Any other file with no content was too large to read.
const emptyFileHash = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

// readVisibility returns a folder with only those of some files that hide others.
func (x *index) readVisibility(clone *git.Clone, files []git.FileChange) (*folder.Folder, error) {
	texts := map[string]*string{}
	for _, f := range files {
		if !controlsVisibility(f) {
			continue
		}
		text, err := clone.File(f.To)
		if err != nil {
			return nil, err
		}
		texts[f.Path] = &text
	}
	tree, err := (*git.Tree)(nil).With(texts)
	if err != nil {
		return nil, err
	}
	return folder.At(tree, x.options.Path), nil
}

// readFiles returns what some files give after their changes.
func (x *index) readFiles(
	ctx context.Context, clone *git.Clone, visibility *folder.Folder, files []git.FileChange,
) (map[string]contents, error) {
	files = slices.DeleteFunc(files, func(f git.FileChange) bool { return !folder.MayHoldObjects(f.Path) })
	read := make([]contents, len(files))
	err := x.scanner.forEach(ctx, len(files), func(i int) (err error) {
		if f := files[i]; !f.To.IsZero() {
			read[i], err = x.readFile(clone, f.Path, f.To, visibility.Hides(f.Path))
		}
		return err
	})
	updates := make(map[string]contents, len(files))
	for i, f := range files {
		updates[f.Path] = read[i]
	}
	return updates, err
}

func (x *index) readFile(clone *git.Clone, file string, blob git.Hash, hidden bool) (contents, error) {
	text, err := clone.File(blob)
	switch {
	case err != nil || text == "" && blob.String() == emptyFileHash:
		return contents{}, err
	case hidden:
		return contents{gaps: []gap{newGap("", text)}}, nil
	case text == "":
		return contents{gaps: []gap{newGap(file+": the file is larger than 8 MiB", "")}}, nil
	}
	// Building the folders above the file would take as long as parsing it.
	dir, name := path.Split(file)
	read, err := objects.ReadFile(name, text)
	if err != nil {
		return contents{gaps: []gap{newGap(err.Error(), text)}}, nil
	}
	var found contents
	for _, g := range gapsOf(read)[name] {
		found.gaps = append(found.gaps, gap{reason: dir + g.reason, text: g.text})
	}
	for _, o := range read.Objects {
		e := newEntry(o, x.options)
		e.file, e.blob = file, blob
		found.entries = append(found.entries, e)
		x.keepText(e.digest, o.Text)
	}
	return found, nil
}

// textOf returns an object's document.
func (x *index) textOf(clone *git.Clone, e *entry) (string, error) {
	if e.blob.IsZero() {
		return e.text, nil
	}
	if text := x.keptText(e.digest); text != "" {
		return text, nil
	}
	if _, err := x.readFile(clone, e.file, e.blob, false); err != nil {
		return "", err
	}
	if text := x.keptText(e.digest); text != "" {
		return text, nil
	}
	return "", fmt.Errorf("%s no longer has %s; check the repository with git fsck", e.file, e.id)
}

func (x *index) keepText(d digest, text string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.texts == nil {
		x.texts = map[digest]string{}
	}
	x.texts[d] = text
}

func (x *index) keptText(d digest) string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.texts[d]
}

// forgetTexts frees the documents, once the objects that were read have been judged.
func (x *index) forgetTexts() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.texts = nil
}
