package view

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/index"
	"github.com/backflow-hub/backflow/internal/inventory"
)

// parallelReads is how many clusters one request reads at a time.
const parallelReads = 4

// holdingsReader reads what a reader sees of clusters, for one request.
type holdingsReader struct {
	access   Access
	cache    *Holdings
	statuses []index.Status
	progress Progress
	clusters []clusterFolders
	// directories are those of the sources that have no cluster of their own, by position.
	directories map[int]index.Directories
	// guessed has the positions of the sources whose directories no commit tells.
	guessed map[int]bool

	// branches are by name. The reader of one with no commit is nil.
	branches map[string]branchReader
	releases []func()
}

type branchReader struct {
	*inventory.Reader
	// notFetched is true if it is not known yet what the branch has.
	notFetched bool
}

// readHoldings calls a function with a reader, which it closes afterwards.
func readHoldings[T any](
	ctx context.Context, access Access, read func(*holdingsReader) (T, error),
) (none T, err error) {
	r := &holdingsReader{
		access: access, cache: access.Holdings,
		directories: map[int]index.Directories{}, guessed: map[int]bool{}, branches: map[string]branchReader{},
	}
	if r.cache == nil {
		r.cache = NewHoldings()
	}
	defer func() {
		for _, release := range r.releases {
			release()
		}
	}()
	if r.statuses, err = access.readStatuses(ctx); err != nil {
		return none, err
	}
	r.progress = access.newProgress(r.statuses)
	for i, source := range access.Sources {
		if err := r.open(source); err != nil {
			return none, err
		}
		if source.Cluster == "" && source.All {
			if err := r.findDirectories(ctx, i); err != nil {
				return none, err
			}
		}
	}
	r.clusters = clustersOf(access.Sources, r.directories, r.guessed)
	result, err := read(r)
	if err != nil {
		return none, err
	}
	return result, nil
}

func (r *holdingsReader) open(source Source) error {
	if _, isOpen := r.branches[source.Folder.Branch]; isOpen {
		return nil
	}
	clone, release, err := source.Branch.Clone()
	branch := branchReader{notFetched: errors.Is(err, clonecache.ErrNotFetched)}
	if err == nil {
		r.releases = append(r.releases, release)
		branch.Reader = r.cache.NewReader(clone)
	} else if !branch.notFetched && !errors.Is(err, clonecache.ErrNoBranch) {
		return err
	}
	r.branches[source.Folder.Branch] = branch
	return nil
}

func (r *holdingsReader) findDirectories(ctx context.Context, position int) error {
	source := r.access.Sources[position]
	directories, err := r.access.Index.Directories(ctx, source.Folder)
	if err == nil && len(directories) == 0 {
		if directories, err = r.guessDirectories(ctx, source); len(directories) > 0 {
			r.guessed[position] = true
		}
	}
	r.directories[position] = directories
	return err
}

// moment says at which commit to read a folder. The zero value is the tip of its branch.
type moment struct {
	time time.Time
	// commit goes before the time for the folders of its branch.
	commit git.Hash
	branch string
	// indexed is the newest commit that the index has read, so that its changes fit what the folder holds.
	indexed bool
}

// readGroup returns what the chosen clusters hold now, without those that hold nothing, and says what it left out.
func (r *holdingsReader) readGroup(
	ctx context.Context, choice ClusterChoice, at moment,
) (_ []*holding, notes []string, _ error) {
	if err := r.addFolders(choice.Clusters...); err != nil {
		return nil, nil, err
	}
	clusters, err := r.access.choose(r.clusters, choice)
	if err != nil {
		return nil, nil, err
	}
	all := make([]*holding, len(clusters))
	reads, readCtx := errgroup.WithContext(ctx)
	reads.SetLimit(parallelReads)
	for i, cluster := range clusters {
		reads.Go(func() (err error) {
			all[i], err = r.read(readCtx, cluster, at)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return nil, nil, err
	}
	kept, notes := withoutEmpty(all)
	if len(choice.Clusters) > 0 {
		return kept, append(notes, r.fillingNotes()...), nil
	}
	strays, err := r.strayFiles(ctx)
	return kept, slices.Concat(notes, r.fillingNotes(), r.folderNotes(kept),
		listNote("Left out, because no commit tells their cluster: %s.", strays)), err
}

// fillingNotes are for the sources whose commits tell where each cluster is.
func (r *holdingsReader) fillingNotes() []string {
	for i := range r.directories {
		if r.statuses[i].Filling {
			return []string{"Older commits are still being read, so some clusters or their files may be missing."}
		}
	}
	return nil
}

// strayFiles returns the manifests that are in no cluster's directory.
func (r *holdingsReader) strayFiles(ctx context.Context) (strays []string, _ error) {
	for i, directories := range r.directories {
		folder := r.access.Sources[i].Folder
		branch := r.branches[folder.Branch]
		if len(directories) == 0 || branch.Reader == nil {
			continue
		}
		files, err := branch.Manifests(ctx, branch.Clone().Tip, folder.Path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			// A file such as .sops.yaml configures a tool.
			isHidden := strings.HasPrefix(file, ".") || strings.Contains(file, "/.")
			if !isHidden && directories.ClusterOf(file) == "" {
				strays = append(strays, file)
			}
		}
	}
	return strays, nil
}

func (r *holdingsReader) read(ctx context.Context, cluster clusterFolders, at moment) (*holding, error) {
	h := newHolding(cluster.name)
	for _, folder := range cluster.folders {
		source := r.access.Sources[folder.source]
		branch := r.branches[source.Folder.Branch]
		var read inventory.Folder
		var clone *git.Clone
		if branch.Reader != nil {
			var err error
			if read, err = r.readFolder(ctx, branch.Reader, folder, at); err != nil {
				return nil, err
			}
			clone = branch.Clone()
		} else if branch.notFetched {
			read.Unreadable = []inventory.Unreadable{{}}
		}
		h.fill(source, folder, read, clone)
	}
	return h, nil
}

func (r *holdingsReader) readFolder(
	ctx context.Context, branch *inventory.Reader, folder clusterFolder, at moment,
) (inventory.Folder, error) {
	commit := branch.Clone().Tip
	switch indexed := r.statuses[folder.source].Tip; {
	case !at.commit.IsZero() && at.branch == r.access.Sources[folder.source].Folder.Branch:
		commit = at.commit
	case !at.time.IsZero():
		read, err := branch.ReadAt(ctx, at.time, folder.dir)
		if errors.Is(err, git.ErrShallow) {
			err = notFoundf("the history that has been read does not reach back to %s; "+
				"try again later, or name a later time", at.time.UTC().Format(time.RFC3339))
		}
		return read, err
	case at.indexed && !indexed.IsZero():
		// After the branch was rewritten, the clone may lack that commit.
		if _, err := branch.Clone().Revision(indexed); err == nil {
			commit = indexed
		}
	}
	return branch.Read(ctx, commit, folder.dir)
}

// Choices are what a reader can choose clusters by.
type Choices struct {
	// Clusters and Groups are in the order of their names. Groups are ClusterGroups.
	Clusters, Groups []string
}

// ReadChoices returns the names that the views of what clusters hold take.
func ReadChoices(ctx context.Context, access Access) (Choices, error) {
	return readHoldings(ctx, access, func(r *holdingsReader) (choices Choices, _ error) {
		for _, cluster := range r.clusters {
			choices.Clusters = append(choices.Clusters, cluster.name)
		}
		choices.Groups = access.Groups()
		return choices, nil
	})
}
