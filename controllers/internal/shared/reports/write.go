package reports

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/owned"
	"github.com/backflow-hub/backflow/internal/policy/openreport"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

const fieldOwner = client.FieldOwner("backflow")

// Write makes a PolicyCheck's Report for a target say what was found. It takes all entries, and leaves out those that
// do not fit. If the Report says that already, Write makes no request. It returns Err if that is not nil.
func (s *Store) Write(ctx context.Context, check *fleetapi.PolicyCheck, target string, found report.Report) error {
	if err := s.Err(); err != nil {
		return err
	}
	key := types.NamespacedName{Namespace: check.Namespace, Name: openreport.Name(check.Name, target)}
	object, _, _ := s.informer.GetStore().GetByKey(key.String())
	current, _ := object.(*stored)
	options := openreport.Options{Check: check, Target: target, Now: time.Now()}
	// The Store may not have seen the last write yet.
	isStale := func(err error) bool {
		return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
	}
	isRetry := false
	err := retry.OnError(retry.DefaultRetry, isStale, func() (err error) {
		if isRetry {
			if current, err = s.get(ctx, key); err != nil {
				return err
			}
		}
		isRetry = true
		return s.put(ctx, current, found, options)
	})
	if err != nil {
		return fmt.Errorf("writing the Report %s: %w", key.Name, err)
	}
	return nil
}

// get returns nil for a Report that does not exist.
func (s *Store) get(ctx context.Context, key types.NamespacedName) (*stored, error) {
	var encoded openreports.Report
	if err := s.client.Get(ctx, key, &encoded); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return newStored(&encoded), nil
}

func (s *Store) put(ctx context.Context, current *stored, found report.Report, options openreport.Options) error {
	if current == nil {
		return s.client.Create(ctx, openreport.Encode(found, options), fieldOwner)
	}
	if current.found.PolicyCheck != options.Check.Name {
		return errors.New("another program's Report has that name")
	}
	options.FirstSeen = current.firstSeen
	wanted := openreport.Encode(found, options)
	current.addMetadataTo(wanted)
	if current.equals(wanted) {
		return nil
	}
	return s.client.Update(ctx, wanted, fieldOwner)
}

// addMetadataTo keeps what others have added, such as the labels that Policy Reporter's boards select.
func (r *stored) addMetadataTo(wanted *openreports.Report) {
	annotations := maps.Clone(r.Annotations)
	delete(annotations, openreport.OmittedKey)
	wanted.Annotations = labels.Merge(annotations, wanted.Annotations)
	wanted.Labels = labels.Merge(r.Labels, wanted.Labels)
	wanted.ResourceVersion, wanted.Finalizers = r.ResourceVersion, r.Finalizers
}

func (r *stored) equals(wanted *openreports.Report) bool {
	return r.content == contentHash(wanted) && maps.Equal(r.Labels, wanted.Labels) &&
		maps.Equal(r.Annotations, wanted.Annotations) && reflect.DeepEqual(r.OwnerReferences, wanted.OwnerReferences)
}

// Prune deletes the Reports of a PolicyCheck, but for those of some targets. Without the CRD, there are none.
func (s *Store) Prune(ctx context.Context, check types.NamespacedName, keep []string) error {
	if err := s.Err(); errors.Is(err, ErrNotInstalled) {
		return nil
	} else if err != nil {
		return err
	}
	var errs []error
	for _, r := range s.indexed(byCheck, check) {
		if !slices.Contains(keep, r.targetKey().Name) {
			errs = append(errs, owned.Delete(ctx, s.client, &openreports.Report{ObjectMeta: metav1.ObjectMeta{
				Namespace: r.Namespace, Name: r.Name, ResourceVersion: r.ResourceVersion,
			}}))
		}
	}
	return errors.Join(errs...)
}
