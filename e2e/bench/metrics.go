package main

import (
	"io"
	"net/http"
	"regexp"
	"strconv"
)

// readMetrics returns the text of a hub's metrics.
func readMetrics(address string) []byte {
	response, err := http.Get("http://" + address + "/metrics")
	must(err)
	metrics := mustGet(io.ReadAll(response.Body))
	must(response.Body.Close())
	return metrics
}

// metricValue returns the value of a metric that has no labels.
func metricValue(metrics []byte, name string) float64 {
	value := regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindSubmatch(metrics)[1]
	return mustGet(strconv.ParseFloat(string(value), 64))
}
