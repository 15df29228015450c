package catalog

import "slices"

// sensitiveTypes are the well-known types whose own fields hold credentials. A type that only
// refers to a Secret is not one. The manual's page on encryption lists the same types.
var sensitiveTypes = []struct{ group, resource, kind string }{
	{"", "secrets", "Secret"},

	// Derived from Helm's Secrets.
	{derivedGroup, "helmreleases", "HelmRelease"},             // values
	{derivedGroup, "helmreleaserecords", "HelmReleaseRecord"}, // record

	// OpenShift.
	{"build.openshift.io", "buildconfigs", "BuildConfig"},                          // a webhook trigger's secret
	{"machineconfiguration.openshift.io", "controllerconfigs", "ControllerConfig"}, // spec.internalRegistryPullSecret
	{"oauth.openshift.io", "oauthaccesstokens", "OAuthAccessToken"},                // authorizeToken, refreshToken
	{"oauth.openshift.io", "oauthclients", "OAuthClient"},                          // secret, additionalSecrets
	{"oauth.openshift.io", "useroauthaccesstokens", "UserOAuthAccessToken"},        // a view of oauthaccesstokens
	{"route.openshift.io", "routes", "Route"},                                      // spec.tls.key

	// Rancher.
	{"management.cattle.io", "tokens", "Token"}, // token
	{"management.cattle.io", "users", "User"},   // password

	// Dex, where it keeps its state in Kubernetes. The odd plurals are its own.
	{"dex.coreos.com", "authcodes", "AuthCode"},                // connectorData
	{"dex.coreos.com", "authrequests", "AuthRequest"},          // connectorData
	{"dex.coreos.com", "connectors", "Connector"},              // config
	{"dex.coreos.com", "oauth2clients", "OAuth2Client"},        // secret
	{"dex.coreos.com", "offlinesessionses", "OfflineSessions"}, // connectorData
	{"dex.coreos.com", "passwords", "Password"},                // hash
	{"dex.coreos.com", "refreshtokens", "RefreshToken"},        // token
	{"dex.coreos.com", "signingkeies", "SigningKey"},           // signingKey
}

// Sensitive returns the types that are written encrypted or not at all: Secrets, the other
// well-known types that hold credentials, and the additional ones. No name appears twice.
func Sensitive(additional ...string) Names {
	var names Names
	for _, t := range sensitiveTypes {
		names = append(names, t.group+"/"+t.resource)
	}
	for _, name := range additional {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
