package view

import "slices"

// Includes reports whether a reader sees at least the changes of another Access, and no fewer facts about them.
func (a Access) Includes(other Access) bool {
	for _, theirs := range other.Sources {
		if !slices.ContainsFunc(a.Sources, theirs.isWithin) {
			return false
		}
	}
	return true
}

func (s Source) isWithin(wider Source) bool {
	if s.Folder != wider.Folder || s.Cluster != wider.Cluster || s.Target != "" && s.Target != wider.Target {
		return false
	}
	isLacking := func(namespace string) bool { return !slices.Contains(wider.Namespaces, namespace) }
	return wider.All || !s.All && !slices.ContainsFunc(s.Namespaces, isLacking)
}
