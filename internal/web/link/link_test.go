package link

import (
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAddresses(t *testing.T) {
	g := NewWithT(t)
	api := Ref{Cluster: "east", Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "api"}
	const query = "group=apps&kind=Deployment&name=api&namespace=shop"

	g.Expect(To(TimelinePath, url.Values{"q": {""}})).To(Equal("/"))
	g.Expect(Commit("", "abc")).To(Equal("/?commit=abc"))
	g.Expect(Object(api)).To(Equal("/object?cluster=east&" + query))
	g.Expect(Change(api, "abc")).To(Equal("/change?cluster=east&commit=abc&" + query))
	g.Expect(Versions(api, "a", "b")).To(Equal("/object?cluster=east&from=a&" + query + "&to=b"))
	g.Expect(Absolute("https://backflow.example.com/", FleetPath)).To(Equal("https://backflow.example.com/fleet"))
}

func TestANameStaysOneParameter(t *testing.T) {
	g := NewWithT(t)
	const name = "a&kind=Secret#<b> |)\n"

	address, err := url.Parse(Object(Ref{Kind: "Role", Name: name}))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(address.Query()).To(Equal(url.Values{"kind": {"Role"}, "name": {name}}))
}
