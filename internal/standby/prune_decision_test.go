package standby

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/engine/compare"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// ids reads names of ConfigMaps, or KIND.GROUP/NAME.
func ids(text string) (all []manifest.ID) {
	for field := range strings.FieldsSeq(text) {
		id := manifest.ID{Kind: "ConfigMap", Name: field}
		if kind, name, found := strings.Cut(field, "/"); found {
			id.Kind, id.Group, _ = strings.Cut(kind, ".")
			id.Name = name
		}
		all = append(all, id)
	}
	return all
}

// inventoryOf has the objects that were applied, and those that were found as they should be.
func inventoryOf(applied, found string) Inventory {
	i := Inventory{}.clone()
	for _, id := range ids(applied) {
		i.entries[id] = entry{UID: types.UID("uid-" + id.Name)}
	}
	for _, id := range ids(found) {
		i.entries[id] = entry{}
	}
	return i
}

func whole(present string) folderView {
	return folderView{commit: "1", present: ids(present), isWhole: true, excludes: func(id manifest.ID) bool {
		return id.Name == "hidden"
	}}
}

func after(i Inventory, view folderView) Inventory {
	next, _ := i.follow(view, nil)
	return next
}

func TestWhatMayBePruned(t *testing.T) {
	const data = "CustomResourceDefinition.apiextensions.k8s.io/a Namespace/a " +
		"PersistentVolume/a PersistentVolumeClaim/a"
	partial := whole("a")
	partial.isWhole, partial.absent = false, ids("b")
	for name, c := range map[string]struct {
		applied, found string
		view           folderView
		rivals         Rivals
		removed, kept  string
	}{
		"what was applied":        {applied: "a b", view: whole("a"), removed: "b"},
		"not what was only found": {applied: "a", found: "b", view: whole("a")},
		"not what holds data":     {applied: "a " + data, view: whole("a"), kept: data},
		"not what Git still has":  {applied: "a hidden", view: whole("a")},
		"not what was not read":   {applied: "a b c", view: partial, removed: "b"},
		"not what a younger rival has": {
			applied: "a b", view: whole("a"), rivals: Rivals{{Name: "x", Inventory: inventoryOf("", "b")}},
		},
	} {
		g := NewWithT(t)
		next, kept := inventoryOf(c.applied, c.found).follow(c.view, c.rivals)
		g.Expect(next.keysIn(removed)).To(Equal(ids(c.removed)), name)
		g.Expect(kept).To(Equal(ids(c.kept)), name)
	}
}

func TestAPruneOfMoreThanAThirdAsks(t *testing.T) {
	enabled := PruneOptions{Enabled: true}
	for name, c := range map[string]struct {
		folders       []string
		options       PruneOptions
		unsearched    []string
		proceed, asks bool
		refuses       bool
	}{
		"nothing":            {folders: []string{"a b c d e f"}, options: enabled},
		"prune is off":       {folders: []string{"a b c d e"}},
		"a third":            {folders: []string{"a b c d"}, options: enabled, proceed: true},
		"more":               {folders: []string{"a b c"}, options: enabled, asks: true},
		"more, in two steps": {folders: []string{"a b c d", "a b c"}, options: enabled, asks: true},
		"additions hide nothing": {
			folders: []string{"a b c g h i j k", "a b c g h i j k"}, options: enabled, asks: true,
		},
		"some come back": {folders: []string{"a", "a b c d"}, options: enabled, proceed: true},
		"an unread file": {
			folders: []string{"a b c d e"}, options: enabled, unsearched: []string{"a link"}, refuses: true,
		},
	} {
		inventory := inventoryOf("a b c d e f", "")
		for _, present := range c.folders {
			inventory = after(inventory, whole(present))
		}
		verdict := decidePrune(inventory, c.options, c.unsearched)
		NewWithT(t).Expect([]bool{verdict.proceed, verdict.ask != nil, verdict.refusal != nil}).
			To(Equal([]bool{c.proceed, c.asks, c.refuses}), name)
	}
}

func TestAnApprovalIsForOnePrune(t *testing.T) {
	g := NewWithT(t)
	start := inventoryOf("a b c", "")
	asked := after(start, whole("a"))
	options := PruneOptions{Enabled: true}
	options.Approved = []string{decidePrune(asked, options, nil).ask.Code}
	later := whole("a")
	later.commit = "2"
	g.Expect(decidePrune(asked, options, nil).proceed).To(BeTrue())
	g.Expect(decidePrune(after(asked, later), options, nil).proceed).To(BeTrue(), "after an unrelated commit")
	g.Expect(decidePrune(after(start, later), options, nil).proceed).To(BeFalse(), "the same mistake again")
	g.Expect(decidePrune(after(asked, whole("d")), options, nil).proceed).To(BeFalse(), "one object more")
}

func TestTheOlderRivalGetsAnObject(t *testing.T) {
	g := NewWithT(t)
	rivals := Rivals{
		{Name: "oldest", IsOlder: true, Inventory: after(inventoryOf("a c", ""), whole("a"))},
		{Name: "older", IsOlder: true, Inventory: inventoryOf("a", "b")},
		{Name: "younger", Inventory: inventoryOf("d", "")},
	}
	own, _ := inventoryOf("a b c d", "").follow(whole("a b c d"), rivals)
	g.Expect(rivals.Conflicts(own)).To(Equal([]Conflict{{ids("a")[0], "oldest"}, {ids("b")[0], "older"}}))
	g.Expect(after(own, whole("e")).keysIn(removed)).To(Equal(ids("c d")), "what was lost is no longer its own")
}

func TestAnInterruptedCreateIsRemembered(t *testing.T) {
	g := NewWithT(t)
	intended := after(inventoryOf("old", "a b c"), whole("a b c"))
	for _, id := range ids("a b") {
		intended.edit(id, func(e *entry) { e.Creating = true })
	}
	data, err := json.Marshal(intended)
	g.Expect(err).NotTo(HaveOccurred())
	var loaded Inventory
	g.Expect(json.Unmarshal(data, &loaded)).To(Succeed())
	g.Expect(loaded.Equal(intended)).To(BeTrue())

	exists := &objects.Object{Live: &manifest.Object{UID: "uid"}}
	all := ids("a b c")
	loaded.settleCreates([]compare.Difference{{ID: all[0], Theirs: exists}, {ID: all[1]}, {ID: all[2], Theirs: exists}})
	g.Expect(loaded.isCreating()).To(BeFalse())
	g.Expect(after(loaded, whole("d")).keysIn(removed)).To(Equal(slices.Concat(all[:1], ids("old"))))
}
