package view

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/inventory"
)

// containerKey names one container of a workload, on any cluster.
type containerKey struct {
	workload  manifest.ID
	container string
	init      bool
}

// matrixRow is a container on each cluster that runs it.
type matrixRow struct {
	containerKey
	cells []matrixCell
}

type matrixCell struct {
	cluster, image string
	workload       *held
}

func (r *matrixRow) order() []string {
	id := r.workload
	return []string{id.Namespace, id.Name, id.Kind, id.Group, strconv.FormatBool(r.init), r.container}
}

// imageMatrix returns the rows that a filter selects, sorted, and says what it left out.
func imageMatrix(group []*holding, filter ObjectFilter) (_ []*matrixRow, notes []string) {
	text := filter.Text
	filter.Text = ""
	matches, isSensitive := filter.matcher(), sensitiveKinds(group)
	byKey := map[containerKey]*matrixRow{}
	var masked, ambiguous []string
	for _, h := range group {
		for id, workload := range h.objects {
			hasOtherImages := func(other *held) bool { return !slices.Equal(other.Containers, workload.Containers) }
			switch {
			case len(workload.Containers) == 0 || !matches(id):
			case isSensitive(objects.KindOf(id)):
				masked = append(masked, id.Kind)
			case slices.ContainsFunc(workload.others, hasOtherImages):
				ambiguous = append(ambiguous, id.String()+" on "+h.cluster)
			default:
				for _, container := range workload.Containers {
					addCell(byKey, h.cluster, workload, container)
				}
			}
		}
	}
	return rowsWithText(byKey, text), slices.Concat(
		listNote("These kinds are sensitive, so their images are not shown: %s.", masked),
		listNote("Left out, because several files give different images: %s.", ambiguous),
		unreadableNotes(group))
}

// rowsWithText sorts its result.
func rowsWithText(all map[containerKey]*matrixRow, text string) (rows []*matrixRow) {
	for _, row := range all {
		if row.hasText(text) {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b *matrixRow) int { return slices.Compare(a.order(), b.order()) })
	return rows
}

func addCell(rows map[containerKey]*matrixRow, cluster string, workload *held, container inventory.Container) {
	key := containerKey{workload: objects.Key(workload.ID), container: container.Name, init: container.Init}
	row := rows[key]
	if row == nil {
		row = &matrixRow{containerKey: key}
		rows[key] = row
	}
	// Kubernetes refuses two containers of one name, but a file may have them.
	if len(row.cells) == 0 || row.cells[len(row.cells)-1].cluster != cluster {
		row.cells = append(row.cells, matrixCell{cluster: cluster, image: container.Image, workload: workload})
	}
}

func (r *matrixRow) hasText(text string) bool {
	inImage := func(cell matrixCell) bool { return containsInAnyCase(cell.image, text) }
	return containsInAnyCase(r.workload.Name, text) || containsInAnyCase(r.container, text) ||
		slices.ContainsFunc(r.cells, inImage)
}

func (r *matrixRow) differs() bool {
	return slices.ContainsFunc(r.cells, func(cell matrixCell) bool { return cell.image != r.cells[0].image })
}

// usual returns the image of more than half of the cells, or the empty text.
func (r *matrixRow) usual() string {
	counts := map[string]int{}
	for _, cell := range r.cells {
		counts[cell.image]++
		if counts[cell.image]*2 > len(r.cells) {
			return cell.image
		}
	}
	return ""
}

// view returns the row. The function returns the change that set a cell's image, or nil.
func (r *matrixRow) view(changed func(workload *held, container string) *Origin) ImageRow {
	id := r.workload
	row := ImageRow{
		Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name, Container: r.container, Init: r.init,
		Usual: r.usual(), Differs: r.differs(),
	}
	for _, cell := range r.cells {
		row.Cells = append(row.Cells, ImageCell{
			Cluster: cell.cluster,
			Image:   cell.image,
			Odd:     cell.image != cmp.Or(row.Usual, cell.image),
			Changed: changed(cell.workload, r.container),
			Link:    cell.workload.link(),
		})
	}
	return row
}
