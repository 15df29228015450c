package page

import (
	"context"
	"errors"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/backflow-hub/backflow/internal/index"
)

type metrics struct {
	requests, reviews, signIns *prometheus.CounterVec
	durations                  *prometheus.HistogramVec
	streams, filling           prometheus.Gauge
}

func newMetrics() *metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		requests: counter("backflow_ui_requests_total", "Requests to the page and its API.", "code"),
		reviews: counter("backflow_ui_reviews_total", "TokenReviews and SubjectAccessReviews for the page.",
			"review", "result"),
		signIns: counter("backflow_ui_sign_ins_total", "Attempts to sign in to the page.", "method", "result"),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "backflow_ui_request_seconds",
			Help:    "Time to answer a request to the page or its API, but for live streams.",
			Buckets: []float64{0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30},
		}, nil),
		streams: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "backflow_ui_live_streams", Help: "Open pages that get changes as they arrive.",
		}),
		filling: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "backflow_index_filling_folders", Help: "Folders whose oldest commits are not in the index yet.",
		}),
	}
}

func (m *metrics) register(registry prometheus.Registerer, changes *index.Index) (err error) {
	size := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "backflow_index_bytes", Help: "The size of the index of changes on disk.",
	}, func() float64 { return float64(changes.Size()) })
	rebuilds := prometheus.NewCounterFunc(prometheus.CounterOpts{
		Name: "backflow_index_rebuilds_total", Help: "Times that the index was found lost or damaged.",
	}, func() float64 { return float64(changes.Rebuilds()) })
	for _, collector := range []prometheus.Collector{
		m.requests, m.reviews, m.signIns, m.durations, m.streams, m.filling, size, rebuilds,
	} {
		err = errors.Join(err, registry.Register(collector))
	}
	return err
}

// measure counts live streams apart, since they last for as long as a page is open.
func (m *metrics) measure(next http.Handler, livePath string) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/", promhttp.InstrumentHandlerDuration(m.durations, next))
	routes.Handle(livePath, promhttp.InstrumentHandlerInFlight(m.streams, next))
	return promhttp.InstrumentHandlerCounter(m.requests, routes)
}

func (m *metrics) countReview(review string, allowed bool, err error) {
	switch {
	case errors.Is(err, context.Canceled):
		// The reader has left.
	case err != nil:
		m.reviews.WithLabelValues(review, "error").Inc()
	case allowed:
		m.reviews.WithLabelValues(review, "allowed").Inc()
	default:
		m.reviews.WithLabelValues(review, "denied").Inc()
	}
}

func (m *metrics) countSignIn(method string, succeeded bool) {
	result := "failure"
	if succeeded {
		result = "success"
	}
	m.signIns.WithLabelValues(method, result).Inc()
}
