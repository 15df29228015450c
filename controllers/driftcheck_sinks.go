package controllers

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/sink"
)

// sinkRun has at most one delivery under way, so a dead sink holds up only itself.
type sinkRun struct {
	fleetapi.SinkStatus
	// config is what the Secret last held.
	config   sink.Config
	sending  *job[delivery]
	failures int
}

type delivery struct {
	hash       string
	retryAfter time.Duration
	err        error
}

// keepSinks forgets all sinks but the given ones.
func (run *driftRun) keepSinks(specs []fleetapi.Sink) {
	for name, s := range run.sinks {
		if !slices.ContainsFunc(specs, func(spec fleetapi.Sink) bool { return spec.Name == name && spec.Type == s.Type }) {
			s.sending.cancel()
			delete(run.sinks, name)
		}
	}
}

// deliver brings each sink a step nearer to the result, and returns when each next needs one.
func (h *driftReconciler) deliver(ctx context.Context, dc *fleetapi.DriftCheck, run *driftRun, r *report) (wakeAt []time.Time) {
	run.keepSinks(dc.Spec.Sinks)
	dc.Status.Sinks = nil
	var failing []string
	for _, spec := range dc.Spec.Sinks {
		if run.sinks[spec.Name] == nil {
			run.sinks[spec.Name] = &sinkRun{SinkStatus: fleetapi.SinkStatus{Name: spec.Name, Type: spec.Type}}
		}
		s := run.sinks[spec.Name]
		s.collect()
		if receiver, err := h.open(ctx, dc.Namespace, spec, s); err != nil {
			// A change to the Secret wakes the check, but a failed read of it does not.
			s.Error, wakeAt = err.Error(), append(wakeAt, time.Now().Add(time.Minute))
		} else {
			wakeAt = append(wakeAt, s.send(ctx, receiver, dc, run))
		}
		if dc.Status.Sinks = append(dc.Status.Sinks, s.SinkStatus); s.Error != "" {
			failing = append(failing, s.Name+": "+s.Error)
		}
	}
	if len(failing) > 0 {
		r.set(fleetapi.SinksReadyCondition, lacks(fleetapi.SinkFailedReason, "%s", strings.Join(failing, ". ")))
	} else if len(dc.Spec.Sinks) > 0 {
		r.set(fleetapi.SinksReadyCondition, holds(meta.SucceededReason, "no sink is failing"))
	}
	return wakeAt
}

func (h *driftReconciler) open(ctx context.Context, namespace string, spec fleetapi.Sink, s *sinkRun) (*sink.Sink, error) {
	d, err := h.data.get(ctx, "Secret", types.NamespacedName{Namespace: namespace, Name: spec.SecretRef.Name})
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("the Secret %s does not exist; create it", spec.SecretRef.Name)
	} else if err != nil {
		return nil, err
	}
	config := sink.Config{Type: spec.Type}
	_, config.Address = d.text("address")
	_, config.Token = d.text("token")
	_, config.HMACKey = d.text("hmacKey")
	if s.config != config && s.config != (sink.Config{}) {
		// Someone has mended it, so there is no reason to wait.
		s.failures, s.RetryTime = 0, metav1.Time{}
	}
	s.config = config
	return sink.New(config, h.SinkHosts)
}

// collect takes the result of a delivery that has ended.
func (s *sinkRun) collect() {
	d := s.sending.result()
	if d == nil {
		return
	}
	if s.sending = nil; d.err == nil {
		s.SentHash, s.SentTime, s.failures = d.hash, inSeconds(time.Now()), 0
		s.Error, s.RetryTime = "", metav1.Time{}
		return
	}
	s.failures++
	// Rounded up, so that no attempt is earlier than was asked.
	s.Error, s.RetryTime = d.err.Error(), inSeconds(time.Now().Add(max(d.retryAfter, backoff(s.failures))+time.Second))
}

// send starts a delivery if one is due, or returns when one will be.
func (s *sinkRun) send(ctx context.Context, receiver *sink.Sink, dc *fleetapi.DriftCheck, run *driftRun) (due time.Time) {
	// What is not known neither fires nor clears.
	hash, known := s.SentHash, run.inSync.status != metav1.ConditionUnknown
	if known {
		hash = run.result.Hash
	}
	owed := hash != s.SentHash
	refreshed := s.Type == sink.Alertmanager && hash != ""
	if s.RetryTime.IsZero() || known && !owed && !refreshed && time.Now().After(s.RetryTime.Time) {
		s.Error, s.RetryTime = "", metav1.Time{}
	}
	if s.sending != nil || !owed && !refreshed {
		return time.Time{}
	}
	if due = s.RetryTime.Time; due.IsZero() && !owed {
		due = s.SentTime.Add(min(dc.Spec.Interval.Duration, sink.AlertRefresh))
	}
	if time.Now().Before(due) {
		return due
	}
	m := sink.Message{Namespace: dc.Namespace, Name: dc.Name, Target: dc.Spec.TargetRef.Name, InSync: hash == "", Summary: run.inSync.message, Result: run.result}
	s.sending = startJob(ctx, run.wake, func(ctx context.Context) delivery {
		retryAfter, err := receiver.Send(ctx, m)
		return delivery{hash, retryAfter, err}
	})
	return time.Time{}
}
