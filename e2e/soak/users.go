package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// plaintext starts the value of every Secret.
const plaintext = "soak-plaintext-"

// objectsPerKind is how many names the users choose from, for each kind in each target.
const objectsPerKind = 8

func kinds() []string { return []string{"ConfigMap", "Secret", "Widget"} }

func objectName(i int) string { return fmt.Sprint("object-", i) }

// object identifies an object that the users edit. Its namespace has the name of its target.
type object struct{ target, kind, name string }

// file returns where the hub's default placement puts the object.
func (o object) file() string {
	formats := map[string]string{
		"ConfigMap": "configmaps/%s.yaml",
		"Secret":    "secrets/%s.sops.yaml",
		"Widget":    "example.com/widgets/%s.yaml",
	}
	return o.target + "/" + o.target + "/" + fmt.Sprintf(formats[o.kind], o.name)
}

// edit creates, changes and deletes objects as one user, until ctx ends.
func (e *environment) edit(ctx context.Context, user string, random *rand.Rand) {
	for ctx.Err() == nil {
		// The order of these draws is part of what a seed means.
		target := e.targets[random.IntN(len(e.targets))]
		kind := kinds()[random.IntN(len(kinds()))]
		name := objectName(random.IntN(objectsPerKind))
		deletes := random.IntN(4) == 0
		pause := time.Duration(random.IntN(400)) * time.Millisecond

		obj := object{target: target.name, kind: kind, name: name}
		// An object has one request at a time, so that its serials are in the order of their effects.
		unlock, locked := e.tryLock(obj)
		if locked {
			req := e.journal.newRequest(user, deletes)
			err := e.send(target.source.Users[user], obj, req)
			if mayHaveTakenEffect(err) {
				e.journal.record(obj, req)
			}
			unlock()
		}
		time.Sleep(pause)
	}
}

// mayHaveTakenEffect is false only for a request that was clearly refused. One that was cut off may have been stored.
func mayHaveTakenEffect(err error) bool {
	refused := apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) || errors.Is(err, syscall.ECONNREFUSED)
	return !refused
}

func (e *environment) send(c client.Client, obj object, req request) error {
	body := newObject(obj.kind, obj.target, obj.name)
	if req.deletes {
		return c.Delete(e.ctx, body)
	}
	value := fmt.Sprint("value-", req.serial)
	if obj.kind == "Secret" {
		value = base64.StdEncoding.EncodeToString(fmt.Append(nil, plaintext, req.serial))
	}
	body.SetLabels(map[string]string{"serial": fmt.Sprint(req.serial)})
	body.Object["data"] = map[string]any{"value": value}
	// All users share one field manager, so that only the audit events tell them apart.
	configuration := client.ApplyConfigurationFromUnstructured(body)
	return c.Apply(e.ctx, configuration, client.FieldOwner("kubectl"), client.ForceOwnership)
}

func newObject(kind, namespace, name string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(apiVersionOf(kind))
	obj.SetKind(kind)
	obj.SetNamespace(namespace)
	obj.SetName(name)
	return obj
}

func apiVersionOf(kind string) string {
	if kind == "Widget" {
		return "example.com/v1"
	}
	return "v1"
}
