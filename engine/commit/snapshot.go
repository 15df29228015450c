package commit

import (
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

func (st *step) applySnapshot(tree *remote.Tree) {
	s := st.batch.snapshot
	standing := st.standing(tree)
	st.forgetUnlisted()
	for _, obj := range s.Deleted {
		// A terminating object is listed again and again, but is deleted once.
		if id := st.idOf(obj); standing[id] || st.record(id).held && st.record(id).object == nil {
			st.records[id] = record{held: true, retained: true}
		} else {
			st.remove(change{op: watch.Delete, object: obj, prune: st.batch.prune, gone: obj.Deleting})
		}
	}
	// The sweep must not meet these again.
	st.write()
	for _, l := range s.Listed {
		for _, obj := range l.Selected {
			st.putListed(l, obj, standing[st.idOf(obj)])
		}
		for _, obj := range st.absent(l) {
			st.sweep(l, obj, standing[st.idOf(obj)], true)
		}
		// An object that left its selector was deleted too, as far as the folder goes.
		for _, name := range l.Others {
			obj := (&manifest.Object{Type: s.Type, Namespace: l.Namespace, Name: name}).Bare()
			if id := st.idOf(obj); st.target.folder.Text(id) != "" && st.wasDeleted(id) {
				st.sweep(l, obj, false, false)
			}
		}
	}
	if len(s.Listed) > 0 && st.only == nil && !st.noSOPSConfig {
		st.target.folder.WriteSOPSConfig()
	}
}

func (st *step) putListed(l watch.Listing, obj *manifest.Object, standing bool) {
	id := st.idOf(obj)
	if l.ResumeFrom == "" || l.Forced {
		known := st.record(id).object
		st.put(change{object: obj, forced: l.Forced}, l.First || l.Forced, l.Forced || known != nil && !st.target.folder.Same(known, obj))
		return
	}
	// A restart writes what the live changes would have, had they been seen.
	op := watch.Update
	if st.target.folder.Text(id) == "" {
		op = watch.Create
	}
	touched := !watch.NotAfter(obj.ResourceVersion, l.ResumeFrom)
	if standing || l.Operations&op == 0 && (touched || op == watch.Update) {
		st.records[id] = record{object: obj, held: standing}
		return
	}
	st.put(change{object: obj}, true, touched)
}

func (st *step) sweep(l watch.Listing, obj *manifest.Object, standing, gone bool) {
	id := st.idOf(obj)
	r := st.record(id)
	_, refused := r.refusal()
	if r.failure != nil && r.object == nil && (!refused || !l.Forced) {
		return
	}
	held := standing || r.held && r.object == nil && !l.First && !l.Forced
	if held || l.Doubtful || l.Operations&watch.Delete == 0 {
		st.records[id] = record{held: held, retained: true}
		return
	}
	st.remove(change{op: watch.Delete, object: obj, prune: st.batch.prune, unobserved: !st.wasDeleted(id),
		gone: gone, forced: l.Forced})
}

// wasDeleted reports whether a delete was observed, which a rewritten branch may have undone.
func (st *step) wasDeleted(id manifest.ID) bool {
	return st.record(id).removed || slices.Contains(st.target.tombstones, hashID(id))
}

// absent lists the objects that have a document in a listed namespace, and do not exist.
func (st *step) absent(l watch.Listing) []*manifest.Object {
	t := st.batch.snapshot.Type
	exists := make(map[string]bool, len(l.Selected)+len(l.Others))
	for _, obj := range l.Selected {
		exists[obj.Name] = true
	}
	for _, name := range l.Others {
		exists[name] = true
	}
	var absent []*manifest.Object
	for _, name := range st.target.folder.Names(t, l.Namespace) {
		if !exists[name] {
			absent = append(absent, (&manifest.Object{Type: t, Namespace: l.Namespace, Name: name}).Bare())
		}
	}
	return absent
}

// standing finds people's edits in the first snapshots after a restart.
func (st *step) standing(tree *remote.Tree) map[manifest.ID]bool {
	if st.past == nil {
		return nil
	}
	s := st.batch.snapshot
	objects := map[manifest.ID]*manifest.Object{}
	for _, l := range s.Listed {
		if l.ResumeFrom == "" || l.Forced {
			continue
		}
		for _, obj := range l.Selected {
			objects[st.idOf(obj)] = obj
		}
		for _, obj := range st.absent(l) {
			objects[st.idOf(obj)] = nil
		}
	}
	return st.peoplesEdits(tree, objects)
}

// forgetUnlisted drops the records of objects that the snapshot no longer
// selects. Those of absent objects stay, for the sweep to judge.
func (st *step) forgetUnlisted() {
	s := st.batch.snapshot
	// selected is nil for a dropped namespace.
	selected, others := map[string]map[string]bool{}, map[manifest.ID]bool{}
	for _, namespace := range s.Dropped {
		selected[namespace] = nil
	}
	for _, l := range s.Listed {
		selected[l.Namespace] = make(map[string]bool, len(l.Selected))
		for _, obj := range l.Selected {
			selected[l.Namespace][obj.Name] = true
		}
		for _, name := range l.Others {
			others[st.target.folder.ID(s.Type, l.Namespace, name)] = true
		}
	}
	like := st.target.folder.ID(s.Type, "", "")
	for _, records := range []map[manifest.ID]record{st.target.records, st.records} {
		for id := range records {
			names, covered := selected[id.Namespace]
			if !covered || id.Kind != like.Kind || id.Group != like.Group || id.Version != like.Version || names[id.Name] {
				continue
			}
			r := st.record(id)
			// A delete that could not be written is still owed.
			if owed := r.object == nil && (r.failure != nil || r.removed); !owed && (names == nil || r.object != nil || others[id]) {
				st.records[id] = record{}
			}
		}
	}
}
