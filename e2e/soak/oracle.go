package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// oracle judges with the git and sops commands, the clusters and the journal. It shares no code with the engine.
type oracle struct {
	*world
	commits, attributed int
}

// checkEqual holds Git against each cluster, as far as the prune mode allows.
func (o *oracle) checkEqual() (err error) {
	files, err := o.repo.Files("main")
	if err != nil {
		return err
	}
	secrets := map[string]unstructured.Unstructured{}
	for _, t := range o.targets {
		for _, kind := range []string{"ConfigMap", "Secret", "Widget"} {
			list := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": apiVersionOf(kind), "kind": kind + "List"}}
			if err := t.source.List(o.ctx, list, client.InNamespace(t.name)); err != nil {
				return err
			}
			_, lostHistory := o.journal.forgetful.Load(t.source.Name)
			_, lostCRD := o.journal.forgetful.Load(t.source.Name + "/" + kind)
			for i := range names {
				obj := object{t.name, kind, fmt.Sprint("object-", i)}
				at := slices.IndexFunc(list.Items, func(item unstructured.Unstructured) bool { return item.GetName() == obj.name })
				text, written := files[obj.file()]
				switch mayStay := t.prune == "Never" || t.prune == "OnEvent" && (lostHistory || lostCRD); {
				case at < 0 && written && !mayStay:
					err = errors.Join(err, fmt.Errorf("%s (serial %d) is in Git, and its object is gone", obj.file(), serialIn(text)))
				case at >= 0 && kind == "Secret" && fmt.Sprint(serialIn(text)) == list.Items[at].GetLabels()["serial"]:
					secrets[obj.file()] = list.Items[at]
				case at >= 0:
					err = errors.Join(err, same(obj.file(), text, list.Items[at]))
				}
			}
		}
	}
	// Decrypting is slow, and waits until all else is equal.
	for name, live := range secrets {
		if err != nil {
			break
		}
		sops := exec.Command("sops", "--decrypt", "--input-type=yaml", "--output-type=yaml", "/dev/stdin")
		sops.Stdin, sops.Env = strings.NewReader(files[name]), append(os.Environ(), "SOPS_AGE_KEY="+o.key.String())
		text, failed := sops.Output()
		err = errors.Join(failed, same(name, string(text), live))
	}
	return err
}

func same(file, text string, live unstructured.Unstructured) error {
	objects, err := fleet.Objects(text)
	if err != nil || len(objects) != 1 || !reflect.DeepEqual(objects[0].GetLabels(), live.GetLabels()) || !reflect.DeepEqual(objects[0].Object["data"], live.Object["data"]) {
		return fmt.Errorf("%s has serial %d, and the cluster %s", file, serialIn(text), live.GetLabels()["serial"])
	}
	return nil
}

var serialLine = regexp.MustCompile(`(?m)^([-+ ]?) *serial: "(\d+)"`)

// serialIn is 0 for a file that is not there.
func serialIn(text string) (serial int) {
	if m := serialLine.FindStringSubmatch(text); m != nil {
		serial, _ = strconv.Atoi(m[2])
	}
	return serial
}

// checkHistory holds each commit that was ever on the branch against its parent and the journal.
func (o *oracle) checkHistory() (err error) {
	log, err := o.repo.Git("log", "--reflog", "--topo-order", "--reverse", "--patch", "--no-renames", "--unified=1000", "--format=%x00%h%x01%an%x01%ct%x01%p%x01")
	if err != nil {
		return err
	}
	byFile := map[string]object{}
	for obj := range o.journal.entries {
		byFile[obj.file()] = obj
	}
	// newest is, for each commit, the highest serial that each file has had up to it.
	newest := map[string]map[string]int{"": {}}
	for _, commit := range strings.Split(log, "\x00")[1:] {
		fields := strings.SplitN(commit, "\x01", 5)
		author, when, had := fields[1], fields[2], maps.Clone(newest[fields[3]])
		if newest[fields[0]] = had; author == "A Person" {
			continue
		}
		if o.commits++; author == "GitOps Reverser" || strings.HasPrefix(author, "unknown") {
			author = ""
		} else {
			o.attributed++
		}
		for _, patch := range strings.Split(fields[4], "\ndiff --git a/")[1:] {
			file, _, _ := strings.Cut(patch, " ")
			if strings.HasSuffix(file, "/.sops.yaml") {
				continue
			}
			serials := map[string]int{}
			for _, m := range serialLine.FindAllStringSubmatch(patch, -1) {
				serials[m[1]], _ = strconv.Atoi(m[2])
			}
			committed, _ := strconv.ParseInt(when, 10, 64)
			problem := o.judge(byFile[file], serials["-"], serials["+"], had[file], author, committed)
			if had[file] = max(had[file], serials["+"]); problem != "" {
				err = errors.Join(err, fmt.Errorf("commit %s takes %s from serial %d to %d: %s", fields[0], file, serials["-"], serials["+"], problem))
			}
		}
	}
	if err == nil && o.attributed == 0 {
		return errors.New("no commit names an author, so the check of authors proves nothing")
	}
	return err
}

// judge says what is wrong with one change of a file. A serial of 0 is "no file".
func (o *oracle) judge(obj object, from, to, newest int, author string, committed int64) string {
	causes := slices.DeleteFunc(slices.Clone(o.journal.entries[obj]), func(e entry) bool {
		return to != 0 && e.serial != to || to == 0 && (!e.deletes || e.serial < from || e.started.Unix() > committed)
	})
	switch {
	case obj == object{}:
		return "it is not the hub's file"
	case from == to:
		return "it was rewritten though its object had not changed"
	case to != 0 && to <= newest:
		return "it went back to an older state"
	case to == 0 && slices.ContainsFunc(o.targets, func(t target) bool { return t.name == obj.target && t.prune == "Never" }):
		return "it was removed under the prune mode Never"
	case len(causes) == 0:
		return "nobody did that to its object"
	case author != "" && !slices.ContainsFunc(causes, func(e entry) bool { return e.user == author }):
		return fmt.Sprintf("the author is %s, and it was %s", author, causes[0].user)
	}
	return ""
}

// checkPeople finds a person's commit that was lost, and any other move of the branch that was not forwards.
func (o *oracle) checkPeople() (err error) {
	files, err := o.repo.Files("main")
	for _, name := range o.notes {
		if files[name] == "" {
			err = errors.Join(err, fmt.Errorf("a person's %s is lost", name))
		}
	}
	moves, failed := os.ReadFile(filepath.Join(o.repo.Dir, "logs", "refs", "heads", "main"))
	for _, move := range slices.Collect(strings.Lines(string(moves)))[1:] {
		if fields := strings.Fields(move); !strings.HasSuffix(move, "rewind\n") {
			if _, forced := o.repo.Git("merge-base", "--is-ancestor", fields[0], fields[1]); forced != nil {
				err = errors.Join(err, fmt.Errorf("the branch was forced from %.7s to %.7s", fields[0], fields[1]))
			}
		}
	}
	return errors.Join(err, failed)
}

// checkSecrecy reads every Git object and every log, and has Git check the repository.
func (o *oracle) checkSecrecy() error {
	_, err := o.repo.Git("fsck", "--strict")
	objects, failed := o.repo.Git("cat-file", "--batch-all-objects", "--batch")
	texts := map[string]string{"Git": objects}
	for i, replica := range o.replicas {
		if replica != nil {
			texts[fmt.Sprint("the log of replica ", i)] = replica.Log()
		}
	}
	for where, text := range texts {
		for _, unwanted := range []string{plaintext, base64.StdEncoding.EncodeToString([]byte(plaintext)), o.Git.Password, "panic: ", "fatal error: "} {
			if strings.Contains(text, unwanted) {
				err = errors.Join(err, fmt.Errorf("%s holds %q", where, unwanted))
			}
		}
	}
	return errors.Join(err, failed)
}
