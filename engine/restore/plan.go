package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// Options say what a restore may do.
type Options struct {
	// Prune deletes the extra objects, and needs a scope that is not whole.
	Prune bool
	// Force replaces an object whose immutable field differs.
	Force bool
	// AllowDataLoss lets those two remove a Namespace, a CRD, a PersistentVolume or a claim.
	AllowDataLoss bool
	SkipJobs      bool
}

// Action is what a step does.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Step is what is to be done to one object.
type Step struct {
	*Difference
	Action Action
	// Err is why it will not be done or, after Apply, why it failed.
	Err error
	// Doubt is what a dry run was refused with. An earlier step may yet mend that.
	Doubt error

	typ *catalog.Type
}

// RunsAJob reports whether the step starts a Job again.
func (s *Step) RunsAJob() bool { return isJob(s.ID) && (s.Action == Create || s.Action == Replace) }

func isJob(id manifest.ID) bool { return kindOf(id).String() == "Job.batch" }

// Plan is all that a restore will do, in order.
type Plan struct {
	Steps   []*Step
	cluster *Cluster
}

// ErrUnscopedPrune means that Options.Prune was set for a whole folder.
var ErrUnscopedPrune = errors.New("--prune needs a scope: a namespace, a type or a selector")

// Plan decides what to do about each difference. It writes nothing.
func (c *Comparison) Plan(ctx context.Context, o Options) (*Plan, error) {
	if o.Prune && c.scope.IsWhole() {
		return nil, ErrUnscopedPrune
	}
	for _, wanted := range c.wanted {
		if wanted.locked != nil {
			return nil, fmt.Errorf("%s: %s: %w", wanted.position, wanted.id, wanted.locked)
		}
	}
	p := &Plan{cluster: c.cluster}
	guard := c.newGuard(ctx, o)
	var probes errgroup.Group
	probes.SetLimit(concurrency)
	for _, d := range c.Differences {
		if d.State == Extra && (!o.Prune || d.sensitive && !c.mirrors(d.ID)) || isJob(d.ID) && o.SkipJobs {
			continue
		}
		s := &Step{Difference: d, typ: c.kinds.of(d.ID), Action: map[State]Action{Missing: Create, Changed: Update, Extra: Delete}[d.State]}
		p.Steps = append(p.Steps, s)
		probes.Go(func() error {
			s.Err = guard.check(ctx, s)
			return ctx.Err()
		})
	}
	if err := probes.Wait(); err != nil {
		return nil, err
	}
	p.Steps = append(p.Steps, c.prerequisites(ctx, p.Steps)...)
	slices.SortStableFunc(p.Steps, func(a, b *Step) int { return cmp.Compare(a.stage(), b.stage()) })
	return p, nil
}

// mirrors reports whether the folder has an object of that kind in that namespace.
// Secrets are often left out of a mirror, and Git cannot bring those back.
func (c *Comparison) mirrors(id manifest.ID) bool {
	return slices.ContainsFunc(c.all, func(o *object) bool { return kindOf(o.id) == kindOf(id) && o.id.Namespace == id.Namespace })
}

// prerequisites makes the namespaces and CRDs that new objects need, where the scope or the folder lacks them.
func (c *Comparison) prerequisites(ctx context.Context, steps []*Step) (more []*Step) {
	planned := map[manifest.ID]bool{}
	for _, s := range steps {
		planned[s.ID] = true
	}
	add := func(o *object) {
		more = append(more, &Step{Difference: missing(o), Action: Create, typ: c.kinds.of(o.id)})
	}
	for _, s := range steps {
		if crd := c.kinds.awaited[s.typ]; crd != nil && !planned[crd.id] {
			planned[crd.id] = true
			add(crd)
		}
		id := manifest.ID{Kind: "Namespace", Version: "v1", Name: s.ID.Namespace}
		if s.Action != Create || id.Name == "" || planned[id] {
			continue
		}
		planned[id] = true
		// One that may not be read may well exist.
		if _, err := c.cluster.resource(c.kinds.of(id), "").Get(ctx, id.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			continue
		}
		if at := slices.IndexFunc(c.all, func(o *object) bool { return o.id == id }); at >= 0 {
			add(c.all[at])
		} else {
			add(&object{id: id, content: manifest.Map{"apiVersion": "v1", "kind": "Namespace", "metadata": manifest.Map{"name": id.Name}}})
		}
	}
	return more
}

// stage orders the steps. All of one stage end before the next begins. Deletes come last, and backwards.
func (s *Step) stage() int {
	const last = 5
	stage := 3
	switch kindOf(s.ID).String() {
	case "CustomResourceDefinition.apiextensions.k8s.io", "Namespace":
		stage = 0
	case "ServiceAccount", "Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io", "LimitRange", "PersistentVolume",
		"StorageClass.storage.k8s.io", "CSIDriver.storage.k8s.io", "VolumeAttributesClass.storage.k8s.io",
		"PriorityClass.scheduling.k8s.io", "RuntimeClass.node.k8s.io", "IngressClass.networking.k8s.io", "ServiceCIDR.networking.k8s.io":
		stage = 1
	case "ConfigMap", "Secret", "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io",
		"PersistentVolumeClaim", "NetworkPolicy.networking.k8s.io":
		stage = 2
	case "Service":
		// An address or a port that someone chose must be taken before another Service is given it.
		if stage = 2; s.ours != nil && pinned.MatchString(manifest.Encode(s.ours)) {
			stage = 1
		}
	case "ResourceQuota":
		// A new quota refuses everything until its controller has counted.
		stage = 4
	case "APIService.apiregistration.k8s.io":
		stage = last
	}
	if s.ID.Group == "admissionregistration.k8s.io" {
		stage = last
	}
	if s.Action == Delete {
		return 2*last + 1 - stage
	}
	return stage
}

var pinned = regexp.MustCompile(`(?m)^[ -]+(nodePort|healthCheckNodePort|clusterIPs?):`)

// body is what is applied. Ignored fields keep their live values.
func (s *Step) body() *unstructured.Unstructured {
	content := s.object.content
	if s.Action != Create && len(s.live.ignored) > 0 {
		content = runtime.DeepCopyJSON(content)
		s.live.ignored.Restore(content, s.live.raw.DeepCopy().Object)
	}
	return &unstructured.Unstructured{Object: content}
}
