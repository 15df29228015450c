apiVersion: v2
name: store
description: A chart for tests, with a subchart, hooks and a CRD.
version: 1.3.0
appVersion: "2.1"
dependencies:
- {name: cache, version: 0.1.0}
