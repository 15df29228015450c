package pages

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/view"
)

func TestOneChangeShowsBesideThousands(t *testing.T) {
	g := NewWithT(t)
	c := newChart(view.Histogram{
		Total: 7501, Cut: true, Buckets: []view.Bucket{{Count: 5000}, {Count: 2500}, {Count: 1}, {}},
	})
	g.Expect(c.Total).To(Equal("The newest 7,501 changes"))
	g.Expect(c.Bars).To(HaveExactElements(
		HaveField("Height", chartHeight), HaveField("Height", chartHeight/2),
		HaveField("Height", lowestBar), HaveField("Height", 0)))
}
