package commit

import "github.com/backflow-hub/backflow/engine/git"

// Author is who made a change. The zero Author is the committer.
type Author struct {
	git.Person
	// Username is empty unless the author is proven.
	Username string
	// Impersonator is the user who acted as Username, if any.
	Impersonator string
}

// Unresolved is the author of a change that cannot be credited to one person.
func Unresolved() Author {
	return Author{Person: git.Person{
		Name:  "unknown (attribution unresolved)",
		Email: "attribution-unresolved@gitops-reverser.invalid",
	}}
}

func (a Author) isProven() bool { return a.Username != "" }

// isSameUser allows for an impersonator that only one of the two has, since only an audit event names it.
func (a Author) isSameUser(b Author) bool {
	mayHaveSameImpersonator := a.Impersonator == b.Impersonator || a.Impersonator == "" || b.Impersonator == ""
	return a.Username == b.Username && mayHaveSameImpersonator
}
