package pages

import (
	"cmp"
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
	ReleaseMatrix releaseMatrix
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
	d.Images, d.Matrix, d.ReleaseMatrix = &images, newMatrix(images), newReleaseMatrix(images)
	d.setPages(images.Next)
	return nil
}

func newMatrix(images view.Images) (m matrix) {
	hasOdd := map[string]bool{}
	for _, row := range images.Items {
		for _, cell := range row.Cells {
			hasOdd[cell.Cluster] = hasOdd[cell.Cluster] || cell.Odd
		}
	}
	m.Columns, m.OddFirst = chooseColumns(images.Clusters, hasOdd)
	positions := positionsOf(m.Columns)
	for _, row := range images.Items {
		m.Rows = append(m.Rows, newMatrixRow(row, positions))
	}
	return m
}

// chooseColumns takes a key for each cluster with a cell on the page. If there are many clusters, it leaves out the
// others, and puts those with an odd cell first.
func chooseColumns(clusters []string, hasOdd map[string]bool) (columns []string, oddFirst bool) {
	if len(clusters) <= manyClusters {
		return clusters, false
	}
	var odd, usual []string
	for _, cluster := range clusters {
		if isOdd, hasCell := hasOdd[cluster]; isOdd {
			odd = append(odd, cluster)
		} else if hasCell {
			usual = append(usual, cluster)
		}
	}
	return append(odd, usual...), len(odd) > 0
}

func positionsOf(columns []string) map[string]int {
	positions := map[string]int{}
	for i, cluster := range columns {
		positions[cluster] = i
	}
	return positions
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
