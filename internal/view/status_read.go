package view

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/providers/token"
)

// FleetQuery says which of the hub's objects to read.
type FleetQuery struct {
	// HubNamespace is the one that the hub runs in.
	HubNamespace string
	// Namespace, if set, limits the view to the GitTargets there. The reader then needs no access outside it.
	Namespace string
}

// ReadFleet lists the hub's objects, and returns the health of each cluster.
func ReadFleet(ctx context.Context, hub client.Reader, query FleetQuery) (Fleet, error) {
	objects, err := readHubObjects(ctx, hub, query)
	if err != nil {
		return Fleet{}, err
	}
	if query.Namespace != "" {
		objects.keepRelatedTo(query.Namespace)
	}
	return newFleet(objects, time.Now()), nil
}

func readHubObjects(ctx context.Context, hub client.Reader, query FleetQuery) (*hubObjects, error) {
	objects := &hubObjects{}
	for _, list := range []client.ObjectList{&objects.targets, &objects.rules} {
		if err := hub.List(ctx, list, client.InNamespace(query.Namespace)); err != nil {
			return nil, err
		}
	}
	for _, list := range []client.ObjectList{&objects.providers, &objects.clusterRules, &objects.fleetMirrors} {
		err := hub.List(ctx, list)
		// A team may be unable to read outside its namespace. Its targets repeat the problems of their sources.
		isTeam := query.Namespace != "" && apierrors.IsForbidden(err)
		if err != nil && !isTeam {
			return nil, err
		}
	}
	// An older hub lacks these kinds, and its viewer role does not name them.
	optional := []client.ObjectList{&objects.restores}
	if query.Namespace == "" {
		optional = append(optional, &objects.imports)
	}
	for _, list := range optional {
		err := hub.List(ctx, list)
		if err != nil && !apimeta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}

	objects.secrets.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}
	joined := client.MatchingLabels{token.JoinedLabel: "true"}
	err := hub.List(ctx, &objects.secrets, client.InNamespace(query.HubNamespace), joined)
	// Someone who may not list Secrets still sees everything but the tokens' dates.
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	return objects, nil
}
