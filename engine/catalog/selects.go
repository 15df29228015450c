package catalog

// Selects reports whether q would select a type if the cluster served it.
func (q Query) Selects(t Type) bool {
	matches, _ := (&Registry{types: []Type{t}}).Resolve(q)
	return len(matches) > 0
}
