package restriction

import (
	"fmt"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/access"
)

// CheckSpec returns an error that names the first malformed field of a GitRestriction, and says what follows from it.
func CheckSpec(spec fleetapi.GitRestrictionSpec) error {
	if _, err := access.NewMatcher(&spec.Namespaces); err != nil {
		return fmt.Errorf("spec.namespaces: %w; until that is corrected, it stands for every namespace", err)
	}
	_, err := parseRepositoryPatterns(spec.AllowedRepositories, anyNamespace)
	if err != nil {
		return allowsNothing(repositoriesField, err)
	}
	if _, err := MatchAny(spec.AllowedBranches, anyNamespace, ""); err != nil {
		return allowsNothing("allowedBranches", err)
	}
	if _, err := MatchAny(spec.AllowedPaths, anyNamespace, ""); err != nil {
		return allowsNothing("allowedPaths", err)
	}
	if _, err := parseRecipients(spec.RequireEncryptionTo); err != nil {
		return fmt.Errorf("spec.%s: %w; until that is corrected, every GitTarget with encryption is refused",
			recipientsField, err)
	}
	return nil
}

func allowsNothing(field string, err error) error {
	return fmt.Errorf("spec.%s: %w; until that is corrected, the field allows nothing", field, err)
}
