package standalone

import (
	"context"
	"fmt"
	"strings"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/remote"
)

// ownerTrailer is followed by a cluster's identity and a folder. It is a stored format.
const ownerTrailer = "Mirror-Source: "

func contains(outer, inner string) bool {
	return outer == "." || strings.HasPrefix(inner+"/", outer+"/")
}

// claim reports whether the folder is known to be the cluster's, so that an absent
// object is a deleted one. It fails if the folder is another's: a wrong context or a
// rebuilt cluster must not empty it.
func (r *run) claim(ctx context.Context, history *remote.History, cluster string, occupied bool) (bool, error) {
	if r.Adopt {
		return true, nil
	}
	owner, dir := r.Owner, r.Path
	if owner == "" {
		err := r.Settings.Remote.Search(ctx, r.Branch, history, func(message string) bool {
			_, rest, _ := strings.Cut(message, "\n"+ownerTrailer)
			line, _, _ := strings.Cut(rest, "\n")
			uid, path, found := strings.Cut(line, " ")
			if found = found && (contains(path, r.Path) || contains(r.Path, path)); found {
				owner, dir = uid, path
			}
			return found
		})
		if err != nil {
			return false, err
		}
	}
	if owner != "" && cluster != "" && owner != cluster {
		if _, inUse := folder.At(history.Head.Tree, dir).Namespaces(); inUse {
			return false, fmt.Errorf("the folder %q mirrors another cluster (the UID of its kube-system is %s, and here it is %s); "+
				"check --context, choose another --path, or pass --adopt to overwrite it", dir, owner, cluster)
		}
	}
	return cluster != "" && (!occupied || owner == cluster && contains(dir, r.Path)), nil
}
