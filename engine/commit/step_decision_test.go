package commit

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
)

func TestWhatADeleteDoes(t *testing.T) {
	obj := configMap("a", "1")
	namespace := bareObject(&catalog.Type{Kind: "Namespace"}, "", "shop")
	observed := func(prune Prune) change { return change{object: obj, prune: prune, gone: true} }
	unobserved := func(prune Prune) change { return change{object: obj, prune: prune, gone: true, unobserved: true} }
	for name, c := range map[string]struct {
		change     change
		current    Prune
		ownsFolder bool
		want       deleteAction
	}{
		"Never":                          {observed(PruneNever), PruneNever, true, retainDocument},
		"OnEvent":                        {observed(PruneOnEvent), PruneOnEvent, true, removeDocument},
		"OnEvent, unobserved":            {unobserved(PruneOnEvent), PruneOnEvent, true, retainDocument},
		"Always, unobserved":             {unobserved(PruneAlways), PruneAlways, true, removeDocument},
		"the mode was stricter":          {observed(PruneNever), PruneAlways, true, retainDocument},
		"the mode has become stricter":   {observed(PruneAlways), PruneNever, true, retainDocument},
		"an unproven folder":             {observed(PruneAlways), PruneAlways, false, removeDocument},
		"an unproven folder, unobserved": {unobserved(PruneAlways), PruneAlways, false, retainDocument},
		"a deleted Namespace": {
			change{object: namespace, prune: PruneOnEvent, gone: true}, PruneOnEvent, true, removeAfterChildren,
		},
		"a Namespace that left its selector": {
			change{object: namespace, prune: PruneOnEvent}, PruneOnEvent, true, removeDocument,
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(decideDelete(c.change, c.current, c.ownsFolder)).To(Equal(c.want))
		})
	}
}

func TestWhichDocumentsWaitForTheirObjectToChange(t *testing.T) {
	obj := configMap("a", "1")
	for name, c := range map[string]struct {
		record record
		want   bool
	}{
		"a plain one":                    {record{object: obj}, false},
		"an edited one":                  {record{object: obj, edited: true}, true},
		"one that cannot be compared":    {record{object: obj, unverified: true}, true},
		"an edited one with no object":   {record{edited: true}, false},
		"an edited one that is to retry": {record{object: obj, edited: true, failure: &failure{}}, false},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(waitsForChange(c.record)).To(Equal(c.want)) })
	}
}

func TestWhatCountsAsAChangeOfAnObject(t *testing.T) {
	one, two := configMap("a", "1"), configMap("a", "2")
	setByTool := manifest.New(configMapType, manifest.Map{
		"metadata": manifest.Map{"namespace": "shop", "name": "a", "managedFields": []any{manifest.Map{
			"manager":   "tool",
			"operation": "Update",
			"fieldsV1":  manifest.Map{"f:data": manifest.Map{"f:value": manifest.Map{}}},
		}}},
		"data": manifest.Map{"value": "1"},
	}, []string{"tool"})
	ignorePath := []manifest.Ignore{{Paths: []string{"/data/value"}}}
	ignoreTool := []manifest.Ignore{{Managers: []string{"tool"}}}
	for name, c := range map[string]struct {
		ignore   []manifest.Ignore
		recorded *manifest.Object
		change   change
		want     bool
	}{
		"the same content":                {nil, one, change{object: configMap("a", "1")}, false},
		"other content":                   {nil, one, change{object: two}, true},
		"there and back":                  {nil, one, change{object: one, replaced: two}, true},
		"only the version last written":   {nil, writtenAs("apps/v1beta1", "1"), change{object: one}, false},
		"an ignored field":                {ignorePath, one, change{object: two}, false},
		"an ignored manager's field":      {ignoreTool, two, change{object: setByTool}, false},
		"a field taken from that manager": {ignoreTool, setByTool, change{object: two}, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := folder.New("live")
			f.Ignore = c.ignore
			NewWithT(t).Expect(changesObject(f, c.recorded, c.change)).To(Equal(c.want))
		})
	}
}

func TestWhenARetryIsStale(t *testing.T) {
	retried := change{object: configMap("a", "1")}
	for name, c := range map[string]struct {
		record record
		want   bool
	}{
		"its failure is the last": {record{failure: &failure{change: retried}}, false},
		"a later change failed":   {record{failure: &failure{change: change{object: configMap("a", "2")}}}, true},
		"a change was written":    {record{object: retried.object}, true},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(isStaleRetry(c.record, retried)).To(Equal(c.want)) })
	}
}

func TestTheRecordAfterAWrite(t *testing.T) {
	obj := configMap("a", "1")
	update, remove := change{op: watch.Update, object: obj}, change{op: watch.Delete, object: obj}
	alice := person("alice")
	err := errors.New("no")
	for name, c := range map[string]struct {
		change  change
		outcome folder.Outcome
		want    record
	}{
		"written":      {update, folder.Outcome{Result: folder.Updated}, record{object: obj}},
		"not compared": {update, folder.Outcome{Result: folder.Unverified}, record{object: obj, unverified: true}},
		"removed":      {remove, folder.Outcome{Result: folder.Deleted}, record{removed: true}},
		"not removed":  {remove, folder.Outcome{Err: err}, record{failure: &failure{remove, alice, err, false}}},
		"not written": {
			update, folder.Outcome{Err: err},
			record{object: obj, failure: &failure{update, alice, err, false}},
		},
		"written without a field": {
			update, folder.Outcome{Result: folder.Updated, Note: err},
			record{object: obj, failure: &failure{update, alice, err, true}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(recordAfterWrite(c.change, alice, c.outcome)).To(Equal(c.want))
		})
	}
}
