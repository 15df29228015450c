package e2e

import _ "sigs.k8s.io/kustomize/api/krusty"
