package index

import (
	"cmp"
	"slices"
)

// sight is what some areas show of a table.
type sight struct {
	areas []Area
	// byFolder has the positions of the areas in each folder, by the folder's id. Those with All are first.
	byFolder map[int32][]int
}

func (t *loaded) sightOf(areas []Area) sight {
	s := sight{areas: areas, byFolder: make(map[int32][]int, len(areas))}
	for _, all := range []bool{true, false} {
		for i, area := range areas {
			if row := t.folders[area.Folder]; row != nil && area.All == all {
				s.byFolder[row.id] = append(s.byFolder[row.id], i)
			}
		}
	}
	return s
}

// hidden is the area of a section that none shows.
const hidden = -1

// areaOf returns the position of the first area that shows a section, and that wants accepts.
func (s sight) areaOf(section *section, wants func(area int) bool) int {
	for _, i := range s.byFolder[section.folder] {
		if s.areas[i].shows(section.namespace) && wants(i) {
			return i
		}
	}
	return hidden
}

func anyArea(int) bool { return true }

func (a Area) shows(namespace string) bool {
	return a.All || namespace != "" && slices.Contains(a.Namespaces, namespace)
}

// clusterOf returns a section's cluster as an area shows it.
func (s sight) clusterOf(section *section, area int) string {
	return cmp.Or(s.areas[area].Cluster, section.cluster, section.inferred)
}

// seesCommit reports whether the areas cover all that a commit touched. Its footprint is that in a folder.
func (s sight) seesCommit(folder Folder, f footprint) bool {
	hidesNamespace := func(namespace string) bool {
		return !slices.ContainsFunc(s.areas, func(a Area) bool { return a.Folder == folder && a.shows(namespace) })
	}
	hidesDirectory := func(dir string) bool {
		return !slices.ContainsFunc(s.areas, func(a Area) bool {
			return a.All && contains(a.Folder.Path, dir) && a.Folder.Branch == folder.Branch
		})
	}
	return len(f.namespaces) > 0 && !slices.ContainsFunc(f.namespaces, hidesNamespace) ||
		len(f.touched) > 0 && !slices.ContainsFunc(f.touched, hidesDirectory)
}
