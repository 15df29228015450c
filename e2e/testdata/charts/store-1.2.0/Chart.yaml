apiVersion: v2
name: store
description: A chart for tests, with a subchart, hooks and a CRD.
version: 1.2.0
appVersion: "2.0"
dependencies:
- {name: cache, version: 0.1.0}
