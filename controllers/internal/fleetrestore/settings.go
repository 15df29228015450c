package fleetrestore

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/rewrite"
	"github.com/backflow-hub/backflow/internal/standby"
)

// settings are the parts of a spec that decide what a folder's documents become.
type settings struct {
	standby.Settings
	// hash changes when the objects would. It says nothing of the keys.
	hash string
	// keysVersion changes with the Secret of the keys.
	keysVersion string
}

// settingsOf returns all but the keys.
func settingsOf(spec fleetapi.FleetRestoreSpec) (settings, error) {
	var s settings
	s.Rules.Map = rewrite.Map(spec.Map)
	for i, patch := range spec.Patches {
		converted := rewrite.Patch{Source: fmt.Sprintf("spec.patches[%d]", i), Text: patch.Patch}
		if t := patch.Target; t != nil {
			converted.Target = &rewrite.Target{
				Group: t.Group, Version: t.Version, Kind: t.Kind, Namespace: t.Namespace, Name: t.Name,
				LabelSelector: t.LabelSelector, AnnotationSelector: t.AnnotationSelector,
			}
		}
		s.Rules.Patches = append(s.Rules.Patches, converted)
	}
	if err := s.Rules.Check(); err != nil {
		return settings{}, status.Stalled(api.InvalidConfigReason, "%v", err)
	}
	s.Move = map[string]string{}
	for from, to := range spec.NamespaceMap {
		s.Move[from] = string(to)
	}
	// This cannot fail for strings.
	text, _ := json.Marshal(fleetapi.FleetRestoreSpec{
		NamespaceMap: spec.NamespaceMap, Map: spec.Map, Patches: spec.Patches,
	})
	s.hash = fmt.Sprintf("%.12x", sha256.Sum256(text))
	return s, nil
}

// loadKeys adds the age keys of spec.decryption.
func (s *settings) loadKeys(ctx context.Context, reader *secrets.Reader, spec fleetapi.FleetRestoreSpec) error {
	if spec.Decryption == nil {
		return nil
	}
	key := types.NamespacedName{Namespace: spec.Source.Namespace, Name: spec.Decryption.SecretRef.Name}
	secret, err := reader.Get(ctx, secrets.Secret, key)
	if err != nil {
		return status.StalledIfNotFound(err, api.MissingSecretReason, "the Secret %s does not exist; create it", key)
	}
	for _, name := range slices.Sorted(maps.Keys(secret.Values)) {
		if !strings.HasSuffix(name, ".agekey") {
			continue
		}
		text := string(secret.Values[name])
		if _, err := seal.NewOpener(text); err != nil {
			return status.Stalled(fleetapi.DecryptionFailedReason,
				"the entry %s of the Secret %s is no age key", name, key)
		}
		s.Keys = append(s.Keys, text)
	}
	if len(s.Keys) == 0 {
		return status.Stalled(fleetapi.DecryptionFailedReason,
			"the Secret %s has no entry named *.agekey; add one", key)
	}
	s.keysVersion = secret.Version
	return nil
}

// approvedPrunes returns the codes in the annotation.
func approvedPrunes(restore *fleetapi.FleetRestore) []string {
	text := strings.ToLower(restore.Annotations[fleetapi.ApprovePruneAnnotation])
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}
