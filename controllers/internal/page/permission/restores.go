package permission

import (
	"context"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
)

func aboutRestores(verb, name string) Question {
	return Question{Verb: verb, Group: fleetapi.Group, Resource: "fleetrestores", Name: name}
}

// VisibleRestores returns those of the named FleetRestores that a user could read with kubectl, by list or by get. It
// is apart from Rights, so that only the Fleet page pays for its questions.
func (r *Reviewer) VisibleRestores(
	ctx context.Context, user authenticationv1.UserInfo, names []string,
) ([]string, error) {
	answers, err := r.review(ctx, user, func(width scope, answers Answers) []Question {
		return questionsAboutRestores(width, names, answers)
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !answers.allowEveryRestore() && !answers[aboutRestores("get", name)]
	}), nil
}

func (a Answers) allowEveryRestore() bool {
	return a[aboutRestores("list", "")] || a[aboutRestores("get", "")]
}

func questionsAboutRestores(width scope, names []string, answers Answers) (questions []Question) {
	switch {
	case len(names) == 0:
	case width == wholeCluster:
		return []Question{aboutRestores("list", ""), aboutRestores("get", "")}
	case width == oneObject && !answers.allowEveryRestore():
		for _, name := range names {
			questions = append(questions, aboutRestores("get", name))
		}
	}
	return questions
}
