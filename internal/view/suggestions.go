package view

// SuggestionsQuery asks for values of a filter.
type SuggestionsQuery struct {
	// Field is the filter's parameter: cluster, label, namespace, kind, name or author.
	Field string
	// Prefix is what the reader has typed so far. Case is ignored.
	Prefix string
	// Limit is the most values to list. Zero is the default.
	Limit int
}

// Suggestions are values for a filter, sorted.
type Suggestions struct {
	Values []string `json:"values"`
	// Cut is true if there are more.
	Cut bool `json:"cut,omitempty"`
}
