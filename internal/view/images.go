package view

// ImagesQuery asks which image runs where, and which chart version.
type ImagesQuery struct {
	ClusterChoice
	// The filter's Text is also searched for in the names of containers, images and charts.
	ObjectFilter
	// DifferingOnly leaves out the containers that have one image wherever they run, and likewise the releases.
	DifferingOnly bool
	// Limit is the most containers to list, and the most releases. Zero is the default, and AllRows lists all.
	Limit int
	// Cursor is the Next of the page before.
	Cursor string
}

// AllRows is the Limit of a command that prints the whole matrix.
const AllRows = -1

// Images is a page of the matrix of containers by clusters, and of that of Helm releases.
type Images struct {
	// Clusters are the columns, in the order of their names.
	Clusters []string `json:"clusters"`
	// Items are the rows, in the order of namespace, name and kind, with init containers last.
	Items []ImageRow `json:"items"`
	// Total counts the rows that the filter selects, and Differing those among them with more than one image.
	Total     int `json:"total"`
	Differing int `json:"differing"`
	// Releases are in the order of namespace and name.
	Releases []ReleaseRow `json:"releases,omitempty"`
	// TotalReleases counts those that the filter selects, and DifferingReleases those among them with more than one
	// chart version.
	TotalReleases     int `json:"totalReleases,omitempty"`
	DifferingReleases int `json:"differingReleases,omitempty"`
	// Next is the cursor of the next page. It is empty on the last.
	Next string `json:"next"`
	// Notes say what was left out, and why.
	Notes []string `json:"notes,omitempty"`
	Progress
}

// ImageRow is one container of a workload, on each cluster that runs it.
type ImageRow struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Container string `json:"container"`
	Init      bool   `json:"init,omitempty"`
	// Usual is the image of more than half of the cells. It is empty if none is.
	Usual string `json:"usual,omitempty"`
	// Differs is true if the cells have more than one image.
	Differs bool `json:"differs"`
	// Cells are in the order of Images.Clusters, without the clusters that lack the container.
	Cells []ImageCell `json:"cells"`
}

// ImageCell is the image of one container on one cluster.
type ImageCell struct {
	Cluster string `json:"cluster"`
	Image   string `json:"image"`
	// Odd is true if the row has a usual image, and this is another.
	Odd bool `json:"odd"`
	// Changed is the change that set the image. It is nil if that is not known.
	Changed *Origin `json:"changed,omitempty"`
	// Link is the path of the workload's history.
	Link string `json:"link"`
}
