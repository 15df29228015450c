package commit

import (
	"cmp"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/watch"
)

// plan is the queue as commits on top of one head. It changes nothing but the
// folders, which follow any tree, so a plan that fails is simply dropped.
type plan struct {
	trial  trial
	pack   *remote.Pack
	tip    remote.Commit
	steps  []*step
	drafts map[*Target]*draft
	// commits counts the steps that made one.
	commits int
}

// partial reports whether the steps left objects out, so that their batches must be planned again.
func (p *plan) partial() bool { return p.trial.objects != nil }

// firstCommit returns the first step that made a commit, or nil.
func (p *plan) firstCommit() *step {
	for _, st := range p.steps {
		if !st.commit.IsZero() {
			return st
		}
	}
	return nil
}

// draft is a target's ledger as it will be once the plan has landed, with the settings that the plan was made under.
type draft struct {
	target  *Target
	prune   Prune
	rules   []watch.Rule
	past    *past
	records map[manifest.ID]record

	// foreign is set if the folder is another cluster's. See Target.proven and Target.sourceRecord for the others.
	foreign error
	proven  bool
	source  string
	// noSOPSConfig is true if the remote has refused that file.
	noSOPSConfig bool
	// only, unless nil, are the objects that may be written.
	only   map[manifest.ID]bool
	effort effort
	// slow is true if batches were left for the next plan.
	slow bool
}

func (t *Target) newDraft(trial trial) *draft {
	t.folder.Config = t.config
	d := &draft{target: t, prune: t.prune, rules: t.rules, past: t.past, records: map[manifest.ID]record{},
		foreign: t.foreign(), proven: t.proven(), source: t.sourceRecord(), noSOPSConfig: t.refusals.sopsConfig != nil}
	if trial.objects != nil {
		d.only = map[manifest.ID]bool{}
		for _, key := range trial.objects {
			if key.target == t {
				d.only[key.id] = true
			}
		}
	}
	return d
}

func (d *draft) record(id manifest.ID) record {
	if r, ok := d.records[id]; ok {
		return r
	}
	return d.target.records[id]
}

// step is one commit being planned.
type step struct {
	*draft
	// origins are its batches in the queue. Only a first snapshot has more than one.
	origins []*batch
	// batch is a copy of the first, because a full backlog changes the original.
	batch   batch
	message string

	// asked are the changes for the folder, and intents what each was to the writer.
	asked          []folder.Change
	intents        []change
	deletedParents []change

	written []change
	earlier earlierDocuments
	commit  remote.Hash
	// err is the first object's that could not be written.
	err error
}

func (w *Writer) plan(s Settings, trial trial) (*plan, error) {
	p := &plan{trial: trial, pack: remote.NewPack(w.head.Commit), drafts: map[*Target]*draft{}}
	steps := w.steps(p, s.Templates.perType)
	if trial.probe && len(steps) > 0 {
		header := remote.Header{Author: s.Committer, Committer: s.Committer, When: time.Now(), Signer: s.Signer,
			Message: s.Templates.renderProbe(steps[0].target.options)}
		err := p.pack.Commit(w.head.Tree, header)
		p.tip = p.pack.Tip()
		return p, err
	}
	for _, st := range steps {
		if trial.commits > 0 && p.commits == trial.commits {
			break
		}
		if st.slow = st.slow || st.effort.tooSlow(); st.slow {
			continue
		}
		started := time.Now()
		if err := p.add(st, s); err != nil {
			return nil, err
		}
		if st.batch.snapshot == nil {
			st.effort = effort{st.effort.spent + time.Since(started), st.effort.done + 1, st.effort.left - 1}
		}
	}
	p.tip = p.pack.Tip()
	return p, nil
}

// steps copies from the queue what a plan needs, so that it can be made without the lock.
func (w *Writer) steps(p *plan, perType bool) (steps []*step) {
	w.mu.Lock()
	defer w.mu.Unlock()
	queue := w.queue
	if at := slices.IndexFunc(queue, func(b *batch) bool { return b.retest }); at >= 0 && p.trial.commits == 0 {
		queue = queue[at : at+1]
	}
	groups := groupBatches(queue)
	if perType {
		groups = slices.Collect(slices.Chunk(slices.Clone(queue), 1))
	}
	for _, group := range groups {
		b, t := group[0], group[0].target
		if !t.joined {
			continue
		}
		if p.drafts[t] == nil {
			p.drafts[t] = t.newDraft(p.trial)
		}
		if b.snapshot == nil {
			p.drafts[t].effort.left++
		}
		steps = append(steps, &step{draft: p.drafts[t], origins: group, batch: *b, message: b.requestedMessage()})
	}
	return steps
}

// add applies a step to its folder, and commits the result if that differs.
func (p *plan) add(st *step, s Settings) error {
	p.steps = append(p.steps, st)
	if st.foreign != nil {
		st.err = st.foreign
		return nil
	}
	before := p.pack.Tip().Tree
	st.target.folder.Follow(before)
	for _, snapshot := range st.snapshots() {
		st.batch.snapshot = snapshot
		st.applySnapshot(before)
	}
	for _, c := range st.batch.changes {
		st.applyChange(c)
	}
	st.write()
	st.removeParents()
	after, err := st.target.folder.Tree()
	if err != nil || after.Hash() == before.Hash() {
		return err
	}
	header := remote.Header{Author: cmp.Or(st.batch.author.Person, s.Committer), Committer: s.Committer,
		When: st.batch.when, Message: st.message, Source: st.source, Signer: s.Signer}
	if header.Message == "" {
		header.Message = s.Templates.render(st, header.Author)
	}
	if err := p.pack.Commit(after, header); err != nil {
		return err
	}
	st.commit = p.pack.Tip().Hash
	p.commits++
	return nil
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
		// An object that changed and changed back, as in a quick rollback, has changed too.
		changed = !f.Same(r.object, c.object) || c.replaced != nil && !f.Same(c.replaced, c.object)
		if !changed {
			r.object = c.object
			st.records[id] = r
			return
		}
	}
	st.ask(folder.Change{Object: c.object, Previous: r.object, Rewrite: changed, Forced: c.forced}, c)
}

// remove deletes a document if the prune mode, then and now, allows it.
func (st *step) remove(c change) {
	f, id := st.target.folder, st.idOf(c.object)
	switch mode := min(c.prune, st.prune); {
	case mode == PruneNever, c.unobserved && (mode == PruneOnEvent || !st.proven):
		st.records[id] = record{retained: f.Text(id) != ""}
	case c.gone && (isCRD(c.object.Type) || isNamespace(c.object.Type)):
		st.deletedParents = append(st.deletedParents, c)
	default:
		st.ask(folder.Change{Object: c.object, Delete: true}, c)
	}
}

// ask adds a change to those for the folder, unless the remote has refused it or the plan is for other objects.
func (st *step) ask(asked folder.Change, c change) {
	if st.only != nil && !st.only[st.idOf(c.object)] || st.setAside(asked, c) {
		return
	}
	st.asked, st.intents = append(st.asked, asked), append(st.intents, c)
}

// write hands the folder all changes at once, so that it renders once for them.
func (st *step) write() {
	if len(st.asked) == 0 {
		return
	}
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
