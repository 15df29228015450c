package engine

import (
	"reflect"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/internal/checkpointer"
)

// updatePlan says what a new spec takes to apply. Its fields are in the order of the steps.
type updatePlan struct {
	configureTarget bool
	adopt           bool
	setRules        bool
	// force comes before the subscription's update, so that the first snapshots after a restart are the forced ones.
	force              checkpointer.Force
	updateSubscription bool
	// resnapshot comes after it, so that only what is still selected is written in the new way.
	resnapshot bool
}

// planUpdate compares a spec with the one before it, which is nil for a new mirror. Force is what the change of
// the checkpoint's triggers asks for.
func planUpdate(old, spec *Spec, force checkpointer.Force) updatePlan {
	if old == nil {
		if spec.Fresh {
			force = checkpointer.ForceAll
		}
		return updatePlan{
			configureTarget: true, adopt: spec.Adopt, setRules: true, force: force, updateSubscription: true,
		}
	}
	writingChanged := old.Prune != spec.Prune || !spec.writesLike(old)
	rulesChanged := !reflect.DeepEqual(old.Rules, spec.Rules)
	watchingChanged := old.Encrypted != spec.Encrypted || old.NamespaceLabels != spec.NamespaceLabels ||
		old.Limit != spec.Limit
	return updatePlan{
		configureTarget:    writingChanged,
		adopt:              spec.Adopt,
		setRules:           rulesChanged,
		force:              force,
		updateSubscription: writingChanged || rulesChanged || watchingChanged,
		resnapshot:         writingChanged && len(old.Rules) > 0,
	}
}

// update makes the mirror's stages fit a spec.
func (m *Mirror) update(spec Spec) {
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.spec
	m.spec = &spec
	m.tracker.Configure(spec.triggers(), func(force checkpointer.Force) {
		m.executeUpdate(planUpdate(old, &spec, force), &spec)
	})
}

func (m *Mirror) executeUpdate(plan updatePlan, spec *Spec) {
	if plan.configureTarget {
		m.target.Configure(spec.folderConfig(m), spec.Prune)
		m.target.SetApplierManagers(spec.ApplierManagers)
	}
	if plan.adopt {
		m.target.Adopt()
	}
	if plan.setRules {
		m.target.SetRules(spec.Rules)
	}
	switch plan.force {
	case checkpointer.ForceAll:
		m.subscription.Resnapshot(func(catalog.Type) bool { return true })
	case checkpointer.ForceSensitive:
		m.subscription.Resnapshot(m.sensitive.Has)
	}
	if plan.updateSubscription {
		m.subscription.Update(spec.watchSpec(m.sensitive))
	}
	if plan.resnapshot {
		m.subscription.Resnapshot(nil)
	}
}

// currentSpec waits for an update that is under way. It returns nil before the first one.
func (m *Mirror) currentSpec() *Spec {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.spec
}
