package permission

import (
	"slices"
	"time"
)

// dueQuestions returns the questions to ask now: each that has no answer or an old yes, and those with an old no for
// as long as mayRenew agrees.
func dueQuestions(questions []Question, known map[Question]answer, now time.Time, mayRenew func() bool) []Question {
	type denial struct {
		question Question
		asked    time.Time
	}
	var due []Question
	var old []denial
	for _, question := range questions {
		last, isKnown := known[question]
		switch {
		case isKnown && now.Sub(last.asked) < answerLasts:
		case isKnown && !last.allowed:
			old = append(old, denial{question: question, asked: last.asked})
		default:
			due = append(due, question)
		}
	}
	slices.SortFunc(old, func(a, b denial) int { return a.asked.Compare(b.asked) })
	for i := 0; i < len(old) && mayRenew(); i++ {
		due = append(due, old[i].question)
	}
	return due
}
