package restore

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestADryRunCountsUnlessAnEarlierStepMayChangeIt(t *testing.T) {
	earlier := newEarlierSteps([]*Step{
		stepFor(Update, "Namespace shop"),
		stepFor(Create, "ServiceAccount shop/api"),
		stepFor(Create, "PriorityClass.scheduling.k8s.io high"),
		stepFor(Create, "Role.rbac.authorization.k8s.io shop/reader"),
		stepFor(Update, "ResourceQuota shop/limits"),
		stepFor(Update, "CustomResourceDefinition.apiextensions.k8s.io widgets.a.test"),
	})
	noAccount, noClass := forbidden("error looking up service account"), forbidden("no PriorityClass with name")
	unanswered := apierrors.NewInternalError(errors.New(`failed calling webhook "a.test"`))
	for _, c := range []struct {
		object, fields string
		err            error
		isProblem      bool
		want           string
	}{
		{"Pod shop/a", "spec: {serviceAccountName: api}", noAccount, false, "once the ServiceAccount shop/api is"},
		{"Pod shop/a", "spec: {serviceAccountName: other}", noAccount, true, "service account"},
		{"Pod shop/a", "spec: {priorityClassName: high}", noClass, false, "once the PriorityClass high is"},
		{"Pod shop/a", "spec: {priorityClassName: low}", noClass, true, "no PriorityClass"},
		{"Pod shop/a", "", forbidden("exceeded quota"), false, "once the ResourceQuota shop/limits is"},
		{"Pod shop/a", "", forbidden("violates PodSecurity"), false, "once the Namespace shop is"},
		{"Pod other/a", "", forbidden("violates PodSecurity"), true, "violates PodSecurity"},
		{"Pod other/a", "", forbidden("exceeded quota"), true, "exceeded quota"},
		{
			"RoleBinding.rbac.authorization.k8s.io shop/a", "roleRef: {kind: Role, name: reader}",
			apierrors.NewNotFound(schema.GroupResource{}, "reader"), false, "once the Role shop/reader is",
		},
		{"Widget.a.test shop/a", "", invalid("too long"), false, "once the CustomResourceDefinition"},
		{"Widget.a.test shop/a", "", invalid(`admission webhook "a" denied the request`), true, "denied"},
		{"Gadget.a.test shop/a", "", invalid("too long"), true, "hunter2"},
		{"Gadget.a.test shop/a", "", unanswered, true, "the webhook a.test does not answer"},
		{"Gadget.a.test shop/a", "", apierrors.NewTooManyRequests("later", 1), false, "did not judge it"},
		{"Secret shop/a", "", invalid("too long"), true, "its words are left out"},
	} {
		g := NewWithT(t)
		v := earlier.judgeAnswer(newTask(createOf(g, c.object, c.fields)), c.err)
		g.Expect(v.message).To(ContainSubstring(c.want), "%+v", c)
		g.Expect(v.isProblem).To(Equal(c.isProblem), "%+v", c)
	}
}
