package seal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// Files of the older form have no encrypted annotation. They withhold the annotations that
// seemed to hold a value, each noted in a comment, and leave the others readable.

// WithheldComment starts each line that notes a withheld annotation, in a file of the older form.
const WithheldComment = "# backflow-withheld: "

func (s *Sealer) withheldComment(key string, value any) string {
	return fmt.Sprintf("%s%x", WithheldComment, s.Digest("withheld", key, fmt.Sprint(value))[:8])
}

// withholds reports whether a file notes that it left out this annotation, with this value.
func (s *Sealer) withholds(text, key string, value any) bool {
	return strings.Contains(text, WithheldComment) && strings.Contains(text, s.withheldComment(key, value))
}

// HasOlderForm reports whether an encrypted document withholds an annotation, or shows one that
// Seal would encrypt.
func HasOlderForm(text string) bool {
	doc, _ := manifest.Decode(text)
	readable := func(key string) bool {
		value, _ := annotationsOf(doc)[key].(string)
		return !IsCiphertext(value)
	}
	return strings.Contains(text, WithheldComment) || slices.ContainsFunc(secretAnnotations(doc), readable)
}

// Withhold removes from an object the annotations that Seal would encrypt, and those that
// previous, its file, withholds. It returns the comment lines that note them.
//
// Deprecated: Seal encrypts annotations, so none has to be left out.
func (s *Sealer) Withhold(obj manifest.Map, previous string) (comments []string) {
	annotations, secret := annotationsOf(obj), secretAnnotations(obj)
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if slices.Contains(secret, key) || s.withholds(previous, key, annotations[key]) {
			comments = append(comments, s.withheldComment(key, annotations[key]))
			delete(annotations, key)
		}
	}
	if len(annotations) == 0 {
		delete(metadataOf(obj), "annotations")
	}
	return comments
}

// DropWithheld removes from a live object the annotations that the file of its document leaves
// out on purpose. Withheld counts the file's comments. Only the hub's key tells which annotations
// those stand for, so all stay if the document lacks more than that.
func DropWithheld(live, doc manifest.Map, withheld int) {
	annotations, written := annotationsOf(live), annotationsOf(doc)
	var absent []string
	for key := range annotations {
		switch {
		case written[key] != nil:
		case isBuildAnnotation(key):
			delete(annotations, key)
		default:
			absent = append(absent, key)
		}
	}
	if len(absent) <= withheld {
		for _, key := range absent {
			delete(annotations, key)
		}
	}
}
