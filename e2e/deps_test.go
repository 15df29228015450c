package e2e

import (
	_ "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	_ "github.com/onsi/gomega"
	_ "sigs.k8s.io/kustomize/api/krusty"
)
