package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// plaintext starts the value of every Secret.
const plaintext = "soak-plaintext-"

type object struct{ target, kind, name string }

// file is where the hub's default placement puts the object.
func (o object) file() string {
	folder := map[string]string{"ConfigMap": "configmaps/%s.yaml", "Secret": "secrets/%s.sops.yaml", "Widget": "example.com/widgets/%s.yaml"}[o.kind]
	return o.target + "/" + o.target + "/" + fmt.Sprintf(folder, o.name)
}

// entry is a request that did take effect, or may have.
type entry struct {
	// serial grows with every request, and is in what a write stores.
	serial  int
	user    string
	deletes bool
	started time.Time
}

// journal is what the users did. The oracle knows nothing else.
type journal struct {
	mu      sync.Mutex
	writes  int
	entries map[object][]entry
	// forgetful are the clusters that have lost their history, and kinds that have lost their CRD.
	forgetful sync.Map
}

func (j *journal) note(o object, e entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries[o] = append(j.entries[o], e)
}

func (j *journal) next(user string, deletes bool) entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.writes++
	return entry{j.writes, user, deletes, time.Now()}
}

func (j *journal) String() string {
	var text strings.Builder
	for o, entries := range j.entries {
		for _, e := range entries {
			fmt.Fprintln(&text, o.file(), e.serial, e.user, map[bool]string{true: "deletes", false: "writes"}[e.deletes], e.started.Format(time.StampMilli))
		}
	}
	return text.String()
}

const names = 8

// edit creates, changes and deletes objects as one user, until ctx ends.
func (w *world) edit(ctx context.Context, user string, random *rand.Rand) {
	for ctx.Err() == nil {
		t := w.targets[random.IntN(len(w.targets))]
		o := object{t.name, []string{"ConfigMap", "Secret", "Widget"}[random.IntN(3)], fmt.Sprint("object-", random.IntN(names))}
		deletes, pause := random.IntN(4) == 0, time.Duration(random.IntN(400))*time.Millisecond
		// One request at a time for each object, so that serials are in the order of their effects.
		if unlock, ok := w.tryLock(o); ok {
			e := w.journal.next(user, deletes)
			err := w.send(t.source.Users[user], o, e)
			// A request that was cut off may have taken effect.
			if !apierrors.IsNotFound(err) && !apierrors.IsMethodNotSupported(err) && !errors.Is(err, syscall.ECONNREFUSED) {
				w.journal.note(o, e)
			}
			unlock()
		}
		time.Sleep(pause)
	}
}

func (w *world) send(c client.Client, o object, e entry) error {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(apiVersionOf(o.kind))
	obj.SetKind(o.kind)
	obj.SetNamespace(o.target)
	obj.SetName(o.name)
	if e.deletes {
		return c.Delete(w.ctx, obj)
	}
	value := fmt.Sprint("value-", e.serial)
	if o.kind == "Secret" {
		value = base64.StdEncoding.EncodeToString(fmt.Append(nil, plaintext, e.serial))
	}
	obj.SetLabels(map[string]string{"serial": fmt.Sprint(e.serial)})
	obj.Object["data"] = map[string]any{"value": value}
	// All use one field manager, so that only the audit events tell them apart.
	return c.Apply(w.ctx, client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner("kubectl"), client.ForceOwnership)
}

func apiVersionOf(kind string) string {
	if kind == "Widget" {
		return "example.com/v1"
	}
	return "v1"
}

func (w *world) tryLock(key any) (unlock func(), ok bool) {
	_, taken := w.locks.LoadOrStore(key, true)
	return func() { w.locks.Delete(key) }, !taken
}
