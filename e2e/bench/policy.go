package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/e2e/fleet"
)

const (
	checkGoal = 5 * time.Second
	// failingEvery is how many Deployments there are for each that has the tag latest.
	failingEvery = 100
	// restrictedFindings is how many rules of the restricted standard each Deployment breaks.
	restrictedFindings = 4
	busyMetric         = "backflow_policy_busy_seconds_total"
)

// benchPolicy measures the checks of a large folder on the hub and as a command, and what they cost a commit.
func benchPolicy(b *bench) {
	deployments := size("OBJECTS", 20_000)
	if deployments < failingEvery {
		must(fmt.Errorf("OBJECTS must be at least %d", failingEvery))
	}
	metricsAddress := fleet.FreeAddress()
	b.start("--metrics-bind-address", metricsAddress, "--metrics-insecure")
	b.createCheckedObjects(deployments)
	b.mirror("", "{resources: [deployments, configmaps]}")
	// The ConfigMap is an object too.
	objects, findings := deployments+1, deployments/failingEvery
	b.expectFiles(objects)
	unchecked := b.medianImageEdit("1.0.1")

	busy := func() time.Duration {
		return time.Duration(metricValue(readMetrics(metricsAddress), busyMetric) * float64(time.Second))
	}
	all, every := "all five checks of "+thousands(deployments)+" objects", "restricted, which all of them break"
	b.report(all+", on the hub", seconds(b.timePolicyCheck("all", allChecks, objects, findings)), seconds(checkGoal))
	// The search for the commits that brought the findings in goes on after the verdicts.
	wholeFolder := b.awaitSteady(busy)

	edits := 0
	breakOne := func(int) {
		must(b.setImage(edits, "latest"))
		edits++
	}
	checked := b.medianEdit(breakOne)
	b.awaitFindings("all", objects, findings+edits)
	b.add(row{
		work:     "computing time for one change",
		measured: milliseconds((b.awaitSteady(busy) - wholeFolder) / time.Duration(edits)),
		baseline: milliseconds(wholeFolder),
		against:  "for the folder",
		limit:    milliseconds(wholeFolder / 20),
	})
	b.add(row{
		work:     "one edit with that PolicyCheck",
		measured: milliseconds(checked),
		baseline: milliseconds(unchecked),
		against:  "without",
		limit:    milliseconds(unchecked).times(1.2),
	})
	b.report("from an edit to its finding in the status", milliseconds(median(5, func(i int) time.Duration {
		time.Sleep(1200 * time.Millisecond)
		started := time.Now()
		breakOne(i)
		b.awaitFindings("all", objects, findings+edits)
		return time.Since(started)
	})), figure{})

	must(b.cluster.Delete(b.ctx, fleet.Named("PolicyCheck", namespace, "all")))
	manyFindings := restrictedFindings * deployments
	took := b.timePolicyCheck("restricted", "{podSecurity: {level: restricted}}", objects, manyFindings)
	b.report(every+", on the hub", seconds(took), seconds(checkGoal))
	b.report("peak memory through all that", b.peakMemory(), figure{})

	b.hub.Terminate()
	policyFile := filepath.Join(b.fleet.Dir, "policy.yaml")
	must(os.WriteFile(policyFile, []byte(admissionPolicy), 0o600))
	took = b.timeCheckCommand(objects, findings+edits, allCheckFlags(policyFile)...)
	b.report(all+", with backflow check", seconds(took), seconds(checkGoal))
	took = b.timeCheckCommand(objects, manyFindings, "--pod-security", "restricted")
	b.report(every+", with backflow check", seconds(took), seconds(checkGoal))
}

// timePolicyCheck returns the time from the creation of a PolicyCheck until its status has the result.
func (b *bench) timePolicyCheck(name, checks string, objects, findings int) time.Duration {
	started := time.Now()
	b.apply(`
apiVersion: backflow.dev/v1alpha1
kind: PolicyCheck
metadata: {name: %s, namespace: bench}
spec: {checks: [%s]}`, name, checks)
	b.awaitFindings(name, objects, findings)
	return time.Since(started)
}

// awaitFindings waits until a PolicyCheck has exactly these counts, and no result is unknown.
func (b *bench) awaitFindings(name string, objects, findings int) {
	var want fleetapi.PolicyCounts
	want.Objects, want.Findings = int64(objects), int64(findings)
	must(fleet.Await(b.ctx, 2*time.Minute, func() error {
		var check fleetapi.PolicyCheck
		if err := b.cluster.Get(b.ctx, client.ObjectKey{Namespace: namespace, Name: name}, &check); err != nil {
			return err
		}
		if check.Status.Counts != want {
			return fmt.Errorf("the PolicyCheck %s should count %+v, and has %+v", name, want, check.Status)
		}
		return nil
	}))
}

// awaitSteady returns a counter's value once that has stayed the same for a second.
func (b *bench) awaitSteady(read func() time.Duration) (value time.Duration) {
	must(fleet.Await(b.ctx, 2*time.Minute, func() error {
		before := read()
		time.Sleep(time.Second)
		if value = read(); value != before {
			return errors.New("the hub is still computing")
		}
		return nil
	}))
	return value
}

// timeCheckCommand runs backflow check on the mirrored folder, and verifies its counts.
func (b *bench) timeCheckCommand(objects, findings int, flags ...string) time.Duration {
	args := []string{"check", "--repo", b.repo.Dir, "--branch", "main", "--path", "live", "-o", "json"}
	cmd := exec.CommandContext(b.ctx, b.binary, append(args, flags...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	started := time.Now()
	out, err := cmd.Output()
	took := time.Since(started)

	// The exit code 1 says that there are findings.
	if cmd.ProcessState.ExitCode() != 1 {
		must(fmt.Errorf("backflow check found nothing, or failed: %w: %.2000s", err, &stderr))
	}
	var counts struct{ Objects, Failed, Unknown int }
	must(json.Unmarshal(out, &counts))
	if counts.Objects != objects || counts.Failed != findings || counts.Unknown != 0 {
		must(fmt.Errorf("backflow check counts %+v, and not %d objects with %d findings", counts, objects, findings))
	}
	return took
}
