package folder

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/folder/internal/yamlfile"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// sealedDocument remembers the recipients of an encrypted document, so that each text is parsed once.
type sealedDocument struct {
	text       string
	recipients []string
}

// LackingRecipients returns, for each of Config.RequiredRecipients, the sorted paths of the encrypted files that do
// not have it. It is nil if there are none.
func (f *Folder) LackingRecipients() (lacking map[string][]string) {
	if len(f.RequiredRecipients) == 0 {
		return nil
	}
	for doc, known := range f.index.sealed {
		if known.text != doc.Text {
			known = sealedDocument{text: doc.Text, recipients: recipientsOf(doc)}
			f.index.sealed[doc] = known
		}
		for _, required := range f.RequiredRecipients {
			if slices.Contains(known.recipients, required) {
				continue
			}
			if lacking == nil {
				lacking = map[string][]string{}
			}
			lacking[required] = append(lacking[required], doc.File.Name)
		}
	}
	for required, files := range lacking {
		slices.Sort(files)
		lacking[required] = slices.Compact(files)
	}
	return lacking
}

// recipientsOf returns none for a document that cannot be read.
func recipientsOf(doc *yamlfile.Document) []string {
	value, err := manifest.Decode(doc.Text)
	if err != nil {
		return nil
	}
	return seal.RecipientsIn(value)
}
