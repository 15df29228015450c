package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/controllers/internal/page/permission"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/reports"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/clonecache"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/reader"
	"github.com/backflow-hub/backflow/internal/web/signin"
)

// identify implements reader.Identify.
func (s *Server) identify(r *http.Request) (reader.Reader, error) {
	user, current, rights, err := s.authorize(r)
	if err != nil {
		return reader.Reader{}, err
	}
	access := accessOf(current, rights, s.Reports.OfTarget)
	access.ReportsNotices = reportsNotices(s.Reports.Err())
	access.Index, access.Holdings = s.index, s.holdings
	for _, source := range access.Sources {
		if branch, isFollowed := source.Branch.(followedCopy); isFollowed {
			branch.Watch()
		}
	}
	return reader.Reader{Name: user.Username, Access: access}, nil
}

// authorize returns the user of a request, and their rights in a snapshot.
func (s *Server) authorize(r *http.Request) (user signin.User, _ *snapshot, rights permission.Rights, err error) {
	if user, err = s.gate.Identify(r); err != nil {
		return user, nil, rights, err
	}
	current, err := s.targets.latest(time.Now())
	if err != nil {
		return user, nil, rights, err
	}
	if rights, err = s.reviewer.Rights(r.Context(), user, current.inventory); err != nil {
		return user, nil, rights, s.reviewFailure(r, user, err)
	}
	return user, current, rights, nil
}

// reviewFailure logs why a user's access could not be reviewed, and returns what they are told.
func (s *Server) reviewFailure(r *http.Request, user signin.User, err error) error {
	if !errors.Is(r.Context().Err(), context.Canceled) {
		s.log.Error(err, "cannot review a user's access", "user", user.Username)
	}
	return fmt.Errorf("%w: the hub cannot ask Kubernetes what you may see", reader.ErrUnavailable)
}

// accessOf returns the sources that some rights show. Of a target that is seen only through a grant, it tells neither
// the name, nor the repository, nor why it fails.
func accessOf(
	current *snapshot, rights permission.Rights, reportsOf func(types.NamespacedName) []report.Report,
) view.Access {
	var access view.Access
	for i := range current.targets {
		t := &current.targets[i]
		mayGet, granted := rights.Targets.Has(t.key), rights.Granted[t.source.Cluster]
		if !mayGet && len(granted) == 0 {
			continue
		}
		source, err := t.currentSource()
		switch {
		case err != nil && mayGet:
			access.Notices = append(access.Notices,
				fmt.Sprintf("The GitTarget %s shows nothing, because %v.", t.key, err))
			continue
		case err != nil:
			continue
		case !mayGet:
			source.All, source.Namespaces = false, granted
			source.Target, source.Repository = "", view.Repository{}
		}
		if !rights.ClusterGroups {
			source.Groups = nil
		}
		source.WholeCluster = rights.EveryTarget
		// A target that was made again for another cluster may still have the Reports of the old one.
		source.Reports = slices.DeleteFunc(reportsOf(t.key), func(r report.Report) bool {
			return r.Cluster != "" && r.Cluster != source.Cluster
		})
		access.Sources = append(access.Sources, source)
	}
	for _, grant := range rights.Incomplete {
		access.Notices = append(access.Notices, fmt.Sprintf("The namespaces of %s that are granted to %s by label "+
			"are left out, because the hub has not been able to list them yet.", grant.Cluster, grant.Namespace))
	}
	// A cache lists in no order, and a live stream tells its page of each change in the notices.
	slices.Sort(access.Notices)
	return access
}

// reportsNotices takes the error of the hub's reports.Store. It leaves out a cause that names the hub's own account.
func reportsNotices(err error) []string {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, reports.ErrNotInstalled), errors.Is(err, reports.ErrNotListed):
		return []string{fmt.Sprintf("No finding can be shown, because %v.", err)}
	}
	return []string{"Findings may be missing or out of date, because the hub cannot list its Reports. " +
		"The status of a PolicyCheck has the cause."}
}

// currentSource returns the target's source as its branch is now, or why the target shows nothing.
func (t *target) currentSource() (view.Source, error) {
	switch {
	case t.unreadable != nil:
		return view.Source{}, t.unreadable
	case t.branch == nil:
		return view.Source{}, errors.New("the hub cannot keep a copy of its branch; the hub's log has the cause")
	}
	source := t.source
	source.Branch = t.branch
	err := t.branch.Err()
	_, isRefusal := errors.AsType[remote.Refusal](err)
	switch {
	case err == nil, errors.Is(err, clonecache.ErrNotFetched), errors.Is(err, clonecache.ErrNoBranch),
		errors.Is(err, branches.ErrNotLoaded):
	case isRefusal:
		// The GitProvider's own check may be minutes away.
		return view.Source{}, errors.New("its GitProvider cannot fetch the branch; the hub's log has the cause")
	default:
		source.Problem = "The history may be out of date, because the hub cannot fetch new commits. It keeps trying."
	}
	return source, nil
}
