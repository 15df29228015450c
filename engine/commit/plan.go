package commit

import (
	"cmp"
	"slices"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

// plan is the queue as commits on top of one head. It changes nothing but the
// folders, which follow any tree, so a plan that fails is simply dropped.
type plan struct {
	pack   *remote.Pack
	tip    remote.Commit
	steps  []*step
	drafts map[*Target]*draft
}

// draft is a target's ledger as it will be once the plan has landed.
type draft struct {
	target  *Target
	prune   Prune
	past    *past
	records map[manifest.ID]record
}

func (d *draft) record(id manifest.ID) record {
	if r, ok := d.records[id]; ok {
		return r
	}
	return d.target.records[id]
}

// step is one batch being planned.
type step struct {
	*draft
	origin *batch
	// batch is a copy, because a full backlog changes the original.
	batch   batch
	message string

	// asked are the changes for the folder, and intents what each was to the writer.
	asked   []folder.Change
	intents []change

	written []change
	earlier earlierDocuments
	commit  remote.Hash
	// err is the first object's that could not be written.
	err error
}

func (w *Writer) plan(s Settings) (*plan, error) {
	p := &plan{pack: remote.NewPack(w.head.Commit), drafts: map[*Target]*draft{}}
	w.mu.Lock()
	for _, b := range w.queue {
		t := b.target
		if !t.joined {
			continue
		}
		if p.drafts[t] == nil {
			p.drafts[t], t.folder.Config = &draft{t, t.prune, t.past, map[manifest.ID]record{}}, t.config
		}
		p.steps = append(p.steps, &step{draft: p.drafts[t], origin: b, batch: *b, message: b.requestedMessage()})
	}
	w.mu.Unlock()

	for _, st := range p.steps {
		before := p.pack.Tip().Tree
		st.target.folder.Follow(before)
		if st.batch.snapshot != nil {
			st.applySnapshot(before)
		}
		for _, c := range st.batch.changes {
			st.applyChange(c)
		}
		st.write()
		after, err := st.target.folder.Tree()
		if err != nil {
			return nil, err
		}
		if after.Hash() == before.Hash() {
			continue
		}
		header := remote.Header{Author: st.batch.author.Person, Committer: s.Committer, When: st.batch.when, Message: st.message, Signer: s.Signer}
		if header.Author == (remote.Person{}) {
			header.Author = s.Committer
		}
		if header.Message == "" {
			header.Message = s.Templates.render(st, header.Author)
		}
		if err := p.pack.Commit(after, header); err != nil {
			return nil, err
		}
		st.commit = p.pack.Tip().Hash
	}
	p.tip = p.pack.Tip()
	return p, nil
}

func (st *step) idOf(obj *manifest.Object) manifest.ID {
	return st.target.folder.ID(obj.Type, obj.Namespace, obj.Name)
}

func (st *step) applyChange(c change) {
	// A retry is void if anything has happened to the object since it was queued.
	if f := st.record(st.idOf(c.object)).failure; st.batch.retry && (f == nil || f.change.object != c.object) {
		return
	}
	if c.op == watch.Delete {
		st.remove(c)
	} else {
		st.put(c, false, true)
	}
}

// put writes an object. Override also writes over a person's edit, and changed
// over an encrypted file that cannot be compared.
func (st *step) put(c change, override, changed bool) {
	f, id := st.target.folder, st.idOf(c.object)
	r := st.record(id)
	if r.object != nil && !r.owed() && (r.held || r.unverified) && !override {
		if changed = !f.Same(r.object, c.object); !changed {
			r.object = c.object
			st.records[id] = r
			return
		}
	}
	st.asked, st.intents = append(st.asked, folder.Change{Object: c.object, Previous: r.object, Rewrite: changed, Forced: c.forced}), append(st.intents, c)
}

// remove deletes a document if the prune mode, then and now, allows it.
func (st *step) remove(c change) {
	f, id := st.target.folder, st.idOf(c.object)
	if mode := min(c.prune, st.prune); mode == PruneNever || mode == PruneOnEvent && c.unobserved {
		st.records[id] = record{retained: f.Text(id) != ""}
		return
	}
	st.asked, st.intents = append(st.asked, folder.Change{Object: c.object, Delete: true}), append(st.intents, c)
}

// write hands the folder all changes at once, so that it renders once for them.
func (st *step) write() {
	st.written = slices.Grow(st.written, len(st.asked))
	texts := st.textsOfAsked()
	for i, outcome := range st.target.folder.Apply(st.asked) {
		c, r := st.intents[i], record{removed: outcome.Err == nil}
		if !st.asked[i].Delete {
			r = record{object: c.object, unverified: outcome.Result == folder.Unverified}
		}
		if err := cmp.Or(outcome.Err, outcome.Note); err != nil {
			r.failure = &failure{c, st.batch.author, err, outcome.Err == nil}
		}
		st.records[st.idOf(c.object)], st.err = r, cmp.Or(st.err, outcome.Err)
		if op, wrote := map[folder.Result]watch.Op{folder.Created: watch.Create, folder.Updated: watch.Update, folder.Deleted: watch.Delete}[outcome.Result]; wrote {
			c.op = op
			st.written = append(st.written, c)
			st.earlier.keep(st.idOf(c.object), texts[i])
		}
	}
	st.asked, st.intents = nil, nil
}
