package index

import (
	"crypto/sha256"
	"encoding/binary"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/actor"
	"github.com/backflow-hub/backflow/internal/describe/summary"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/inventory"
)

// maxMessageSize is how many bytes of a message are kept.
const maxMessageSize = 16 << 10

// withheldMessage stands for a message that may have sensitive values.
const withheldMessage = "The message is not shown, because it may have values of a type that is now sensitive."

// commitRecord is what is stored of one commit in one folder. It has no object's content.
type commitRecord struct {
	hash    git.Hash
	time    int64
	author  author
	cluster string
	// directories are the cluster's.
	directories             map[string]bool
	tool, message, searched string
	// touched is the joined result of touchedDirectories, and namespaces that of onlyNamespaces.
	touched, namespaces string
	// merged is true if the commit arrived with a merge.
	merged  bool
	changes []changeRecord
}

type changeRecord struct {
	history.Locator
	key        int64
	summary    string
	containers []string
	terms      string
}

// isListed is false for the record of a Helm release. It changes with the release, and adds nothing that can be read.
func isListed(change history.Change) bool { return !helm.IsRecord(change.Object().ID) }

// recordOf takes a reading of a folder with at least one listed change. It leaves out touched, which all folders share.
func recordOf(folder Folder, sensitive catalog.Names, commit history.Reading, in history.FolderReading) *commitRecord {
	who := actor.Of(commit.Revision)
	r := &commitRecord{
		hash:        commit.Hash,
		time:        commit.Time.Unix(),
		author:      author{commit.Author, who.Kind},
		cluster:     commit.Cluster,
		directories: map[string]bool{},
		tool:        strings.Join(who.Tools, toolSeparator),
		message:     cutMessage(commit.Message),
		namespaces:  joinNames(onlyNamespaces(commit.Touched, in)),
	}
	if !who.InGit && slices.ContainsFunc(in.Changes, func(c history.Change) bool { return wasExposed(c, sensitive) }) {
		r.message = withheldMessage
	} else {
		r.searched = searchedPart(r.message, commit.Cluster != "", in.Locators)
	}
	if !isOneTool(r.tool) {
		r.searched += " " + strings.ToLower(r.tool)
	}
	// A file may have one object twice.
	repeats := map[int64]int{}
	for i, change := range in.Changes {
		if !isListed(change) {
			continue
		}
		c := changeRecord{Locator: in.Locators[i], summary: summary.Of(change, sensitive)}
		c.key = keyOf(folder, c.Locator)
		repeats[c.key]++
		c.key += int64(repeats[c.key])
		c.containers = containersWithNewImage(change, sensitive)
		text := lineOf(c.ID.Namespace, c.summary, r.tool)
		if len(r.changes) == 0 {
			text += " " + r.searched
		}
		c.terms = termsOf(text)
		r.changes = append(r.changes, c)
		if r.cluster != "" {
			r.directories[directoryOf(r.cluster, commit.MirrorDir, c.Place, c.ID)] = true
		}
	}
	return r
}

// wasExposed reports whether a mirror wrote an object before its type became sensitive. It then put the object's values
// into the commit's message, as for any other type.
func wasExposed(change history.Change, sensitive catalog.Names) bool {
	if change.After == nil || len(sensitive) == 0 {
		return false
	}
	kind := objects.KindOf(change.After.ID)
	return sensitive.HasKind(kind) && !catalog.Sensitive().HasKind(kind) && !seal.IsSealed(change.After.AsWritten())
}

// toolSeparator is between the field managers of a commit.
const toolSeparator = ", "

// isOneTool is false for a commit of several tools. It does not say which of them wrote which object, so their names
// are only for a reader who sees all its objects.
func isOneTool(tools string) bool { return !strings.Contains(tools, toolSeparator) }

func cutMessage(message string) string {
	message = strings.TrimSpace(message)
	if len(message) > maxMessageSize {
		return strings.ToValidUTF8(message[:maxMessageSize], "") + "…"
	}
	return message
}

func keyOf(folder Folder, l history.Locator) int64 {
	parts := []string{
		folder.Branch, folder.Path, l.Commit.String(), l.ID.Group, l.ID.Kind, l.ID.Namespace, l.ID.Name, l.Place,
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

func formatKey(key int64) string { return strconv.FormatUint(uint64(key), 16) }

// sectionOf leaves out the section's folder.
func sectionOf(cluster string, l history.Locator) section {
	s := section{cluster: cluster, kind: objects.KindOf(l.ID), namespace: l.ID.Namespace}
	if cluster == "" {
		s.directory = path.Dir(l.Place)
	}
	if objects.IsNamespace(l.ID) {
		s.defines = l.ID.Name
	}
	return s
}

// containersWithNewImage returns the names of those whose image a change set. A Helm release counts as one
// container, whose image is its chart version.
func containersWithNewImage(change history.Change, sensitive catalog.Names) []string {
	switch {
	case change.After == nil || change.Action == history.Moved:
		return nil
	case helm.IsRelease(change.After.ID):
		if keepsChart(change) {
			return nil
		}
		return []string{anyContainer}
	case !strings.Contains(change.After.Text, "image"):
		return nil
	case change.Before == nil:
		return []string{anyContainer}
	case catalog.Sensitive(sensitive...).HasKind(objects.KindOf(change.After.ID)):
		return nil
	}
	before, after := inventory.ContainersIn(change.Before.AsWritten()), inventory.ContainersIn(change.After.AsWritten())
	var names []string
	for _, container := range after {
		if !slices.Contains(before, container) {
			names = append(names, container.Name)
		}
	}
	return names
}

// keepsChart reports whether a change left a release with the chart version that it had.
func keepsChart(change history.Change) bool {
	if change.Before == nil {
		return false
	}
	before, after := helm.ReadSpec(change.Before.AsWritten()), helm.ReadSpec(change.After.AsWritten())
	return before.Chart == after.Chart && before.Version == after.Version
}
