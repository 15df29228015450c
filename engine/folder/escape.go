package folder

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/backflow-hub/backflow/engine/folder/render"
)

const maxSegment = 255

var (
	// Windows takes these for devices, whatever follows the first dot.
	devicePattern = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com[0-9]|lpt[0-9])(\.|$)`)
	// NTFS also knows .git by its short name.
	gitPattern = regexp.MustCompile(`(?i)^(\.git|git~1)$`)
)

// CleanPath checks a path inside a repository, and returns its shortest form.
func CleanPath(p string) (string, error) {
	if p == "" || strings.HasPrefix(p, "/") {
		return "", errors.New(`the path must be relative and not empty; "." is the root`)
	}
	for segment := range strings.SplitSeq(p, "/") {
		switch {
		case segment == "" || segment == ".":
		case segment == ".." || gitPattern.MatchString(segment):
			return "", fmt.Errorf("the path must not contain %q", segment)
		case len(segment) > maxSegment || devicePattern.MatchString(segment) || strings.TrimRight(segment, ". ") != segment ||
			strings.ContainsFunc(segment, func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(`<>:"\|?*`, r) }):
			return "", fmt.Errorf("%.80q does not check out on every system; use a plainer name", segment)
		}
	}
	return path.Clean(p), nil
}

// marked makes a stem that stands for one original alone. No ordinary name has a tilde.
func marked(stem, original string) string {
	sum := sha256.Sum256([]byte(original))
	return fmt.Sprintf("%s~%x", strings.ToValidUTF8(stem[:min(len(stem), 200)], ""), sum[:5])
}

// escapeName leaves an ordinary name as it is. Capitals are not ordinary, since
// macOS and Windows would give two names one file.
func escapeName(name string) string {
	safe := strings.Map(func(r rune) rune {
		switch {
		case r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || strings.ContainsRune("-._@+", r):
			return r
		case r >= 'A' && r <= 'Z':
			return unicode.ToLower(r)
		}
		return '-'
	}, name)
	if safe == name {
		return name
	}
	return marked(safe, name)
}

// escapeSegment changes a file's or folder's name if it is too long, or means
// something to Windows, Git, Kustomize or SOPS.
func escapeSegment(segment string, isFile, sensitive bool) string {
	stem, ext := segment, ""
	if isFile {
		if stem, ext = splitExtension(segment); !sensitive {
			stem, ext = strings.TrimSuffix(segment, path.Ext(segment)), path.Ext(segment)
		}
	}
	special := stem == "" || stem[0] == '.' || strings.TrimRight(segment, ". ") != segment || devicePattern.MatchString(segment) ||
		render.IsKustomization(strings.ToLower(segment)) || strings.EqualFold(segment, "kustomization") || isFile && strings.HasSuffix(stem, ".sops")
	if !special && len(segment) <= maxSegment {
		return segment
	}
	return marked(strings.ReplaceAll(stem, ".", "-"), segment) + ext
}

func splitExtension(name string) (stem, ext string) {
	stem = strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".sops")
	return stem, name[len(stem):]
}
