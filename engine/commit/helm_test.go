package commit

import (
	"fmt"
	"testing"
	"time"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch"
	"github.com/backflow-hub/backflow/internal/helm"
)

func TestAHelmOperationIsOneCommitWhateverTheWindow(t *testing.T) {
	for _, window := range []time.Duration{0, 5 * time.Second, time.Hour} {
		for user, attribution := range map[string]bool{"alice": true, "?": false} {
			t.Run(fmt.Sprint(window, attribution), func(t *testing.T) {
				withHelm(t, func(c *helmCluster) {
					c.writer.Configure(Settings{Window: window})
					c.attribution = attribution
					deliver(c.crd("alice", "crd.api"))
					c.expectAfter(10 * time.Second)
					deliver(c.store("alice", "api", 1, helm.PendingInstall, 0))
					deliver(c.hook(watch.Create, "alice", "hook.api"))
					c.expectAfter(4 * time.Minute)
					deliver(c.write(watch.Create, "alice", "api-a"))
					c.expectAfter(4 * time.Minute)
					deliver(c.store("alice", "api", 1, helm.Deployed, watch.Create))
					install := user + " install: crd.api hook.api api-a api api"
					c.expectAfter(watchLag, install)

					deliver(c.store("alice", "api", 1, helm.Uninstalling, 0), c.write(watch.Delete, "alice", "api-a"))
					c.expectAfter(time.Minute, install)
					deliver(c.store("alice", "api", 0, "", watch.Delete))
					c.expectAfter(watchLag, install, user+" uninstall: api-a api api")
				})
			})
		}
	}
}

func TestHelmsChangesArriveInAnyOrder(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		start, early := c.startUpgrade("alice", "api"), c.write(watch.Delete, "alice", "api-a")
		late, end := c.write(watch.Update, "alice", "api-b"), c.endUpgrade("alice", "api")
		for _, write := range []func(){early, start, end, late} {
			write()
			c.expectAfter(watchLag - time.Millisecond)
		}
		c.expectAfter(time.Second, "alice upgrade: api-a api api api-b")
	})
}

func TestHelmsChangesWaitForWhatIsOnItsWay(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		// The start waits for its author for longer than watchLag.
		start := c.startUpgrade("alice", "api")
		c.target.options.AfterIntake = func(fn func()) {
			time.Sleep(time.Second)
			start()
			fn()
		}
		deliver(c.write(watch.Update, "alice", "api-a"))
		c.expectAfter(time.Minute)

		listedAt := time.Now().Add(10 * time.Second)
		c.target.options.AfterIntake = nil
		c.target.options.Listing = func() bool { return time.Now().Before(listedAt) }
		deliver(c.endUpgrade("alice", "api"))
		c.expectAfter(9 * time.Second)
		deliver(c.write(watch.Create, "alice", "api-b"))
		c.expectAfter(3*time.Second, "alice upgrade: api-a api api api-b")
	})
}

func TestAFailedUpgradeAndItsRollbackAreTwoCommits(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		start, upgraded := c.startUpgrade("alice", "api"), c.write(watch.Update, "alice", "api-a")
		added := c.write(watch.Create, "alice", "api-b")
		fail := c.store("alice", "api", 2, helm.Failed, watch.Update)
		rollback := c.store("alice", "api", 3, helm.PendingRollback, 0)
		reverted, removed := c.write(watch.Update, "alice", "api-a"), c.write(watch.Delete, "alice", "api-b")
		end := c.store("alice", "api", 3, helm.Deployed, watch.Update)
		deliver(upgraded, added, reverted, removed, start, fail, rollback, end)
		c.expectAfter(watchLag, "alice upgrade failed: api-a api-b api api", "alice rollback: api-a api-b api api")
	})
}

func TestTrimmingTheHistoryIsPartOfTheUpgrade(t *testing.T) {
	const whole = "alice upgrade: api api api-a"
	for name, test := range map[string]struct {
		deleter, upgrader string
		// op is what the delete of the failed revision 2 does to the documents, and next is the upgrade's revision.
		op   watch.Op
		next int
		want []string
	}{
		"a deployed revision is left": {"alice", "alice", watch.Update, 3, []string{whole}},
		"no revision is left":         {"alice", "alice", watch.Delete, 3, []string{whole}},
		"Secrets have no author":      {"?", "?", watch.Update, 3, []string{whole}},
		"another user's delete": {
			"bob", "alice", watch.Update, 3, []string{"bob: api api", "alice upgrade: api-a api api"},
		},
		"a delete before Helm started": {
			"alice", "alice", watch.Update, 2, []string{"alice: api api", "alice upgrade: api-a api api"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withHelm(t, func(c *helmCluster) {
				cause := c.change(watch.Delete, catalog.Secret(), helm.SecretName("api", 2), "", nil)
				deliver(c.storeBy(cause, test.deleter, "api", 1, helm.Deployed, test.op))
				deliver(c.store(test.upgrader, "api", test.next, helm.PendingUpgrade, 0))
				deliver(c.write(watch.Update, "alice", "api-a"))
				c.expectAfter(time.Minute, test.want[:len(test.want)-1]...)
				deliver(c.store(test.upgrader, "api", test.next, helm.Deployed, watch.Update))
				c.expectAfter(watchLag, test.want...)
			})
		})
	}
}

func TestAnOperationThatHelmDoesNotEndHasFailed(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		deliver(c.startUpgrade("alice", "api"), c.write(watch.Update, "alice", "api-a"))
		deliver(c.store("bob", "api", 3, helm.PendingRollback, 0), c.write(watch.Update, "bob", "api-a"))
		deliver(c.store("bob", "api", 3, helm.Deployed, watch.Update))
		c.expectAfter(watchLag, "alice upgrade failed: api-a", "bob rollback: api-a api api")
	})
}

func TestTwoReleasesAtOnce(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		deliver(c.crd("alice", "crd.web"), c.crd("alice", "crd.api"))
		deliver(c.store("alice", "api", 1, helm.PendingInstall, 0), c.store("alice", "web", 1, helm.PendingInstall, 0))
		deliver(c.hook(watch.Create, "alice", "hook.api"), c.hook(watch.Create, "alice", "hook.web"))
		deliver(c.write(watch.Create, "alice", "web-a"), c.write(watch.Create, "alice", "api-a"))
		deliver(c.store("alice", "web", 1, helm.Deployed, watch.Create))
		// The objects of a new CRD are seen only once its type has been discovered.
		c.expectAfter(5 * time.Second)
		deliver(c.write(watch.Create, "alice", "web-b"))
		web := "alice install: crd.web hook.web web-a web web web-b"
		c.expectAfter(time.Minute, web)
		deliver(c.store("alice", "api", 1, helm.Deployed, watch.Create))
		c.expectAfter(watchLag, web, "alice install: crd.api hook.api api-a api api")
	})
}

func TestAnInstallThatWasOverBeforeItsNamespaceWasWatched(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		namespace := catalog.Type{Version: "v1", Kind: "Namespace"}
		deliver(c.send(c.change(watch.Create, namespace, "shop", "helm", nil), "alice"))
		deliver(c.hook(watch.Create, "alice", "hook.api"), c.edit(watch.Create, "alice", "", "api-a"))
		cause := c.change(watch.Create, catalog.Secret(), helm.SecretName("api", 1), "Helm", nil)
		cause.Listed = true
		deliver(c.storeBy(cause, "alice", "api", 1, helm.Deployed, watch.Create))
		c.expectAfter(newTypeLag, "alice install: shop hook.api api-a api api")
	})
}

func TestOthersChangesDuringAHelmOperation(t *testing.T) {
	const whole = "alice upgrade: api-a api-b api api"
	for name, test := range map[string]struct {
		write func(*helmCluster) func()
		// meanwhile is the queue after the wait, while the operation runs, and then is what its end adds.
		wait            time.Duration
		meanwhile, then []string
	}{
		"another object": {
			write:     func(c *helmCluster) func() { return c.edit(watch.Update, "bob", "kubectl-edit", "api-c") },
			meanwhile: []string{"bob: api-c"}, then: []string{whole},
		},
		"the same user with another tool": {
			write:     func(c *helmCluster) func() { return c.edit(watch.Update, "alice", "kubectl-edit", "api-c") },
			meanwhile: []string{"alice: api-c"}, then: []string{whole},
		},
		"an object that Helm has changed": {
			write: func(c *helmCluster) func() { return c.edit(watch.Update, "bob", "kubectl-edit", "api-a") },
			wait:  watchLag, meanwhile: []string{"alice: api-a", "bob: api-a"},
			then: []string{"alice upgrade: api-b api api"},
		},
		"a delete": {
			write: func(c *helmCluster) func() { return c.write(watch.Delete, "bob", "api-c") },
			wait:  watchLag, meanwhile: []string{"bob: api-c"}, then: []string{whole},
		},
		"a delete by an unknown user": {
			write: func(c *helmCluster) func() { return c.write(watch.Delete, "?", "api-c") },
			wait:  watchLag, meanwhile: []string{"?: api-c"}, then: []string{whole},
		},
		"Helm's own change with no fact": {
			write: func(c *helmCluster) func() { return c.write(watch.Update, "?", "api-c") },
			wait:  time.Minute, then: []string{"alice upgrade: api-a api-b api-c api api"},
		},
		"a controller": {
			write: func(c *helmCluster) func() { return c.edit(watch.Update, "robot", "db-operator", "api-a") },
			wait:  time.Minute, then: []string{whole, "robot: api-a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withHelm(t, func(c *helmCluster) {
				deliver(c.startUpgrade("alice", "api"))
				deliver(c.write(watch.Update, "alice", "api-a"), c.write(watch.Update, "alice", "api-b"), test.write(c))
				c.expectAfter(test.wait, test.meanwhile...)
				deliver(c.endUpgrade("alice", "api"))
				c.expectAfter(watchLag+recheckInterval, append(test.meanwhile, test.then...)...)
			})
		})
	}
}

func TestAChangeJustBeforeOrAfterAHelmOperationIsNoPartOfIt(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		c.attribution = false
		deliver(c.write(watch.Delete, "", "api-before"))
		deliver(c.startUpgrade("", "api"), c.write(watch.Update, "", "api-a"))
		end := c.endUpgrade("", "api")
		deliver(c.edit(watch.Update, "", "kubectl-edit", "api-a"), c.write(watch.Delete, "", "api-after"), end)
		c.expectAfter(watchLag, "? upgrade: api-a api api", "?: api-before", "?: api-a", "?: api-after")
	})
}

func TestTheAuthorOfAnOperationWhoseStartHasNone(t *testing.T) {
	for second, want := range map[string]string{"alice": "alice", "?": "alice", "bob": "?"} {
		withHelm(t, func(c *helmCluster) {
			deliver(c.startUpgrade("?", "api"), c.write(watch.Update, "alice", "api-a"))
			deliver(c.write(watch.Update, second, "api-b"), c.endUpgrade("?", "api"))
			c.expectAfter(watchLag, want+" upgrade: api-a api-b api api")
		})
	}
	withHelm(t, func(c *helmCluster) {
		deliver(c.store("?", "api", 1, helm.Uninstalling, 0), c.write(watch.Delete, "bob", "api-a"))
		deliver(c.store("?", "api", 0, "", watch.Delete))
		c.expectAfter(watchLag, "? uninstall: api api", "bob: api-a")
	})
}

func TestAStuckReleaseHoldsChangesOnlyUpToTheLimit(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		deliver(c.startUpgrade("alice", "api"), c.write(watch.Update, "alice", "api-a"))
		c.expectAfter(maxHold - time.Second)
		c.expectAfter(time.Second, "alice: api-a")
		deliver(c.write(watch.Update, "alice", "api-b"))
		c.expectAfter(watchLag, "alice: api-a", "alice: api-b")
		deliver(c.endUpgrade("alice", "api"))
		c.expectAfter(watchLag, "alice: api-a", "alice: api-b", "alice upgrade: api api")
	})
}

func TestWhatEndsTheWaitForAHelmOperation(t *testing.T) {
	for name, test := range map[string]struct {
		interrupt func(*Target)
		want      []string
	}{
		"a shutdown": {func(t *Target) { t.Flush() }, []string{"alice: api-a", "alice upgrade: api api"}},
		"a snapshot that lacks the object": {
			func(t *Target) {
				t.Snapshot(watch.Snapshot{Type: configMapType, Listed: []watch.Listing{{Namespace: "shop"}}})
			},
			[]string{"alice: api-a", "?:", "alice upgrade: api api"},
		},
		"not that of another namespace": {
			func(t *Target) {
				t.Snapshot(watch.Snapshot{Type: configMapType, Listed: []watch.Listing{{Namespace: "other"}}})
			},
			[]string{"?:", "alice upgrade: api-a api api"},
		},
		"the user's request": {
			func(t *Target) { t.Save("id", Request{Username: "alice"}, func(fn func()) { fn() }) },
			[]string{"alice: api-a", "alice upgrade: api api"},
		},
		"not another's request": {
			func(t *Target) { t.Save("id", Request{Username: "bob", Notify: func() {}}, func(fn func()) { fn() }) },
			[]string{"alice upgrade: api-a api api"},
		},
		"the removal of the rule": {
			func(t *Target) { t.SetRules(nil) }, []string{"alice: api-a", "alice: api", "alice: api"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			withHelm(t, func(c *helmCluster) {
				deliver(c.startUpgrade("alice", "api"), c.write(watch.Update, "alice", "api-a"))
				if c.target.Reached(c.target.Mark()) || !c.target.Status().Gathering {
					c.t.Error("a checkpoint may pass a held change")
				}
				test.interrupt(c.target)
				time.Sleep(time.Minute)
				deliver(c.endUpgrade("alice", "api"))
				c.expectAfter(watchLag, test.want...)
			})
		})
	}
}

func TestARequestAfterAHelmOperationGivesItItsMessage(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		deliver(c.startUpgrade("alice", "api"), c.write(watch.Update, "alice", "api-a"), c.endUpgrade("alice", "api"))
		c.target.Save("id", Request{Username: "alice", Message: "Fix carts"}, func(fn func()) { fn() })
		c.expectAfter(requestGrace, "alice upgrade: api-a api api")
		if got := c.writer.queue.batches[0].requestedMessage(); got != "Fix carts" {
			c.t.Errorf("the message is %q", got)
		}
	})
}

func TestAHookThatIsDeletedKeepsItsDocumentWithoutPruning(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		c.target.Configure(c.target.settings.folder, PruneNever)
		deliver(c.startUpgrade("alice", "api"), c.hook(watch.Create, "alice", "hook.api"))
		deliver(c.hook(watch.Delete, "alice", "hook.api"), c.endUpgrade("alice", "api"))
		c.expectAfter(watchLag, "alice upgrade: hook.api api api", "alice: hook.api")
		if op := c.writer.queue.batches[0].changes[0].op; op != watch.Create {
			c.t.Errorf("the operation's commit has the hook's %s", op)
		}
	})
}

func TestARestoredReleaseIsInTheWindowOfTheRestore(t *testing.T) {
	for window, want := range map[time.Duration][]string{
		0: {"alice: api-a", "alice: api api"}, time.Second: {"alice: api-a api api"},
	} {
		withHelm(t, func(c *helmCluster) {
			c.writer.Configure(Settings{Window: window})
			deliver(c.edit(watch.Create, "alice", manifest.RestoreManager, "api-a"))
			cause := c.change(watch.Create, catalog.Secret(), helm.SecretName("api", 1), manifest.RestoreManager, nil)
			deliver(c.storeBy(cause, "alice", "api", 1, helm.Deployed, watch.Create))
			c.expectAfter(watchLag, want...)
		})
	}
}

func TestATargetWithoutReleasesHoldsNothing(t *testing.T) {
	withHelm(t, func(c *helmCluster) {
		c.target.SetRules([]watch.Rule{{Query: catalog.Query{Resources: []string{"*"}, Namespaced: true}}})
		deliver(c.crd("alice", "crd.api"), c.write(watch.Create, "alice", "api-a"))
		c.expectAfter(0, "alice: crd.api", "alice: api-a")
	})
}

func TestOnlyAnObjectsOwnAnnotationsTieItToARelease(t *testing.T) {
	obj := manifest.New(configMapType, manifest.Map{
		"metadata": manifest.Map{"name": "a", "annotations": manifest.Map{"meta.helm.sh/release-name": "123"}},
		"data":     manifest.Map{"file": "\nmetadata:\n  annotations:\n    meta.helm.sh/release-name: other\n"},
	}, nil)
	if got := readHelmClues(watch.Change{Object: obj}).release.Name; got != "123" {
		t.Errorf("the release is %q", got)
	}
}
