package references

import (
	"regexp"

	"github.com/backflow-hub/backflow/engine/manifest"
)

var (
	// listedHost is one of several hosts with commas between them.
	listedHost = regexp.MustCompile(`[^,\s]+`)
	// hostAfterNamespace is the host in Istio's namespace/host.
	hostAfterNamespace = regexp.MustCompile(`[^/]+$`)
	// traefikHosts is a matcher such as Host(`example.com`), and quotedHost one of its arguments.
	traefikHosts = regexp.MustCompile(`\bHost(SNI)?\([^)]*\)`)
	quotedHost   = regexp.MustCompile(`[\w-]+(\.[\w-]+)+`)
)

// Hosts visits host names. One may start with a wildcard, or end in a dot.
func Hosts(doc manifest.Map, visit Visitor) {
	visitAnnotations(doc, within(listedHost, visit),
		"external-dns.alpha.kubernetes.io/hostname", "external-dns.alpha.kubernetes.io/internal-hostname",
		"external-dns.alpha.kubernetes.io/target", "cert-manager.io/common-name", "cert-manager.io/alt-names",
		"nginx.ingress.kubernetes.io/server-alias")
	eachMapInSpec(doc, func(fields manifest.Map) { visitPaths(fields, visit, "hostAliases.hostnames") })

	switch kind := kindOf(doc); kind {
	case "Gateway.networking.istio.io":
		visitPaths(doc, within(hostAfterNamespace, visit), "spec.servers.hosts")
	case "IngressRoute.traefik.io", "IngressRouteTCP.traefik.io":
		visitPaths(doc, within(traefikHosts, within(quotedHost, visit)), "spec.routes.match")
		visitPaths(doc, visit, "spec.tls.domains.main", "spec.tls.domains.sans")
	default:
		visitPaths(doc["spec"], visit, hostPaths(kind)...)
	}
}

// within visits the parts of a text that match a pattern.
func within(pattern *regexp.Regexp, visit Visitor) Visitor {
	return func(text string) string { return pattern.ReplaceAllStringFunc(text, visit) }
}

// hostPaths returns where a kind's spec has whole host names.
func hostPaths(kind string) []string {
	switch kind {
	case "Service":
		return []string{"externalName"}
	case "Ingress.networking.k8s.io":
		return []string{"rules.host", "tls.hosts"}
	case "Gateway.gateway.networking.k8s.io", "ListenerSet.gateway.networking.k8s.io":
		return []string{"listeners.hostname"}
	case "HTTPRoute.gateway.networking.k8s.io":
		return []string{
			"hostnames", "rules.filters.requestRedirect.hostname", "rules.filters.urlRewrite.hostname",
			"rules.backendRefs.filters.requestRedirect.hostname", "rules.backendRefs.filters.urlRewrite.hostname",
		}
	case "GRPCRoute.gateway.networking.k8s.io", "TLSRoute.gateway.networking.k8s.io":
		return []string{"hostnames"}
	case "BackendTLSPolicy.gateway.networking.k8s.io":
		return []string{"validation.hostname", "validation.subjectAltNames.hostname"}
	case "Certificate.cert-manager.io":
		return []string{"commonName", "dnsNames"}
	case "Issuer.cert-manager.io", "ClusterIssuer.cert-manager.io":
		return []string{"acme.solvers.selector.dnsNames", "acme.solvers.selector.dnsZones"}
	case "DNSEndpoint.externaldns.k8s.io":
		return []string{"endpoints.dnsName"}
	case "Route.route.openshift.io", "VirtualServer.k8s.nginx.org", "VirtualServerRoute.k8s.nginx.org",
		"DestinationRule.networking.istio.io":
		return []string{"host"}
	case "VirtualService.networking.istio.io":
		return []string{
			"hosts", "tls.match.sniHosts",
			"http.route.destination.host", "tls.route.destination.host", "tcp.route.destination.host",
		}
	case "ServiceEntry.networking.istio.io":
		return []string{"hosts"}
	case "HTTPProxy.projectcontour.io":
		return []string{"virtualhost.fqdn"}
	case "ManagedCertificate.networking.gke.io":
		return []string{"domains"}
	}
	return nil
}
