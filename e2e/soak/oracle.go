package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// oracle checks the outcome with the git and sops commands, the clusters and the journal. It shares no code with the
// engine.
type oracle struct {
	*environment
	// commits counts the hub's commits. The other two count those of them that name an author, by what named it.
	commits, fromAudit, fromAdmission int
}

// checkEqual compares Git with each cluster, as far as the prune mode allows.
func (o *oracle) checkEqual() error {
	files, err := o.repo.Files("main")
	if err != nil {
		return err
	}
	var problems []error
	secretsByFile := map[string]unstructured.Unstructured{}
	for _, t := range o.targets {
		for _, kind := range kinds() {
			liveByName, err := o.listLive(t.source.Cluster, t.name, kind)
			if err != nil {
				return err
			}
			for i := range objectsPerKind {
				name := objectName(i)
				file := object{target: t.name, kind: kind, name: name}.file()
				text, inGit := files[file]
				live, exists := liveByName[name]
				switch {
				case !exists && inGit && !o.mayKeepDeleted(t, kind):
					problems = append(problems,
						fmt.Errorf("%s (serial %d) is in Git, and its object is gone", file, serialIn(text)))
				case exists && kind == "Secret" && fmt.Sprint(serialIn(text)) == live.GetLabels()["serial"]:
					secretsByFile[file] = live
				case exists:
					problems = append(problems, compareFile(file, text, live))
				}
			}
		}
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	// Decrypting is slow, so it waits until everything else is equal.
	for file, live := range secretsByFile {
		text, err := o.decrypt(files[file])
		if err := errors.Join(err, compareFile(file, text, live)); err != nil {
			return err
		}
	}
	return nil
}

// listLive returns a namespace's objects of one kind, by name.
func (o *oracle) listLive(c *fleet.Cluster, namespace, kind string) (map[string]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(apiVersionOf(kind))
	list.SetKind(kind + "List")
	if err := c.List(o.ctx, list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	byName := map[string]unstructured.Unstructured{}
	for _, item := range list.Items {
		byName[item.GetName()] = item
	}
	return byName, nil
}

// mayKeepDeleted reports whether the target's prune mode allows a file to outlive its object.
func (o *oracle) mayKeepDeleted(t target, kind string) bool {
	if t.prune != "OnEvent" {
		return t.prune == "Never"
	}
	_, lostHistory := o.journal.mayMissDeletes.Load(t.source.Name)
	_, lostCRD := o.journal.mayMissDeletes.Load(t.source.Name + "/" + kind)
	return lostHistory || lostCRD
}

func (o *oracle) decrypt(sealed string) (string, error) {
	sops := exec.Command("sops", "--decrypt", "--input-type=yaml", "--output-type=yaml", "/dev/stdin")
	sops.Stdin = strings.NewReader(sealed)
	sops.Env = append(os.Environ(), "SOPS_AGE_KEY="+o.key.String())
	text, err := sops.Output()
	return string(text), err
}

// compareFile returns an error unless a file holds one object, with the labels and the data of the live one.
func compareFile(file, text string, live unstructured.Unstructured) error {
	objects, err := fleet.Objects(text)
	if err == nil && len(objects) == 1 && haveSameContent(objects[0], &live) {
		return nil
	}
	return fmt.Errorf("%s has serial %d, and the cluster %s", file, serialIn(text), live.GetLabels()["serial"])
}

// serialLine matches the label in a file or in a patch. Its groups are the patch's sign and the serial.
var serialLine = regexp.MustCompile(`(?m)^([-+ ]?) *serial: "(\d+)"`)

// serialIn returns 0 for a file that is not there.
func serialIn(text string) int {
	match := serialLine.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	serial, _ := strconv.Atoi(match[2])
	return serial
}

// checkPeoplesCommits finds a person's commit that was lost, and any force push other than a person's rewind.
func (o *oracle) checkPeoplesCommits() error {
	files, err := o.repo.Files("main")
	problems := []error{err}
	for _, name := range o.notes {
		if files[name] == "" {
			problems = append(problems, fmt.Errorf("a person's %s is lost", name))
		}
	}
	reflog, err := os.ReadFile(filepath.Join(o.repo.Dir, "logs", "refs", "heads", "main"))
	if err != nil {
		return errors.Join(append(problems, err)...)
	}
	// The first entry creates the branch.
	for _, entry := range slices.Collect(strings.Lines(string(reflog)))[1:] {
		if strings.HasSuffix(entry, "rewind\n") {
			continue
		}
		fields := strings.Fields(entry)
		from, to := fields[0], fields[1]
		if _, err := o.repo.Git("merge-base", "--is-ancestor", from, to); err != nil {
			problems = append(problems, fmt.Errorf("the branch was forced from %.7s to %.7s", from, to))
		}
	}
	return errors.Join(problems...)
}

// checkSecrecy searches every Git object and every log for secrets and for crashes. It also runs git fsck.
func (o *oracle) checkSecrecy() error {
	_, fsckErr := o.repo.Git("fsck", "--strict")
	objects, readErr := o.repo.Git("cat-file", "--batch-all-objects", "--batch")
	texts := map[string]string{"Git": objects, "the agent's log": o.tunnel.agent.Log()}
	for i, replica := range o.replicas {
		if replica != nil {
			texts[fmt.Sprint("the log of replica ", i)] = replica.Log()
		}
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(plaintext))
	problems := []error{fsckErr}
	forbidden := []string{plaintext, encoded, o.Git.Password, o.key.String(), "panic: ", "fatal error: "}
	for where, text := range texts {
		for _, unwanted := range forbidden {
			if strings.Contains(text, unwanted) {
				problems = append(problems, fmt.Errorf("%s holds %q", where, unwanted))
			}
		}
	}
	return errors.Join(append(problems, readErr)...)
}
