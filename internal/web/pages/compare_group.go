package pages

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

const groupPath = link.ComparePath + "/group"

type groupData struct {
	stateData
	// Outliers is nil if the form has a problem.
	*view.Outliers
	// Differing are the clusters that differ from the majority in some object, and Agreeing the names of the others.
	Differing []view.OutlierCluster
	Agreeing  []string
	// Odd is the cluster that the list is narrowed to.
	Odd string
}

func (s *Site) group(r request) (page, error) {
	shared, err := newStateData(r, groupPath)
	if err != nil {
		return page{}, err
	}
	data := &groupData{stateData: shared}
	answer := page{template: "group", title: "Compare a group", section: link.ComparePath, data: data}
	query, err := view.ParseOutliersQuery(r.values, time.Now().UTC())
	if err == nil {
		err = data.read(r, query)
	}
	answer.status, err = data.explain(err)
	return answer, err
}

func (d *groupData) read(r request, query view.OutliersQuery) error {
	outliers, err := view.ReadOutliers(r.Context(), r.access, query)
	if err != nil {
		return err
	}
	d.Outliers = &outliers
	d.setPages(outliers.Next)
	for _, cluster := range outliers.Clusters {
		if cluster.Total() > 0 {
			d.Differing = append(d.Differing, cluster)
		} else {
			d.Agreeing = append(d.Agreeing, cluster.Name)
		}
		if strings.EqualFold(cluster.Name, query.Odd) && d.Odd != query.Odd {
			d.Odd = cluster.Name
		}
	}
	return nil
}

// Between returns the address that compares one object on a cluster of each of two variants.
func (d *groupData) Between(object view.Object, first, other view.Variant) string {
	against := other.Clusters[0]
	if slices.Contains(other.Clusters, d.Odd) {
		against = d.Odd
	}
	return link.To(link.ComparePath, url.Values{
		"cluster": {first.Clusters[0]}, "against": {against},
		"namespace": {object.Namespace}, "kind": {object.Kind}, "name": {object.Name},
	})
}
