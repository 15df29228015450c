package e2e

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/local"
	"github.com/backflow-hub/backflow/internal/repository"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// paste runs a command line in a shell, and answers yes.
func (p *personClone) paste(line string) (string, error) {
	cmd := exec.Command("bash", "-c", `backflow() { "$BINARY" "$@"; }; `+line)
	cmd.Env, cmd.Stdin = append(p.env, "BINARY="+world.binary), strings.NewReader("y\n")
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestThePagesRestoreCommandsWorkWhenPasted(t *testing.T) {
	p := newPersonClone(t)
	role := &rbacv1.Role{ObjectMeta: p.meta("it's $(odd); a:b")}
	p.upsert(p.source, role)
	p.set("app", "one")
	p.mirror("", "{resources: [configmaps, roles]}")
	// A restore of the whole repository would find this object twice.
	twin := fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: app, namespace: %s}}", p.ns)
	p.Expect(p.repo.Commit("main", map[string]string{"other/app.yaml": twin})).To(Succeed())
	p.set("app", "two")
	p.Expect(p.source.Delete(p.ctx, role)).To(Succeed())

	repo, err := repository.Open(p.ctx, repository.Options{Repo: p.repo.Dir})
	p.Expect(err).NotTo(HaveOccurred())
	history, err := local.Open(p.ctx, repo, local.Options{CacheDir: t.TempDir()})
	p.Expect(err).NotTo(HaveOccurred())
	defer history.Close()
	read := func(kind, name string) (view.ObjectHistory, error) {
		query := view.ObjectQuery{Object: link.Ref{Cluster: p.source.Name, Kind: kind, Name: name}}
		return view.ReadObjectHistory(p.ctx, history.Access(), query)
	}
	var deleted, changed view.ObjectHistory
	p.Eventually(func(g Gomega) {
		deleted, _ = read("role", role.Name)
		changed, _ = read("cm", "app")
		g.Expect([][]view.Change{deleted.Versions, changed.Versions}).To(HaveEach(HaveLen(2)))
	}).Should(Succeed())
	change, err := view.ReadChange(p.ctx, history.Access(),
		view.ChangeQuery{Object: changed.To.Ref, Commit: changed.To.Commit})
	p.Expect(err).NotTo(HaveOccurred())

	p.withContext(p.hub)
	output, err := p.paste(change.Undo)
	p.Expect(err).To(HaveOccurred())
	p.Expect(output).To(ContainSubstring("name the destination with --context"))

	p.withContext(p.source)
	for _, step := range []struct{ command, value string }{
		{change.UndoFields, "one"}, {changed.Restore, "two"},
		{change.Undo, "one"}, {changed.Restore, "two"}, {deleted.Restore, "two"},
	} {
		output, err := p.paste(step.command)
		p.Expect(err).NotTo(HaveOccurred(), "%s\n%s", step.command, output)
		app := p.configMap("app", "")
		p.Expect(p.source.Get(p.ctx, client.ObjectKeyFromObject(app), app)).To(Succeed())
		p.Expect(app.Data).To(HaveKeyWithValue("value", step.value))
	}
	p.Expect(p.exists(p.source, role)).To(BeTrue())
}
