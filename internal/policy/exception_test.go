package policy

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestWhatAnExceptionCovers(t *testing.T) {
	g := NewWithT(t)
	now := time.Unix(1000, 0)
	id := manifest.ID{Group: "apps", Kind: "Deployment", Namespace: "shop-eu", Name: "api"}
	finding := Finding{Check: CheckPodSecurity, Rule: "hostPorts"}
	covers := func(e Exception, id manifest.ID) bool {
		e.Expires = now.Add(time.Second)
		return Exceptions{e}.Covering("prod", id, finding, now) != nil
	}
	for e, want := range map[Exception]bool{
		{Check: CheckPodSecurity}: true, {Check: CheckImages}: false,
		{Rule: "host*"}: true, {Rule: "host"}: false,
		{Cluster: "prod"}: true, {Cluster: "production"}: false,
		{Kind: "deployment"}: true, {Kind: "Deployment.apps"}: true, {Kind: "Deployment.example.com"}: false,
		{Kind: "*"}: true, {Kind: "*Set"}: false,
		{Namespace: "*-eu"}: true, {Namespace: "s*o*-*u"}: true, {Namespace: "shop-*-eu"}: false,
		{Namespace: "shop-eu", Name: "api"}: true, {Namespace: "shop-eu", Name: "web"}: false,
	} {
		g.Expect(covers(e, id)).To(Equal(want), "%+v", e)
	}
	g.Expect(covers(Exception{Namespace: "shop"}, manifest.ID{Kind: "Namespace", Name: "shop"})).To(BeTrue())
	g.Expect(covers(Exception{Namespace: "*"}, manifest.ID{Kind: "Node", Name: "a"})).To(BeFalse())
}

func TestExceptionsExpire(t *testing.T) {
	g := NewWithT(t)
	early, late := time.Unix(1000, 0), time.Unix(2000, 0)
	all := Exceptions{{Name: "a", Expires: early}, {Name: "*", Expires: late}}
	id := manifest.ID{Name: "a"}
	g.Expect(all.Covering("", id, Finding{}, early.Add(-time.Second))).To(Equal(&all[1]))
	g.Expect(all.Covering("", id, Finding{}, late)).To(BeNil())
	g.Expect(all.NextExpiry(early.Add(-time.Second))).To(Equal(early))
	g.Expect(all.NextExpiry(early)).To(Equal(late))
	g.Expect(all.NextExpiry(late)).To(BeZero())
}

func TestFaultyExceptionsAreRefused(t *testing.T) {
	g := NewWithT(t)
	expires := time.Unix(1000, 0)
	valid := Exception{Name: "a", Reason: "soon replaced", Expires: expires}
	g.Expect(Exceptions{valid}.Validate()).To(Succeed())
	for want, e := range map[string]Exception{
		"it has no reason":             {Name: "a", Reason: " ", Expires: expires},
		"it has no expiry":             {Name: "a", Reason: "a"},
		`"image" is no check`:          {Check: "image", Reason: "a", Expires: expires},
		"it would cover every finding": {Reason: "a", Expires: expires},
	} {
		g.Expect(Exceptions{valid, e}.Validate()).To(MatchError(HavePrefix("exceptions[1]: " + want)))
	}
}
