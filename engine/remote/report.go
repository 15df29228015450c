package remote

import (
	"fmt"
	"regexp"
	"strings"
)

const (
	// ErrRejected means that the host took a push and turned the branch's update down, and would do so again.
	// A refused credential is a Refusal too, but not this one.
	ErrRejected = Refusal("the remote refused the push")
	// ErrProtected comes with ErrRejected where the host says that this pusher may not update the branch,
	// whatever the commits hold.
	ErrProtected = Refusal("the branch is protected")
)

const rateLimitPattern = `rate limit|too many requests|abuse detection`

// The protocol has no codes for why an update failed, so these match the words of Git and of the large hosts.
var (
	protectedWords = anyOf(
		// GitHub. GH013 alone says nothing, since it also stands for a secret in a file.
		`GH006:`, `protected branch hook declined`, `must be made through (a pull request|the merge queue)`,
		`must have verified signatures`, `cannot update this protected ref`, `creations being restricted`,
		`required status checks? .*(is|are) expected`,
		// GitLab and Gitea.
		`not allowed to (push( code)? to|create) (protected branch|this project)`, `only create protected branches`,
		`commit must be signed`, `default branch .* does not yet exist`, `protected from unverified commit`,
		// Bitbucket.
		`permission denied to (update|create) branch`, `can only be modified through pull requests`,
		`check your branch permissions`,
		// Azure DevOps.
		`TF402455:`, `TF401027:`,
		// Git.
		`branch is currently checked out`,
	)
	// These outrank passingWords, which a quoted file or commit message may hold by chance.
	contentWords = anyOf(
		`GH001:`, `GH009:`, `GH013:`, `push protection`, `secrets? detected`, `VS403654:`,
		`fsck error`, `exceeds (the )?maximum allowed size`,
		// A branch named like a folder of branches, or the reverse, is reported as a failed lock.
		`exists; cannot create`, `refname conflict`,
	)
	passingWords = anyOf(
		`(cannot|could not|failed to|unable to) lock`, `\.lock': file exists`, `failed to update refs?\b`,
		`unable to migrate objects`, `error in commit_refs`,
		`internal (server |api )?error`, `internal api (unreachable|is not accessible)`,
		`bad gateway`, `gateway time-?out`, `(service|temporarily) unavailable`,
		`\b(http|status|status code|error):? \(?50[0234]\b`, `deadline exceeded`, `try again later`,
		rateLimitPattern,
	)
	rateLimitWords = anyOf(rateLimitPattern)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
}

// pushFailure explains a report that turns a push down. Said is what the host and its hooks printed,
// and unpacked whether it could store the pack. A failure that is likely to pass is an ErrTemporary.
func pushFailure(said, report string, unpacked bool) error {
	text := strings.TrimSpace(said + " (" + report + ")")
	switch {
	case protectedWords.MatchString(text):
		return fmt.Errorf("%w: %w: %s", ErrRejected, ErrProtected, text)
	case contentWords.MatchString(text):
		return fmt.Errorf("%w: %s", ErrRejected, text)
	case !unpacked || passingWords.MatchString(text):
		return temporaryError{fmt.Errorf("the remote could not take the push for now: %s", text)}
	}
	return fmt.Errorf("%w: %s", ErrRejected, text)
}
