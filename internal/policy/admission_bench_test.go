package policy

import "testing"

func BenchmarkAPolicy(b *testing.B) {
	checks := checksOf(b, Options{Policies: []File{{Text: policyWith(`validations: [
	  {expression: "object.spec.replicas <= 5"},
	  {expression: "object.spec.template.spec.containers.all(c, c.imagePullPolicy == 'IfNotPresent')"}]`)}}})
	o, folder := objectOf(b, threeReplicas), folderOf(b)
	b.ReportAllocs()
	for b.Loop() {
		if findings := checks.Judge(b.Context(), o, folder); len(findings) > 0 {
			b.Fatal(findings)
		}
	}
}
