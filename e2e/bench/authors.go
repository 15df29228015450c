package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func benchAuthors(b *bench) {
	audit := need(b.fleet.NewAudit(b.binary))
	b.cluster = need(audit.StartCluster(b.ctx, fleet.ClusterOptions{Name: "bench"}, audit.Address))
	b.start()
	b.createDeployments(100)
	b.mirror("live", "", "{resources: [deployments]}")
	without := b.medianEdit(func(i int) { must(b.setImage(i, "1.0.1")) })

	b.hub.Terminate()
	must(b.hub.Start(b.ctx, audit.HubFlags...))
	// The API server has a backlog from when nobody listened.
	must(fleet.Await(b.ctx, time.Minute, func() error {
		must(b.setImage(0, fmt.Sprint(time.Now().Unix())))
		return b.lastAuthors(1)
	}))
	with := b.medianEdit(func(i int) { must(b.setImage(i, "1.0.2")) })
	must(b.lastAuthors(15))
	b.add(row{"one edit with attribution", milliseconds(with), milliseconds(without), milliseconds(without + 50*time.Millisecond), "without"})

	const batches, size = 250, 400
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: need(audit.CA.Issue(filepath.Join(audit.CertDir, "load"), "bench"))}}
	object, before := string(need(json.Marshal(need(fleet.Objects(deployment(0)))[0]))), b.cpuTime()
	for i := range batches {
		response, err := client.Post("https://"+audit.Address+"/audit-webhook/bench", "application/json", auditBatch(object, i*size, size))
		must(err)
		if must(response.Body.Close()); response.StatusCode != http.StatusOK {
			must(fmt.Errorf("the hub answered %s", response.Status))
		}
	}
	b.report("CPU time for 100,000 audit events", seconds(b.cpuTime()-before), seconds(10*time.Second))
	b.report("peak memory after them", b.peakMemory(), figure{})
}

func (b *bench) lastAuthors(count int) error {
	if got := need(b.repo.Git("log", fmt.Sprint("-", count), "--format=%an", "main")); got != strings.Repeat(fleet.Admin+"\n", count) {
		return fmt.Errorf("the authors are %q", got)
	}
	return nil
}

// auditBatch is updates of distinct objects, each with the object as request and as response.
func auditBatch(object string, from, count int) *bytes.Buffer {
	batch := bytes.NewBufferString(`{"kind":"EventList","apiVersion":"audit.k8s.io/v1","items":[`)
	now := time.Now().UTC().Format(time.RFC3339Nano)
	for i := from; i < from+count; i++ {
		body := strings.Replace(object, `"name":"app-0"`, fmt.Sprintf(`"name":"load-%d","uid":"%036[1]d","resourceVersion":"%[1]d"`, i), 1)
		fmt.Fprintf(batch, `{"level":"RequestResponse","auditID":"%036[1]d","stage":"ResponseComplete","verb":"update",
"requestURI":"/apis/apps/v1/namespaces/bench/deployments/load-%[1]d?fieldManager=kubectl-replace","userAgent":"kubectl/v1.37.2 (linux/amd64)",
"user":{"username":"user-%[2]d","groups":["system:authenticated"]},"sourceIPs":["127.0.0.1"],
"objectRef":{"resource":"deployments","namespace":"bench","name":"load-%[1]d","apiGroup":"apps","apiVersion":"v1"},
"responseStatus":{"metadata":{},"code":200},"requestObject":%[3]s,"responseObject":%[3]s,"requestReceivedTimestamp":%[4]q,"stageTimestamp":%[4]q,
"annotations":{"authorization.k8s.io/decision":"allow","authorization.k8s.io/reason":""}},`, i, i%50, body, now)
	}
	batch.Truncate(batch.Len() - 1)
	batch.WriteString("]}")
	return batch
}
