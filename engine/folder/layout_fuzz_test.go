package folder

import "testing"

func FuzzPlacementTemplate(f *testing.F) {
	f.Add(string(builtInTemplate), "system:a", "..")
	f.Add("{group}./{namespace}-{name}.yml", "CON", "con")
	f.Fuzz(func(t *testing.T, text, name, other string) {
		if text == "" || name == "" || other == "" || (Layout{Default: text}).Validate(nil, false) != nil {
			return
		}
		got := template(text).expand(live(secrets, name), true)
		if clean, err := CleanPath(got); err != nil || clean != got || !isYAML(got) {
			t.Fatalf("%q is no safe path of a YAML file: %v", got, err)
		}
		if name != other && template(text).separatesNames(*secrets) && got == template(text).expand(live(secrets, other), true) {
			t.Fatalf("two Secrets share %q", got)
		}
	})
}
