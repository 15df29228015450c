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
}

func (e *ForeignError) Error() string {
	if e.ClusterID == "" {
		return fmt.Sprintf("the folder %q holds files that the GitTarget %s mirrored from the cluster %s",
			e.Path, e.Target, e.Provider)
	}
	return fmt.Sprintf("the folder %q mirrors another cluster, whose kube-system has the UID %s", e.Path, e.ClusterID)
}

// Judge reads commits until one says whose the folder is. All says that they go back to the branch's first. If it
// reports false, older commits could decide, and the verdict is the one for when those cannot be had.
func Judge(claim Claim, head *remote.Tree, newestFirst []remote.Ancestor, all bool) (_ Verdict, decided bool) {
	// These are the folders inside the claimed one whose latest record has been seen.
	var inner []string
	// This is true once a hub's commit was seen that has the cluster's name, but not its identity.
	var nameOnly bool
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
		target, provider := trailer(commit, "Git-Target: "), trailer(commit, "Cluster: ")
		if nameOnly || target == "" || strings.HasPrefix(target, standaloneNamespace) {
			continue
		}
		files, known := commit.ChangedFiles()
		if !known {
			return Verdict{}, false
		}
		stillThere := func(file string) bool {
			return contains(claim.Path, file) && !within(inner, file) && head.Find(file) != nil
		}
		nameOnly = slices.ContainsFunc(files, stillThere)
		if nameOnly && provider != claim.Provider {
			return Verdict{Foreign: &ForeignError{Path: claim.Path, Target: target, Provider: provider}}, true
		}
	}
	// People wrote the folder. A GitTarget is pointed at it on purpose, but a command may just lack its --path.
	return Verdict{Proven: all && !nameOnly && claim.Provider != ""}, all
}

// TakenOver looks in commits that others have just pushed for a record that gives the folder to another cluster.
func TakenOver(claim Claim, head *remote.Tree, newestFirst []remote.Ancestor) *ForeignError {
	recorded := slices.DeleteFunc(slices.Clone(newestFirst), func(commit remote.Ancestor) bool {
		_, _, found := recordOf(commit)
		return !found
	})
	verdict, _ := Judge(claim, head, recorded, true)
	return verdict.Foreign
}

// standaloneNamespace starts the Git-Target trailer of backflow mirror, which has no GitTarget.
const standaloneNamespace = "mirror/"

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
