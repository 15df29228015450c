package index

import (
	"cmp"
	"path"
	"slices"
)

// sight is what some areas show of a table.
type sight struct {
	areas []Area
	// byFolder has the positions of the areas in each folder, by the folder's id. Those with All are first.
	byFolder map[int32][]int
	// whole has the folders of the areas with All.
	whole map[Folder]bool
}

func (s snapshot) sightOf(areas []Area) sight {
	byFolder, whole := make(map[int32][]int, len(areas)), make(map[Folder]bool, len(areas))
	for _, all := range []bool{true, false} {
		for i, area := range areas {
			if area.All != all {
				continue
			}
			if all {
				whole[area.Folder] = true
			}
			if row := s.readable(area.Folder); row != nil {
				byFolder[row.id] = append(byFolder[row.id], i)
			}
		}
	}
	return sight{areas: areas, byFolder: byFolder, whole: whole}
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

// showsNamespaces reports whether the areas show some namespaces of a folder. It is false for none.
func (s sight) showsNamespaces(folder int32, namespaces []string) bool {
	return len(namespaces) > 0 && !slices.ContainsFunc(namespaces, func(namespace string) bool {
		return !slices.ContainsFunc(s.byFolder[folder], func(i int) bool { return s.areas[i].shows(namespace) })
	})
}

// showsDirectories reports whether the areas show all that is in some directories of a branch. It is false for none.
func (s sight) showsDirectories(branch string, directories []string) bool {
	return len(directories) > 0 && !slices.ContainsFunc(directories, func(dir string) bool {
		for ; !s.whole[Folder{branch, dir}]; dir = path.Dir(dir) {
			if dir == path.Dir(dir) {
				return true
			}
		}
		return false
	})
}
