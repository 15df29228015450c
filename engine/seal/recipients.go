package seal

import (
	"maps"
	"slices"
	"strings"

	"github.com/getsops/sops/v3"
	sopsage "github.com/getsops/sops/v3/age"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// RecipientName returns the spelling by which recipients are compared. It has no space around it, and an SSH key has
// no comment.
func RecipientName(recipient string) string {
	if words := strings.Fields(recipient); len(words) > 2 && strings.HasPrefix(words[0], "ssh-") {
		return words[0] + " " + words[1]
	}
	return strings.Join(strings.Fields(recipient), " ")
}

// RecipientsIn returns the sorted names of the age recipients and the KMS keys of which each alone can decrypt a
// document, according to its metadata. There are none if that cannot be read.
func RecipientsIn(doc manifest.Map) []string {
	tree, err := loadTree(manifest.Encode(manifest.Map{sopsField: doc[sopsField]}), macOf(doc))
	if err != nil {
		return nil
	}
	groups := tree.Metadata.KeyGroups
	// With several groups, each has only a share of the data key.
	needed := len(groups)
	if threshold := tree.Metadata.ShamirThreshold; threshold > 1 && needed > 1 {
		needed = threshold
	}
	shares := map[string]int{}
	for _, group := range groups {
		for name := range recipientsOfGroup(group) {
			shares[name]++
		}
	}
	maps.DeleteFunc(shares, func(_ string, count int) bool { return count < needed })
	return slices.Sorted(maps.Keys(shares))
}

func recipientsOfGroup(group sops.KeyGroup) map[string]bool {
	names := map[string]bool{}
	for _, entry := range group {
		if ageKey, isAge := entry.(*sopsage.MasterKey); isAge {
			names[RecipientName(ageKey.Recipient)] = true
		} else if key, isKMS := kmsKeyOf(entry); isKMS {
			names[key.String()] = true
		}
	}
	return names
}
