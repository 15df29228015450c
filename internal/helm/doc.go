// Package helm derives two documents from the Secrets in which Helm 3 and 4 store a release. It does no I/O.
//
// Helm has a Secret for each revision of a release. The Secret holds the revision's record: the chart, the user's
// values and the rendered manifest, as compressed JSON. One revision stands for the release; see [History].
//
//	kind: HelmRelease
//	metadata: {name: api, namespace: shop}
//	spec: {chart: api, version: 1.3.0, appVersion: "2.0", revision: 4, status: deployed}
//	values: {db: {password: secret}}
//	---
//	kind: HelmReleaseRecord
//	metadata: {name: api, namespace: shop}
//	record: H4sIAAAA...
//
// Both have the labels that the user gave the release. The fields values and record are sensitive, so no error of
// this package quotes a record.
package helm
