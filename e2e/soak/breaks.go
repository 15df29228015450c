package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// A breakage replaces a piece of the hub's source, to show that the oracle can fail.
type breakage struct{ file, sound, broken string }

func breakages() map[string]breakage {
	return map[string]breakage{
		"deletes": {
			file:   "engine/commit/step_decision.go",
			sound:  "case mode == PruneNever,",
			broken: "case mode != PruneAlways,",
		},
		"sweep": {
			file:   "engine/commit/snapshot_decision.go",
			sound:  "if !exists[name] &&",
			broken: `if (!exists[name] || name == "object-0") &&`,
		},
		"order": {
			file:   "engine/commit/first_snapshot.go",
			sound:  "t.writer.queue.pushBack(b)",
			broken: "t.writer.queue.pushFront(b)",
		},
		"author": {
			file:   "engine/author/decide.go",
			sound:  "var resolved bool",
			broken: "var resolved bool; if proof != nil { proof = route.byArrival[0] }",
		},
		"standby": {
			file:   "internal/standby/prune.go",
			sound:  "plan.Apply(ctx, func() {})",
			broken: "// The objects stay, and count as pruned.",
		},
		"plaintext": {
			file:   "engine/seal/seal.go",
			sound:  `s.fingerprint(obj, mac) + "\n"`,
			broken: `s.fingerprint(obj, mac) + "\n# " + strings.ReplaceAll(manifest.Encode(obj), "\n", " ") + "\n"`,
		},
	}
}

func breakNames() string { return strings.Join(slices.Sorted(maps.Keys(breakages())), ", ") }

// brokenSource returns the file with the defect in it.
func (b breakage) brokenSource() (string, error) {
	source, err := os.ReadFile(filepath.Join(fleet.Root(), b.file))
	if err != nil {
		return "", err
	}
	if !strings.Contains(string(source), b.sound) {
		return "", fmt.Errorf("%s does not contain %q", b.file, b.sound)
	}
	return strings.Replace(string(source), b.sound, b.broken, 1), nil
}

// buildHub builds the hub with the named breakage, or with none, and returns its path.
func buildHub(ctx context.Context, breakName string) (string, error) {
	for _, command := range []string{"sops", "valkey-server"} {
		if _, err := exec.LookPath(command); err != nil {
			return "", fmt.Errorf("the soak needs %s on PATH", command)
		}
	}
	if breakName == "" {
		return fleet.Backflow(ctx, false, os.Stdout)
	}
	binary := filepath.Join(fleet.Root(), "bin", "backflow-soak-"+breakName)
	overlay, err := writeOverlay(breakName, binary)
	if err != nil {
		return "", err
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "-overlay", overlay, "./cmd/backflow")
	build.Dir = fleet.Root()
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return "", fmt.Errorf("the hub does not build: %w", err)
	}
	return binary, nil
}

// writeOverlay writes the files that make the compiler use the broken source, so the checkout stays as it is.
func writeOverlay(breakName, binary string) (path string, err error) {
	b, known := breakages()[breakName]
	if !known {
		return "", fmt.Errorf("there is no breakage %q; the names are %s", breakName, breakNames())
	}
	source, err := b.brokenSource()
	if err != nil {
		return "", err
	}
	sourcePath, overlayPath := binary+".txt", binary+".json"
	overlay, err := json.Marshal(map[string]map[string]string{
		"Replace": {filepath.Join(fleet.Root(), b.file): sourcePath},
	})
	if err != nil {
		return "", err
	}
	return overlayPath, errors.Join(
		os.MkdirAll(filepath.Dir(binary), 0o700),
		os.WriteFile(sourcePath, []byte(source), 0o600),
		os.WriteFile(overlayPath, overlay, 0o600),
	)
}
