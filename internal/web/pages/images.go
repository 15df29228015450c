package pages

import (
	"cmp"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/internal/describe"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

const (
	// With more clusters than manyClusters, the matrix is wider than a screen.
	manyClusters = 8
	// maxCells bounds a page, unless it is given a limit. A browser takes long to lay out more.
	maxCells = 2000
	minRows  = 10
)

type imagesData struct {
	stateData
	// Images is nil if the form has a problem.
	*view.Images
	DifferingOnly bool
	Matrix        matrix
}

// matrix is a page of images as a table shows it.
type matrix struct {
	Columns []string
	// OddFirst is true if the clusters with odd images were moved to the front.
	OddFirst bool
	Rows     []matrixRow
}

type matrixRow struct {
	view.ImageRow
	// Repository is that of all the row's images, if they have one.
	Repository string
	// UsualVersion is short for the usual image, and UsualCount counts its cells.
	UsualVersion string
	UsualCount   int
	// Versions counts the row's images.
	Versions int
	// ByColumn has a cell for each column. One with no image is empty.
	ByColumn []matrixCell
}

type matrixCell struct {
	view.ImageCell
	Version string
}

func (s *Site) images(r request) (page, error) {
	shared, err := newStateData(r, link.ImagesPath)
	if err != nil {
		return page{}, err
	}
	data := &imagesData{stateData: shared}
	answer := page{template: "images", title: "Images", section: link.ImagesPath, data: data}
	query, err := view.ParseImagesQuery(r.values, time.Now().UTC())
	if err == nil {
		err = data.read(r, query)
	}
	answer.status, err = data.explain(err)
	return answer, err
}

func (d *imagesData) read(r request, query view.ImagesQuery) error {
	d.DifferingOnly = query.DifferingOnly
	if query.Limit == 0 {
		columns := cmp.Or(len(query.Clusters), len(d.Choices.Clusters), 1)
		query.Limit = min(max(maxCells/columns, minRows), view.DefaultImageRows)
	}
	images, err := view.ReadImages(r.Context(), r.access, query)
	if err != nil {
		return err
	}
	d.Images, d.Matrix = &images, newMatrix(images)
	d.setPages(images.Next)
	return nil
}

// newMatrix leaves out the clusters that have none of the page's rows, if there are many.
func newMatrix(images view.Images) matrix {
	m := matrix{Columns: slices.Clone(images.Clusters)}
	if len(m.Columns) > manyClusters {
		runs, odd := map[string]bool{}, map[string]int{}
		for _, row := range images.Items {
			for _, cell := range row.Cells {
				runs[cell.Cluster] = true
				if cell.Odd {
					odd[cell.Cluster]++
				}
			}
		}
		m.Columns = slices.DeleteFunc(m.Columns, func(cluster string) bool { return !runs[cluster] })
		slices.SortStableFunc(m.Columns, func(a, b string) int { return min(odd[b], 1) - min(odd[a], 1) })
		m.OddFirst = len(odd) > 0
	}
	positions := map[string]int{}
	for i, cluster := range m.Columns {
		positions[cluster] = i
	}
	for _, row := range images.Items {
		m.Rows = append(m.Rows, newMatrixRow(row, positions))
	}
	return m
}

func newMatrixRow(row view.ImageRow, columns map[string]int) matrixRow {
	var names []string
	for _, cell := range row.Cells {
		names = append(names, cell.Image)
	}
	repository, versions := describe.ImageVersions(names)
	shown := matrixRow{
		ImageRow: row, Repository: repository, UsualVersion: versions[row.Usual], Versions: len(versions),
		ByColumn: make([]matrixCell, len(columns)),
	}
	for _, cell := range row.Cells {
		shown.ByColumn[columns[cell.Cluster]] = matrixCell{ImageCell: cell, Version: versions[cell.Image]}
		if cell.Image == row.Usual {
			shown.UsualCount++
		}
	}
	return shown
}
