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

// A breakage replaces a piece of the engine's source, to show that the oracle can fail.
type breakage struct{ file, sound, broken string }

func breakages() map[string]breakage {
	return map[string]breakage{
		"deletes":   {"engine/commit/plan.go", "mode == PruneNever || mode == PruneOnEvent && c.unobserved", "mode != PruneAlways"},
		"sweep":     {"engine/commit/snapshot.go", "if !exists[name] {", `if !exists[name] || name == "object-0" {`},
		"order":     {"engine/commit/window.go", "t.writer.queue = append(t.writer.queue, b)", "t.writer.queue = append([]*batch{b}, t.writer.queue...)"},
		"author":    {"engine/author/match.go", "return proof.author.Value(), true", "return b.clusters[cluster].order[0].author.Value(), true"},
		"plaintext": {"engine/seal/seal.go", "s.fingerprint(obj, mac) + manifest", `s.fingerprint(obj, mac) + fmt.Sprintln("#", obj["data"]) + manifest`},
	}
}

func breakNames() string { return strings.Join(slices.Sorted(maps.Keys(breakages())), ", ") }

// buildHub leaves the checkout as it is: a breakage goes in through the compiler's overlay.
func buildHub(ctx context.Context, name string) (string, error) {
	for _, command := range []string{"sops", "valkey-server"} {
		if _, err := exec.LookPath(command); err != nil {
			return "", fmt.Errorf("the soak needs %s on PATH", command)
		}
	}
	binary := filepath.Join(fleet.Root(), "bin", "backflow-soak-"+name)
	args := []string{"build", "-o", strings.TrimSuffix(binary, "-")}
	if name != "" {
		b, known := breakages()[name]
		source, _ := os.ReadFile(filepath.Join(fleet.Root(), b.file))
		if !known || !strings.Contains(string(source), b.sound) {
			return "", fmt.Errorf("there is no way to break %q in today's source; the names are %s", name, breakNames())
		}
		overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join(fleet.Root(), b.file): binary + ".txt"}})
		if err := errors.Join(os.MkdirAll(filepath.Dir(binary), 0o700), os.WriteFile(binary+".json", overlay, 0o600),
			os.WriteFile(binary+".txt", []byte(strings.Replace(string(source), b.sound, b.broken, 1)), 0o600)); err != nil {
			return "", err
		}
		args = append(args, "-overlay", binary+".json")
	}
	build := exec.CommandContext(ctx, "go", append(args, "./cmd/backflow")...)
	if build.Dir, build.Stderr = fleet.Root(), os.Stderr; build.Run() != nil {
		return "", errors.New("the hub does not build")
	}
	return args[2], nil
}
