package openreport

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

func day(n int) time.Time { return time.Date(2026, time.January, n, 0, 0, 0, 0, time.UTC) }

func optionsOf(check, target string) Options {
	owner := &fleetapi.PolicyCheck{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet", Name: check, UID: "uid"}}
	return Options{Check: owner, Target: target, Now: day(20)}
}

func failure(name, rule string, since int) report.Entry {
	return report.Entry{
		Finding: policy.Finding{
			Check: policy.CheckImages, Rule: rule, Subject: "app", Field: "spec.image", Message: "it is wrong",
			Result: policy.Fail,
		},
		Object: manifest.ID{Group: "apps", Version: "v1", Kind: "Deployment", Namespace: "shop", Name: name},
		File:   "east/" + name + ".yaml",
		Origin: &report.Origin{Commit: "abc123", Author: "alice", Email: "alice@example.com", Time: day(since)},
	}
}

func mixedReport() report.Report {
	dangling, excepted := failure("web", "secret", 3), failure("api", "forbidLatest", 1)
	dangling.Origin.Changed = manifest.ID{Group: "a.example.com", Kind: "Key", Namespace: "shop", Name: "a/b"}
	excepted.Exception = &policy.Exception{Reason: "until the move", Expires: day(30)}
	old := failure("old", "requireDigest", 1)
	old.Origin, old.NoOrigin = nil, "the clone is shallow"
	broken := report.Entry{Finding: policy.Finding{Result: policy.Unknown, Message: "no YAML"}, File: "east/x.yaml"}
	return report.Report{
		PolicyCheck: "rules", Cluster: "east", Passed: 7, Entries: []report.Entry{dangling, broken, old, excepted},
	}
}

// stored returns a Report as the API server gives it back.
func stored(g Gomega, encoded *openreports.Report) (again *openreports.Report, size int) {
	text, err := json.Marshal(encoded)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Unmarshal(text, &again)).To(Succeed())
	g.Expect(apivalidation.ValidateObjectMeta(
		&again.ObjectMeta, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))).To(BeEmpty())
	return again, len(text)
}

func TestFindingsAreReadBackAsTheyWereWritten(t *testing.T) {
	g := NewWithT(t)
	want := mixedReport()
	encoded, _ := stored(g, Encode(want, optionsOf("rules", "east")))
	g.Expect(encoded.Summary).To(Equal(openreports.ReportSummary{Pass: 7, Fail: 2, Error: 1, Skip: 1}))
	g.Expect(TargetOf(encoded).String()).To(Equal("fleet/east"))

	got := Decode(encoded)
	g.Expect(got.Entries).To(HaveLen(len(want.Entries)))
	for i := range got.Entries {
		got.Entries[i].Subject = want.Entries[i].Subject
	}
	g.Expect(got).To(Equal(want))
}

func TestPolicyReporterCanTellEveryResultAndObjectOfAFleetApart(t *testing.T) {
	g := NewWithT(t)
	found := report.Report{Entries: slices.Repeat([]report.Entry{failure("api", "a", 1)}, 3)}
	found.Entries[1].Subject, found.Entries[2].Object.Kind = "sidecar", "StatefulSet"
	ids, uids := sets.New[string](), sets.New[string]()
	for _, names := range [][2]string{{"rules", "east"}, {"rules", "west"}, {"more", "east"}} {
		found.Cluster = names[1]
		encoded := Encode(found, optionsOf(names[0], names[1]))
		g.Expect(encoded.Scope).To(BeNil())
		g.Expect(encoded.Results).To(HaveEach(And(
			HaveField("Source", "backflow"), HaveField("Category", names[1]), HaveField("Subjects", HaveLen(1)))))
		for _, result := range encoded.Results {
			ids.Insert(result.Properties["resultID"])
			uids.Insert(string(result.Subjects[0].UID))
		}
	}
	g.Expect(ids).To(HaveLen(9))
	g.Expect(uids).To(HaveLen(4), "two objects on each of two clusters")
}

func TestAResultKeepsTheTimeAtWhichItWasFirstReported(t *testing.T) {
	g := NewWithT(t)
	options, found := optionsOf("rules", "east"), mixedReport()
	first := Encode(found, options)
	options.FirstSeen, options.Now = Timestamps(first), day(25)
	slices.Reverse(found.Entries)
	g.Expect(Encode(found, options)).To(Equal(first))

	found.Entries[0].Exception = nil
	seconds := map[string]int64{}
	for _, result := range Encode(found, options).Results {
		seconds[result.Rule] = result.Timestamp.Seconds
	}
	g.Expect(seconds).To(HaveKeyWithValue("forbidLatest", day(25).Unix()), "its exception has ended")
	g.Expect(seconds).To(HaveKeyWithValue("secret", day(20).Unix()))
}

func TestAFolderThatWasNotCheckedHasNotPassed(t *testing.T) {
	g := NewWithT(t)
	encoded := Encode(report.Report{Problem: "the branch is gone", Passed: 7}, optionsOf("rules", "east"))
	g.Expect(encoded.Summary).To(Equal(openreports.ReportSummary{Error: 1}))
	g.Expect(encoded.Results).To(HaveExactElements(HaveField("Result", BeEquivalentTo("error"))))
	g.Expect(Decode(encoded)).To(Equal(report.Report{PolicyCheck: "rules", Problem: "the branch is gone"}))
}

func TestAFullReportKeepsEachRuleAndTheNewestAndCountsTheRest(t *testing.T) {
	g := NewWithT(t)
	var found report.Report
	for i := range 1500 {
		found.Entries = append(found.Entries, failure(fmt.Sprint("app-", i), "requireDigest", 5))
	}
	excepted := failure("excepted", "forbidLatest", 9)
	excepted.Exception = &policy.Exception{Reason: "known", Expires: day(30)}
	found.Entries = append(found.Entries, excepted,
		failure("rare", "forbidLatest", 1), failure("new", "requireDigest", 9))
	options := optionsOf("rules", "east")
	encoded, _ := stored(g, Encode(found, options))
	g.Expect(len(encoded.Results)).To(BeNumerically("<=", MaxResults))
	g.Expect(encoded.Summary).To(Equal(openreports.ReportSummary{Fail: 1502, Skip: 1, Warn: 1}))
	g.Expect(encoded.Results[0].Description).To(HavePrefix("505 of 1503 findings are left out"))

	got := Decode(encoded)
	g.Expect(got.Entries[:2]).To(HaveExactElements(HaveField("Object.Name", "new"), HaveField("Object.Name", "rare")))
	g.Expect(got.Omitted).To(Equal([]report.Count{
		{Group: report.Group{Check: "images", Rule: "requireDigest", State: report.Failed}, Count: 504},
		{Group: report.Group{Check: "images", Rule: "forbidLatest", State: report.Excepted}, Count: 1},
	}))

	random := rand.New(rand.NewPCG(1, 2))
	random.Shuffle(len(found.Entries), func(i, j int) {
		found.Entries[i], found.Entries[j] = found.Entries[j], found.Entries[i]
	})
	g.Expect(Decode(Encode(found, options))).To(Equal(got))
}

func TestLongTextsAndNamesFitTheAPIServer(t *testing.T) {
	g := NewWithT(t)
	// JSON takes six bytes for each of these.
	wide := strings.Repeat("<", 500)
	found := report.Report{Cluster: strings.Repeat("c", 253), Problem: strings.Repeat(wide, 100)}
	for i := range 400 {
		entry := failure(fmt.Sprint("app-", i), fmt.Sprint(wide, i), 1)
		entry.Message, entry.Origin.Author = wide+wide, strings.Repeat(wide, 10)+"\xff"
		found.Entries = append(found.Entries, entry)
	}
	found.Entries[0].Object.Name = strings.Repeat("a", 2<<20)
	encoded, size := stored(g, Encode(found, optionsOf(strings.Repeat("a", 253), strings.Repeat("b.", 126)+"b")))
	g.Expect(size).To(BeNumerically("<", 1<<20))

	got := Decode(encoded)
	g.Expect(len(got.Entries)).To(BeNumerically(">", 20))
	total := len(got.Entries)
	for _, omitted := range got.Omitted {
		total += omitted.Count
	}
	g.Expect(total).To(Equal(400))
	g.Expect(got.Cluster).To(Equal(found.Cluster))
}
