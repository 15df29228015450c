package rewrite

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func mapperOf(g *WithT, entries string) *mapper {
	m, err := newMapper(mapRules(g, entries).Map)
	g.Expect(err).NotTo(HaveOccurred())
	return m
}

func TestRenameImage(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for _, c := range []struct{ entries, image, want string }{
		{"registry:docker.io=mirror.test/hub", "nginx", "mirror.test/hub/library/nginx"},
		{"registry:docker.io=mirror.test", "bitnami/redis:7" + digest, "mirror.test/bitnami/redis:7" + digest},
		{"registry:index.docker.io=mirror.test", "docker.io/nginx:1", "mirror.test/library/nginx:1"},
		{"registry:docker.io=mirror.test", "index.docker.io/a/b", "mirror.test/a/b"},
		{"registry:docker.io/library=mirror.test", "nginx:${TAG:-1}", "mirror.test/nginx:${TAG:-1}"},
		{"registry:docker.io/library/nginx=mirror.test/web", "nginx:1", "mirror.test/web:1"},
		{"registry:docker.io=mirror.test", "localhost/a", "localhost/a"},
		{"registry:docker.io=mirror.test", "ghcr.io/docker.io/a", "ghcr.io/docker.io/a"},
		{"registry:ghcr.io=mirror.test", "ghcr.io.example.com/a", "ghcr.io.example.com/a"},
		{"registry:ghcr.io/shop=mirror.test", "ghcr.io/shopping/a", "ghcr.io/shopping/a"},
		{"registry:GHCR.io/=mirror.test:5000", "ghcr.IO/a:V1", "mirror.test:5000/a:V1"},
		{"registry:old.test=new.test", "old.test:5000/a", "old.test:5000/a"},
		{"registry:old.test:5000=new.test", "old.test:5000/a", "new.test/a"},
		{"registry:ghcr.io=a.test,registry:ghcr.io/shop=b.test", "ghcr.io/shop/api", "b.test/api"},
		{"registry:a.test=b.test,registry:b.test=c.test", "a.test/api", "b.test/api"},
		{"registry:docker.io=a.test,registry:docker.io/library=docker.io/library", "nginx", "nginx"},
		{"registry:docker.io=mirror.test", "${REGISTRY}/api", "${REGISTRY}/api"},
	} {
		g := NewWithT(t)
		g.Expect(mapperOf(g, c.entries).renameImage(manifest.ID{}, c.image)).To(Equal(c.want), "%+v", c)
	}
}

func TestRenameHost(t *testing.T) {
	g := NewWithT(t)
	m := mapperOf(g, "host:Example.com.=dr.test,host:eu.example.com=eu.test,host:cdn.example.com=cdn.example.com")
	for name, want := range map[string]string{
		"example.com":          "dr.test",
		"shop.example.com":     "shop.dr.test",
		"*.example.com":        "*.dr.test",
		"Shop.EXAMPLE.com.":    "Shop.dr.test.",
		"shop.eu.example.com":  "shop.eu.test",
		"a.cdn.example.com":    "a.cdn.example.com",
		"badexample.com":       "badexample.com",
		"example.com.evil.org": "example.com.evil.org",
		"com":                  "com",
	} {
		g.Expect(m.renameHost(name)).To(Equal(want))
	}
}

// In each document, OLD must be renamed and KEPT must not. Both stand for the same name.
func TestWhereAMapRenames(t *testing.T) {
	const (
		pod   = "{containers: [{image: OLD/a, env: [{name: image, value: KEPT/a}]}], initContainers: [{image: OLD/b}]}"
		claim = "{metadata: {annotations: {volume.beta.kubernetes.io/storage-class: OLD}}, " +
			"spec: {storageClassName: OLD}}"
		net    = "networking.k8s.io/v1 "
		routes = "gateway.networking.k8s.io/v1 "
	)
	for kind, docs := range map[mapKind]map[string]string{
		storageClass: {
			"v1 PersistentVolumeClaim": "spec: {storageClassName: OLD, volumeName: KEPT}",
			"v1 PersistentVolume":      "spec: {storageClassName: OLD}",
			"v1 Pod":                   "spec: {volumes: [{ephemeral: {volumeClaimTemplate: " + claim + "}}]}",
			"apps/v1 StatefulSet": "spec: {volumeClaimTemplates: [" + claim + "], " +
				"selector: {matchLabels: {storageClassName: KEPT}}}",
			"v1 ResourceQuota": "spec: {hard: " +
				"{OLD.storageclass.storage.k8s.io/requests.storage: 1Gi}}",
			"v1 ConfigMap":                                     "data: {storageClassName: KEPT}",
			"monitoring.coreos.com/v1 Prometheus":              "spec: {storage: {volumeClaimTemplate: " + claim + "}}",
			"postgresql.cnpg.io/v1 Cluster":                    "spec: {storage: {storageClass: OLD}}",
			"storage.k8s.io/v1 CSIStorageCapacity":             "storageClassName: OLD",
			"apiextensions.k8s.io/v1 CustomResourceDefinition": "spec: {default: {storageClassName: KEPT}}",
		},
		ingressClass: {
			net + "Ingress": "metadata: {annotations: {kubernetes.io/ingress.class: OLD}}\n" +
				"spec: {ingressClassName: OLD}",
			"cert-manager.io/v1 ClusterIssuer": "spec: {acme: {solvers: [{http01: {ingress: {class: OLD}}}, " +
				"{http01: {ingress: {ingressClassName: OLD}}}]}}",
			routes + "Gateway": "spec: {gatewayClassName: KEPT}",
		},
		registry: {
			"v1 Pod":                              "spec: {volumes: [{image: {reference: OLD/a}}]}",
			"v1 PodTemplate":                      "template: {spec: " + pod + "}",
			"batch/v1 CronJob":                    "spec: {jobTemplate: {spec: {template: {spec: " + pod + "}}}}",
			"argoproj.io/v1alpha1 Rollout":        "spec: {template: {spec: " + pod + "}}",
			"monitoring.coreos.com/v1 Prometheus": "spec: {image: OLD/prometheus}",
			"example.com/v1 Machine":              "spec: {image: KEPT/ubuntu}",
		},
		host: {
			net + "Ingress": "metadata: {annotations: {external-dns.alpha.kubernetes.io/hostname: 'a.OLD, b.OLD.'}}\n" +
				"spec: {rules: [{host: a.OLD}], tls: [{hosts: ['*.OLD', OLD], secretName: KEPT}]}",
			"v1 Service":       "spec: {externalName: db.OLD}",
			"v1 ConfigMap":     "data: {host: KEPT}",
			routes + "Gateway": "spec: {listeners: [{hostname: '*.OLD'}]}",
			routes + "HTTPRoute": "spec: {hostnames: [OLD], rules: [{filters: [{requestRedirect: {hostname: OLD}}], " +
				"backendRefs: [{name: KEPT}]}]}",
			"cert-manager.io/v1 Certificate":   "spec: {commonName: OLD, dnsNames: [a.OLD], secretName: KEPT}",
			"networking.istio.io/v1 Gateway":   "spec: {servers: [{hosts: [shop/OLD, '*/a.OLD', OLD]}]}",
			"route.openshift.io/v1 Route":      "spec: {host: a.OLD}",
			"traefik.io/v1alpha1 IngressRoute": "spec: {routes: [{match: 'Host(`a.OLD`) && Path(`/a.KEPT`)'}]}",
		},
	} {
		for name, body := range docs {
			t.Run(string(kind)+" "+name, func(t *testing.T) {
				g := NewWithT(t)
				apiVersion, objectKind, _ := strings.Cut(name, " ")
				text := "apiVersion: " + apiVersion + "\nkind: " + objectKind + "\n" + body
				with := func(renamed string) manifest.Map {
					return decode(g, strings.NewReplacer("OLD", renamed, "KEPT", "old.test").Replace(text))
				}
				g.Expect(rewritten(g, mapRules(g, string(kind)+":old.test=new.test"), with("old.test"))).
					To(Equal(with("new.test")))
			})
		}
	}
}

func TestParseMap(t *testing.T) {
	g := NewWithT(t)
	g.Expect(ParseMap([]string{"storageClass:a=b, Ingress-Class:c=d,", "registry:a.test:5000=b.test", "hosts:e=f"})).
		To(Equal(Map{
			StorageClasses: map[string]string{"a": "b"}, IngressClasses: map[string]string{"c": "d"},
			Registries: map[string]string{"a.test:5000": "b.test"}, Hosts: map[string]string{"e": "f"},
		}))
	for entries, want := range map[string]string{
		"":                                    "is not KIND:OLD=NEW",
		"gp2=fast":                            "is not KIND:OLD=NEW",
		"volume:a=b":                          "KIND is storage-class, ingress-class, registry or host",
		"storage-class:a=":                    "a name is empty",
		"storage-class:a=b=c":                 `"b=c" is no name for a class`,
		"storage-class:a=b,storage-class:a=c": "mapped to both b and c",
		"host:A.test=b,host:a.test.=c":        "a.test is also mapped to b",
		"host:*.a.test=*.b.test":              "write a.test, which also stands for its subdomains",
		"host:https://a.test=b.test":          "no scheme, port or path",
		"host:10.0.0.1=10.0.0.2":              "is no host name",
		"registry:https://a.test=b.test":      "no scheme or tag",
		"registry:a.test/api:1=b.test":        "no scheme or tag",
		"registry:bitnami=b.test":             "Docker Hub's is docker.io",
	} {
		g.Expect(ParseMap([]string{entries})).Error().To(MatchError(ContainSubstring(want)), entries)
	}
}
