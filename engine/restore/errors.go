package restore

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// immutableMessage is needed because the API server has no error code for an immutable field, and many wordings.
var immutableMessage = regexp.MustCompile(`immutable|may not (be )?change` +
	`|can(not| not|'t) (be )?(change|update|modif)|updates to .* are forbidden|can not be less than`)

// immutableField names the field that an error says cannot change, or is empty.
func immutableField(err error) string {
	if errors.Is(err, errHeadless) {
		return "spec.clusterIP"
	}
	if !apierrors.IsInvalid(err) {
		return ""
	}
	for _, cause := range causesOf(err) {
		if immutableMessage.MatchString(cause.Message) {
			return cmp.Or(cause.Field, "a field")
		}
	}
	return ""
}

// isTransient reports whether a request may succeed in a moment: the server is busy, or it or its controllers have
// not caught up with an earlier step.
func isTransient(err error) bool {
	switch {
	case isDenied(err):
		return false
	case apierrors.IsForbidden(err):
		return mentions(err, "error looking up service account", "status unknown for quota")
	case apierrors.IsNotFound(err), apierrors.IsConflict(err):
		return true
	}
	return isBusy(err)
}

// isBusy reports whether the server did not get to judge a request.
func isBusy(err error) bool {
	switch {
	case isDenied(err):
		return false
	case apierrors.IsTooManyRequests(err), apierrors.IsServiceUnavailable(err):
		return true
	case apierrors.IsServerTimeout(err), apierrors.IsTimeout(err):
		return true
	}
	return utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err)
}

// The API server has no error codes for these, and a webhook may deny a request with any code.
var (
	deniedMessage = regexp.MustCompile(`admission webhook "[^"]*" denied the request` +
		`|ValidatingAdmissionPolicy '[^']*' (with binding '[^']*' )?denied request`)
	failedAdmissionCall  = regexp.MustCompile(`failed calling webhook "([^"]*)"`)
	failedConversionCall = regexp.MustCompile(`conversion webhook for \S+, Kind=(\S+) failed: ` +
		`(Post "|the server |an error on the server)`)
)

// isDenied reports whether a webhook or a policy has refused a request.
func isDenied(err error) bool { return err != nil && deniedMessage.MatchString(err.Error()) }

// unansweredWebhook returns a text such as "the webhook a.example.com" if the API server could not get its answer, and
// "" for any other error.
func unansweredWebhook(err error) string {
	if isWritten(err) || isDenied(err) {
		return ""
	}
	if match := failedAdmissionCall.FindStringSubmatch(err.Error()); match != nil {
		return "the webhook " + match[1]
	}
	if match := failedConversionCall.FindStringSubmatch(err.Error()); match != nil {
		return "the conversion webhook of " + match[1]
	}
	return ""
}

// isBlockedByOriginal reports whether a replacement was refused only because the object that it replaces still has
// its name, its addresses or its share of a quota.
func isBlockedByOriginal(err error) bool {
	if isOverQuota(err) {
		return !isQuotaOverdrawn(err)
	}
	return apierrors.IsAlreadyExists(err) || mentions(err, "already allocated")
}

func isOverQuota(err error) bool {
	return apierrors.IsForbidden(err) && mentions(err, "exceeded quota")
}

// isOverLimit reports whether a ResourceQuota or a LimitRange refused a request.
func isOverLimit(err error) bool {
	return isOverQuota(err) || apierrors.IsForbidden(err) && mentions(err, "failed quota", " usage per ")
}

// quotaUsage matches the end of a quota's refusal, such as "used: pods=3,cpu=2, limited: pods=2,cpu=2".
var quotaUsage = regexp.MustCompile(`used: (\S+), limited: (\S+)`)

// isQuotaOverdrawn reports whether a quota's refusal shows more in use than the limit. Deleting an object then leaves
// no room to make it again.
func isQuotaOverdrawn(err error) bool {
	match := quotaUsage.FindStringSubmatch(err.Error())
	if match == nil {
		return false
	}
	limits := parseAmounts(match[2])
	for name, used := range parseAmounts(match[1]) {
		if used.Cmp(limits[name]) > 0 {
			return true
		}
	}
	return false
}

func parseAmounts(text string) map[string]resource.Quantity {
	amounts := map[string]resource.Quantity{}
	for entry := range strings.SplitSeq(text, ",") {
		name, amount, _ := strings.Cut(entry, "=")
		amounts[name], _ = resource.ParseQuantity(amount)
	}
	return amounts
}

// redact keeps a sensitive object's values, which the server may quote, out of an error.
func redact(err error, sensitive bool) error {
	status, fromServer := errors.AsType[*apierrors.StatusError](err)
	// A refusal by RBAC quotes nothing of the object.
	byRBAC := apierrors.IsForbidden(err) && mentions(err, " cannot ")
	if !sensitive || !fromServer || byRBAC {
		return err
	}
	answer := fmt.Sprintf("%d %s", status.ErrStatus.Code, status.ErrStatus.Reason)
	var fields []string
	for _, cause := range causesOf(err) {
		// The cause that an admission policy gives has only a message.
		if cause.Field != "" || cause.Type != "" {
			fields = append(fields, fmt.Sprintf("%s: %s", cause.Field, cause.Type))
		}
	}
	if len(fields) > 0 {
		answer += fmt.Sprintf(" %q", fields)
	}
	return fmt.Errorf("the cluster answered %s; its words are left out, since they may quote a value", answer)
}

func causesOf(err error) []metav1.StatusCause {
	status, fromServer := errors.AsType[*apierrors.StatusError](err)
	if !fromServer || status.ErrStatus.Details == nil {
		return nil
	}
	return status.ErrStatus.Details.Causes
}

func mentions(err error, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}
