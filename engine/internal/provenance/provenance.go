// Package provenance tells from a branch's commits which cluster a folder mirrors.
//
// A mirror's commit records the UID of its cluster's kube-system Namespace, and the folder. The record is a header
// of the commit, so that it needs no file in the folder and no line in a message that a user wrote.
package provenance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/remote"
)

// Trailer starts the line of a message in which backflow mirror repeats the record. It is a stored format.
const Trailer = "Mirror-Source: "

// Claim is a mirror that wants to write a folder.
type Claim struct {
	// ClusterID is empty if the cluster's identity cannot be read.
	ClusterID string
	Path      string
	// Provider names the cluster on the hub. It is empty for a mirror that runs without one.
	Provider string
	// Committers are the identities under which the mirror commits, or once did.
	Committers []remote.Person
}

// Record is what the mirror's commits say of it. It is a stored format.
func (c Claim) Record() string { return c.ClusterID + " " + c.Path }

// Verdict says whose a folder is.
type Verdict struct {
	// Proven is true if a document whose object does not exist stands for a deleted object.
	Proven bool
	// Foreign is set if the folder is another cluster's, and must not be written.
	Foreign *ForeignError
}

// ForeignError says that a folder mirrors another cluster.
type ForeignError struct {
	Path string
	// ClusterID is that of the other cluster. Where the commits lack it, Target and Provider say who wrote them.
	ClusterID, Target, Provider string
	// Unread is why the history that would tell could not be fetched.
	Unread error
}

func (e *ForeignError) Error() string {
	switch {
	case e.ClusterID != "":
		return fmt.Sprintf("the folder %q mirrors another cluster, whose kube-system has the UID %s", e.Path, e.ClusterID)
	case e.Unread != nil:
		return fmt.Sprintf("cannot tell which cluster the folder %q mirrors: %v", e.Path, e.Unread)
	case e.Target == "":
		return fmt.Sprintf("the folder %q holds files that a hub mirrored", e.Path)
	}
	return fmt.Sprintf("the folder %q holds files that the GitTarget %s mirrored from the cluster %s",
		e.Path, e.Target, e.Provider)
}

// Judge reads commits until one says whose the folder is. All says that they go back to the branch's first. If it
// reports false, older commits could decide, and the verdict is the one for when those cannot be had.
func Judge(claim Claim, head *remote.Tree, newestFirst []remote.Ancestor, all bool) (_ Verdict, decided bool) {
	// These are the folders inside the claimed one whose latest record has been seen.
	var inner []string
	// This is true once a mirror's commit was seen that does not identify its cluster.
	var unidentified bool
	for _, commit := range newestFirst {
		id, dir, recorded := recordOf(commit)
		if recorded {
			if !overlap(dir, claim.Path) || within(inner, dir) {
				continue
			}
			if foreign := conflict(claim, head, id, dir); foreign != nil {
				return Verdict{Foreign: foreign}, true
			}
			if id == claim.ClusterID && contains(dir, claim.Path) {
				return Verdict{Proven: true}, true
			}
			inner = append(inner, dir)
			continue
		}
		mirrored, foreign := withoutRecord(claim, commit)
		if unidentified || !mirrored {
			continue
		}
		files, known := commit.ChangedFiles()
		if !known {
			return Verdict{}, false
		}
		stillThere := func(file string) bool {
			return contains(claim.Path, file) && !within(inner, file) && head.Find(file) != nil
		}
		unidentified = slices.ContainsFunc(files, stillThere)
		if unidentified && foreign != nil {
			return Verdict{Foreign: foreign}, true
		}
	}
	// People wrote the folder. A GitTarget is pointed at it on purpose, but a command may just lack its --path.
	return Verdict{Proven: all && !unidentified && claim.Provider != ""}, all
}

// Recorded keeps the commits that have a record. Only those can take a folder from the cluster that has it.
func Recorded(commits []remote.Ancestor) []remote.Ancestor {
	return slices.DeleteFunc(slices.Clone(commits), func(commit remote.Ancestor) bool {
		_, _, found := recordOf(commit)
		return !found
	})
}

const (
	// standaloneNamespace starts the Git-Target trailer of backflow mirror, which has no GitTarget.
	standaloneNamespace = "mirror/"
	// hubEmail is the committer's address on a hub where nobody has set one.
	hubEmail = "noreply@configbutler.ai"
)

// withoutRecord reports whether a mirror made a commit that has no record, and returns an error if it was evidently
// another one than the claim's. A template may have left out the trailers, so the committer counts too.
func withoutRecord(claim Claim, commit remote.Ancestor) (mirrored bool, foreign *ForeignError) {
	target, provider := trailer(commit, "Git-Target: "), trailer(commit, "Cluster: ")
	named := target != "" && !strings.HasPrefix(target, standaloneNamespace)
	byHub := named || commit.Committer.Email == hubEmail
	foreign = &ForeignError{Path: claim.Path, Target: target, Provider: provider}
	switch {
	case claim.Provider == "":
		return byHub, foreign
	case named && provider != claim.Provider:
		return true, foreign
	}
	ours := slices.ContainsFunc(claim.Committers, func(p remote.Person) bool { return p.Safe() == commit.Committer })
	return byHub || target != "" || ours, nil
}

// conflict returns an error if a record gives a folder that is still in use to another cluster.
func conflict(claim Claim, head *remote.Tree, id, dir string) *ForeignError {
	if claim.ClusterID == "" || id == claim.ClusterID {
		return nil
	}
	if _, inUse := folder.At(head, dir).Namespaces(); !inUse {
		return nil
	}
	return &ForeignError{Path: dir, ClusterID: id}
}

func recordOf(commit remote.Ancestor) (clusterID, dir string, found bool) {
	record := commit.Source
	if record == "" {
		record = trailer(commit, Trailer)
	}
	return strings.Cut(record, " ")
}

func trailer(commit remote.Ancestor, key string) string {
	_, rest, _ := strings.Cut(commit.Message, "\n"+key)
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

func contains(dir, path string) bool { return dir == "." || strings.HasPrefix(path+"/", dir+"/") }

func overlap(a, b string) bool { return contains(a, b) || contains(b, a) }

func within(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return contains(dir, path) })
}
