package restriction

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheSmallestQuotaHolds(t *testing.T) {
	g := NewWithT(t)
	g.Expect(setOfSpecs(t, "maxObjects: 5").MaxTargets()).To(BeNil())
	set := setOfSpecs(t, "maxTargets: 3, maxObjects: 5", "maxTargets: 0", "maxObjects: 9")
	g.Expect(set.MaxTargets().Max).To(BeZero())
	g.Expect(refusingField(set.MaxTargets().RefuseTarget())).To(Equal("b/maxTargets"))
	g.Expect(set.MaxObjects().Max).To(Equal(5))
	g.Expect(refusingField(set.MaxObjects().RefuseObjects(SelectedObjects))).To(Equal("a/maxObjects"))
}

func TestAStoredRefusalGivesItsExcess(t *testing.T) {
	g := NewWithT(t)
	quota := setOfSpecs(t, "maxObjects: 5").MaxObjects()
	for _, excess := range []Excess{SelectedObjects, UnselectedObjects} {
		g.Expect(quota.ExcessIn(quota.RefuseObjects(excess).Error())).To(Equal(excess))
	}
	g.Expect(quota.ExcessIn(quota.RefuseTarget().Error())).To(Equal(NoExcess))
}

func TestWhichTargetsFitInMaxObjects(t *testing.T) {
	for name, test := range map[string]struct {
		counts []int
		want   []bool
	}{
		"exactly the limit":           {[]int{4, 6}, []bool{true, true}},
		"one more":                    {[]int{4, 7}, []bool{true, false}},
		"the oldest alone is too big": {[]int{11, 10}, []bool{false, true}},
		"a small one after a big one": {[]int{8, 3, 2, 0}, []bool{true, false, true, true}},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(Allocate(10, test.counts)).To(Equal(test.want)) })
	}
}
