package manifest

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheNoteOfTheVersionLastWritten(t *testing.T) {
	const beta, stable = "networking.k8s.io/v1beta1", "networking.k8s.io/v1"
	entry := func(manager, apiVersion string, second int, rest string) string {
		return fmt.Sprintf(`{manager: %s, apiVersion: %s, time: "2026-01-01T00:00:0%dZ", %s}`,
			manager, apiVersion, second, rest)
	}
	write := func(manager, apiVersion string, second int) string {
		return entry(manager, apiVersion, second, `fieldsV1: {"f:spec": {}}`)
	}
	old := write("helm", beta, 1)
	for _, test := range []struct {
		name    string
		entries []string
		want    string
	}{
		{"no managedFields", nil, ""},
		{"a stable version", []string{write("helm", stable, 1)}, ""},
		{"a beta version", []string{old}, beta},
		{"a group that the kind has left", []string{write("helm", "extensions/v1beta1", 1)}, "extensions/v1beta1"},
		{"a custom resource's beta version", []string{write("helm", "gateway.networking.k8s.io/v1beta1", 1)}, ""},
		{"then a stable one", []string{old, write("kubectl", stable, 2)}, ""},
		{"after a stable one", []string{old, write("kubectl", stable, 0)}, beta},
		{"one client moves within a second", []string{write("helm", stable, 1), old}, ""},
		{"two clients write within a second", []string{write("flux", stable, 1), old}, beta},
		{"then the control plane", []string{old, write("kube-controller-manager", stable, 2)}, beta},
		{"then a restore", []string{old, write(RestoreManager, stable, 2)}, beta},
		{"only the control plane", []string{write("kube-apiserver", beta, 1)}, ""},
		{"then a scale", []string{old, entry("keda", stable, 2, `subresource: scale, fieldsV1: {"f:spec": {}}`)}, beta},
		{
			"then a finalizer",
			[]string{old, entry("lb", stable, 2, `fieldsV1: {"f:metadata": {"f:finalizers": {}}}`)}, beta,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			live := "metadata: {name: a, managedFields: [" + strings.Join(test.entries, ", ") + "]}"
			obj := newObject(t, "networking.k8s.io/Ingress", live)
			noted, plain := parse(t, obj.YAML()), parse(t, obj.YAML())
			if got := TakeNote(plain); got != (Note{WrittenAsNote, test.want}) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if field := Difference(noted, plain, nil) + Difference(plain, noted, nil); field != "" {
				t.Errorf("the note is a difference in %s", field)
			}
			if obj.Checksum() != newObject(t, "networking.k8s.io/Ingress", "metadata: {name: a}").Checksum() {
				t.Error("the note changes the checksum")
			}
		})
	}
}

func TestAFileInTheVersionLastWrittenHasNoNote(t *testing.T) {
	live := parse(t, "apiVersion: batch/v1beta1\n"+
		`metadata: {managedFields: [{manager: helm, apiVersion: batch/v1beta1, fieldsV1: {"f:spec": {}}}]}`)
	if got := noteOf("batch", "CronJob", live, readManagedFields(mapAt(live, "metadata"))).value; got != "" {
		t.Errorf("got the note %q", got)
	}
}
