// Prepare builds the servers that the tests need, with progress shown, which go test would hide.
package main

import (
	"context"
	"log"
	"os"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func main() {
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl"} {
		if _, err := fleet.Tool(context.Background(), name, os.Stderr); err != nil {
			log.Fatal(err)
		}
	}
}
