package index

import (
	"context"
	"errors"
	"iter"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/clonecache"
)

// ErrCursor means that a cursor or a position is not one that an index gave.
var ErrCursor = errors.New("it is not from an earlier answer")

// ErrIncomplete means that the index does not have the whole history of a folder up to a clone's tip.
var ErrIncomplete = errors.New("the index does not have all of the folder's history")

// Index is safe for concurrent use.
type Index struct{}

// Open opens the index in a folder of its own, which it makes if needed. It reads no history.
func Open(dir string) (*Index, error) { return nil, errors.ErrUnsupported }

// Close frees the index. Its followers must have returned.
func (x *Index) Close() {}

// Changed returns a channel that is closed when a follower of this process next adds or drops something, or when its
// status changes. Call it before the query, so that nothing is missed.
func (x *Index) Changed() <-chan struct{} { return nil }

// Retain drops every folder that keep does not want, with its changes. Take a folder from its follower first.
func (x *Index) Retain(ctx context.Context, keep func(Folder) bool) error {
	return errors.ErrUnsupported
}

// Size is how many bytes the index takes on disk.
func (x *Index) Size() int64 { return 0 }

// Rebuilds counts the times that this process replaced a database that was lost or damaged.
func (x *Index) Rebuilds() int64 { return 0 }

// Follower keeps the index level with one branch.
type Follower struct{}

// FolderSpec is a folder to index.
type FolderSpec struct {
	Path string
	// Sensitive are the types, besides the well-known ones, whose content stays out of summaries.
	Sensitive catalog.Names
}

// Follow returns a follower with no folders. The name stands for the branch in a Folder, and must stay the same from
// one run to the next. The caller calls the branch's Update. The follower calls Deepen, and Update only to confirm that
// the branch was rewritten.
func (x *Index) Follow(name string, branch clonecache.Branch) *Follower { return nil }

// SetFolders says which folders to index from now on. It may be called at any time, and does not wait. A path that is
// given twice gets the sensitive types of both. What the index has of other folders stays until Retain drops it.
func (f *Follower) SetFolders(folders ...FolderSpec) {}

// Run follows the branch until the context ends. It tries again after an error, which Status shows meanwhile.
func (f *Follower) Run(ctx context.Context) {}

// Sync is for a caller that does not call Run. It returns once the index has all that the branch has now, or at the
// first error. If it is cancelled, what it has added stays.
func (f *Follower) Sync(ctx context.Context) error { return errors.ErrUnsupported }

// Status says how much of a folder's history the index has. Its numbers and its texts are about the whole folder, so
// they are not for a reader who sees only some namespaces.
type Status struct {
	// Tip is the newest commit that has been read. It is zero if there is none.
	Tip git.Hash
	// Filling is true until the oldest commit has been read, and for a folder that the index does not know yet.
	Filling bool
	// Shallow is true if the clone lacks earlier commits, and cannot fetch them.
	Shallow bool
	// Commits counts the branch's commits that have been read, and Changes the folder's changes in them.
	Commits, Changes int
	// Unread counts the commits and files that could not be read. Problems has the causes of the first few.
	Unread   int
	Problems []string
	// Err says why this process's follower cannot go on for now.
	Err error
}

// Status returns the status of each folder, in order.
func (x *Index) Status(ctx context.Context, folders ...Folder) ([]Status, error) {
	return nil, errors.ErrUnsupported
}

// Query asks for one page of changes.
type Query struct {
	Filter
	// Limit is the most changes to list. It must be above zero.
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
	// InBranchOrder lists the changes as backflow log does, and not by time. Use it for one object's versions.
	InBranchOrder bool
}

// Page is a list of changes, newest first.
type Page struct {
	Changes []Change
	// Next is empty on the last page. It names the last change, so any index of the same folders takes it.
	Next string
	// Position is where Arrivals goes on from.
	Position string
}

// List returns one page. The error may be ErrCursor.
func (x *Index) List(ctx context.Context, query Query) (Page, error) {
	return Page{}, errors.ErrUnsupported
}

// Arrivals are the changes in the commits that were pushed since a position, newest first.
type Arrivals struct {
	Changes  []Change
	Position string
	// Reload is true, and there are no Changes, if more than the limit arrived, a folder was indexed anew, or the areas
	// are of other folders than before.
	Reload bool
}

// Arrivals goes on from a position, of which the empty one means now. The error may be ErrCursor.
func (x *Index) Arrivals(ctx context.Context, filter Filter, position string, limit int) (Arrivals, error) {
	return Arrivals{}, errors.ErrUnsupported
}

// Times are when some changes happened.
type Times struct {
	// Seconds are Unix times, newest first.
	Seconds []int64
	// Cut is true if the oldest are left out. That happens only with a filter's Text.
	Cut bool
}

// Times returns the time of each change that matches.
func (x *Index) Times(ctx context.Context, filter Filter) (Times, error) {
	return Times{}, errors.ErrUnsupported
}

// Latest returns the last change to each object that matches, in the order of the branch. An object is one identity in
// one folder and cluster, and also in one place if it has no cluster. Set Name, or expect a change for every object.
func (x *Index) Latest(ctx context.Context, filter Filter) ([]Change, error) {
	return nil, errors.ErrUnsupported
}

// ImageChanges returns, in the order of the branch, changes that set images. For each container of each object that
// matches, the first of the object's changes for which SetsImage is true is the last one that set its image.
func (x *Index) ImageChanges(ctx context.Context, filter Filter) ([]Change, error) {
	return nil, errors.ErrUnsupported
}

// Values are what the changes in some areas have, each sorted and without the empty text.
type Values struct {
	Clusters, Namespaces []string
	Kinds                []schema.GroupKind
	Authors              []git.Person
}

// Values returns what a reader can filter by.
func (x *Index) Values(ctx context.Context, areas []Area) (Values, error) {
	return Values{}, errors.ErrUnsupported
}

// Names returns the first names of objects that start with a prefix, in any case, sorted.
func (x *Index) Names(ctx context.Context, areas []Area, prefix string, limit int) ([]string, error) {
	return nil, errors.ErrUnsupported
}

// Directory is where a cluster's commits write.
type Directory struct {
	// Path is from the root of the repository.
	Path, Cluster string
	// Written is the time of the cluster's last change there.
	Written time.Time
}

// Directories are sorted by path, and then the last written first. They may be nested.
type Directories []Directory

// ClusterOf returns the cluster of the innermost directory that has a file, or the empty text.
func (d Directories) ClusterOf(file string) string { return "" }

// Directories returns those of the clusters that a folder's commits name.
func (x *Index) Directories(ctx context.Context, folder Folder) (Directories, error) {
	return nil, errors.ErrUnsupported
}

// Entries yields what log.Entries yields from the clone's tip, in the same order, and fills in the log's results. The
// name is the one that Follow was given. Without content, a version has only its ID and its place, and no file is read.
// The error is ErrIncomplete unless a Sync has brought the log's folder to that tip.
func (x *Index) Entries(
	ctx context.Context, name string, clone *git.Clone, log *history.Log, withContent bool,
) iter.Seq2[history.Entry, error] {
	return func(yield func(history.Entry, error) bool) { yield(history.Entry{}, errors.ErrUnsupported) }
}
