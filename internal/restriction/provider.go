package restriction

import api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"

// CheckProvider returns a *Refusal unless every restriction allows a GitProvider's spec.
func (s Set) CheckProvider(spec api.GitProviderSpec) error {
	for _, restriction := range s.Restrictions {
		if restriction.Spec.RequireSigning && spec.Commit.Signing == nil {
			return restriction.Refuse("requireSigning", "commits must be signed; set the GitProvider's spec.commit.signing")
		}
	}
	return nil
}
