package plainyaml

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

const deployment = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    example.com/script: |
      #!/bin/sh

        echo "a: b"
    example.com/short: |-
      one
  labels: {}
  name: api
spec:
  paused: false
  replicas: 3
  selector:
  template:
    spec:
      containers:
      - args:
        - --port=8080
        - "1.0"
        - 'a: b'
        env: []
        image: example.com/api:1.0
        name: api
        resources:
          limits:
            memory: 128Mi
      volumes:
        - name: data
          path: /data
        - null
`

func byLibrary(doc string) (value any, _ error) {
	data, err := yaml.YAMLToJSON([]byte(doc))
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &value)
	return value, err
}

// check reports whether the document was decoded.
func check(t *testing.T, doc string) bool {
	t.Helper()
	got, ok := Decode(doc)
	if ok {
		if want, err := byLibrary(doc); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q gives\n%#v\nbut the library gives\n%#v, %v", doc, got, want, err)
		}
	}
	return ok
}

func TestAMirrorsDocumentIsDecoded(t *testing.T) {
	if !check(t, deployment) {
		t.Error("it was refused")
	}
}

func TestRandomDocumentsAgreeWithTheLibrary(t *testing.T) {
	texts := strings.Split("a,b,c,d,a b,Y,no,On,NULL,null,~,true,True,0,7,007,-1,+1,1_0,0x1F,0o7,0b1,1e3,1.5,.5,.inf,"+
		"-.inf,9223372036854775807,9223372036854775808,2026-01-05,2026-01-05T09:00:00Z,1:30,100m,1.2.3,5%,-v,--x,---,"+
		"...,-,- a,a:,a: b,a:b,a #b,a#b,#a,&a,*a,!a,@a,%a,? a,<<,=,{},[],{a},[a],a[0],|,|-,|+,>,'a',\"a\",'a''b',"+
		`"a\n",'a\n',"a" b,",'',"",/a,^a,_,, a,a `, ",")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	decoded := 0
	for range 100_000 {
		var doc strings.Builder
		for line := range 1 + random.IntN(5) {
			if line > 0 {
				doc.WriteString(pick("", "", " ", "  ", "  ", "    ") + pick("", "", "", "- "))
			}
			key, text := pick("a", "b", "c", "d", pick(texts...)), pick("x", "|", pick(texts...))
			doc.WriteString(pick(key+": "+text, key+": "+text, key+":", key+":", text, "") + "\n")
		}
		if check(t, doc.String()) {
			decoded++
		}
	}
	if decoded < 10_000 {
		t.Errorf("only %d documents were decoded", decoded)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(deployment)
	f.Add("a:\n- b: |\n    c\n\n- 1\n")
	f.Fuzz(func(t *testing.T, doc string) { check(t, doc) })
}

func BenchmarkDecode(b *testing.B) {
	b.Run("plain", func(b *testing.B) {
		for b.Loop() {
			Decode(deployment)
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			_, _ = byLibrary(deployment)
		}
	})
}
