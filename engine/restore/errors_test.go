package restore

import (
	"errors"
	"io"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func forbidden(message string) error {
	return apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New(message))
}

func TestWhatAnErrorMeans(t *testing.T) {
	const overQuota = "exceeded quota: a, requested: pods=1, "
	for _, c := range []struct {
		name                          string
		err                           error
		transient, immutable, blocked bool
	}{
		{name: "a type is not served", err: apierrors.NewNotFound(schema.GroupResource{}, "a"), transient: true},
		{name: "a busy server", err: apierrors.NewTooManyRequests("later", 1), transient: true},
		{name: "a lost connection", err: io.EOF, transient: true},
		{name: "a quota is not counted yet", err: forbidden("status unknown for quota"), transient: true},
		{name: "RBAC", err: forbidden("User a cannot create")},
		{name: "an invalid value", err: invalid("too long")},
		{name: "an immutable field", err: invalid("field is immutable"), immutable: true},
		{name: "another wording", err: invalid("may not change once set"), immutable: true},
		{name: "a taken name", err: apierrors.NewAlreadyExists(schema.GroupResource{}, "a"), blocked: true},
		{name: "a taken port", err: invalid("provided port is already allocated"), blocked: true},
		{name: "a full quota", err: forbidden(overQuota + "used: pods=2, limited: pods=2"), blocked: true},
		{name: "an overdrawn quota", err: forbidden(overQuota + "used: cpu=2500m,pods=1, limited: cpu=2,pods=1")},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(isTransient(c.err)).To(Equal(c.transient))
			g.Expect(immutableField(c.err) == "spec.value").To(Equal(c.immutable))
			g.Expect(isBlockedByOriginal(c.err)).To(Equal(c.blocked))
		})
	}
}

func TestRedact(t *testing.T) {
	g := NewWithT(t)
	g.Expect(redact(nil, true)).To(Succeed())
	g.Expect(redact(invalid("too long"), false)).To(MatchError(ContainSubstring("hunter2")))
	g.Expect(redact(invalid("too long"), true).Error()).To(And(
		ContainSubstring("spec.value: FieldValueInvalid"), Not(ContainSubstring("hunter2"))))
	g.Expect(redact(forbidden("a webhook dislikes hunter2"), true).Error()).To(And(
		HavePrefix("the cluster answered 403 Forbidden; "), Not(ContainSubstring("hunter2"))))
	g.Expect(redact(forbidden("User a cannot create"), true)).To(MatchError(ContainSubstring("cannot create")))
}
