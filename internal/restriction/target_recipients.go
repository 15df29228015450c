package restriction

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/engine/seal/kms"
)

const (
	recipientsField = "requireEncryptionTo"
	// maxNamedFiles is how many files a refusal names.
	maxNamedFiles = 5
)

// CheckRecipients returns a *Refusal unless the age recipients and KMS keys of a target that encrypts include every
// required one.
func (s Set) CheckRecipients(recipients []string) error {
	has := map[string]bool{}
	for _, recipient := range recipients {
		has[seal.RecipientName(recipient)] = true
	}
	for _, r := range s.Restrictions {
		required, err := parseRecipients(r.Spec.RequireEncryptionTo)
		if err != nil {
			return r.Refuse(recipientsField, "%v", err)
		}
		for _, name := range required {
			if !has[name] {
				return r.Refuse(recipientsField, "add this recipient to the GitTarget's spec.encryption: %s", name)
			}
		}
	}
	return nil
}

// RequiredRecipients returns the sorted names of the recipients that every sealed file must include.
func (s Set) RequiredRecipients() []string {
	var all []string
	for _, r := range s.Restrictions {
		// CheckRecipients and CheckSpec report a malformed list.
		required, _ := parseRecipients(r.Spec.RequireEncryptionTo)
		all = append(all, required...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// CheckSealedFiles returns a *Refusal if a folder has sealed files without a required recipient. Lacking has their
// paths, by recipient. Remedy says what a person can do about it.
func (s Set) CheckSealedFiles(lacking map[string][]string, remedy string) error {
	for _, r := range s.Restrictions {
		for _, recipient := range r.Spec.RequireEncryptionTo {
			name := seal.RecipientName(recipient)
			if files := lacking[name]; len(files) > 0 {
				return r.Refuse(recipientsField, "%d sealed file(s) lack the recipient %.120s; %s: %s",
					len(files), name, remedy, strings.Join(files[:min(len(files), maxNamedFiles)], ", "))
			}
		}
	}
	return nil
}

// parseRecipients returns the names of recipients. Its error does not quote an entry, which may be a private key.
func parseRecipients(entries []string) (names []string, _ error) {
	for i, entry := range entries {
		entry = strings.TrimSpace(entry)
		if _, err := kms.ParseKey(entry); err != nil && seal.CheckRecipient(entry) != nil {
			return nil, fmt.Errorf("item %d is neither an age or SSH public key, nor the name of a KMS key", i)
		}
		names = append(names, seal.RecipientName(entry))
	}
	return names, nil
}
