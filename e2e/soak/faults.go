package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// fault has undone itself when run returns. Two that need the same thing do not overlap.
type fault struct {
	name, needs string
	run         func(length time.Duration) error
}

func (w *world) faults() (all []fault) {
	add := func(name, needs string, run func(time.Duration) error) { all = append(all, fault{name, needs, run}) }
	for i := range 2 {
		replica := fmt.Sprint("replica ", i)
		restart := func(stop func()) func(time.Duration) error {
			return func(d time.Duration) error { stop(); time.Sleep(d); return w.startReplica(i) }
		}
		add(replica+" is killed", replica, restart(func() { w.replicas[i].Kill() }))
		add(replica+" is stopped", replica, restart(func() { w.replicas[i].Terminate() }))
		add(replica+" is paused", replica, func(d time.Duration) error {
			w.replicas[i].Pause()
			time.Sleep(3 * d)
			w.replicas[i].Resume()
			return nil
		})
	}
	add("a replica comes and goes", "replica 2", func(d time.Duration) error {
		err := w.startReplica(2)
		time.Sleep(d)
		w.replicas[2].Terminate()
		return err
	})
	for name, flag := range map[string]*atomic.Bool{"is down": &w.remote.down, "is slow": &w.remote.slow, "loses replies": &w.remote.mute} {
		add("the remote "+name, name, func(d time.Duration) error { flag.Store(true); time.Sleep(d); flag.Store(false); return nil })
	}
	add("the remote refuses", "hook", w.refuse)
	add("a person pushes", "person", w.pushNote)
	add("a person rewinds the branch", "person", w.rewind)
	add("the Git credential rotates", "git user", func(d time.Duration) error {
		w.remote.user.Add(1)
		time.Sleep(d / 2)
		return w.giveGitUser()
	})
	// East keeps its history, so that every delete there must reach Git.
	add("west's API server restarts", "west", func(d time.Duration) error {
		w.journal.forgetful.Store("west", true)
		return w.restart(w.west.Cluster, d)
	})
	add("the hub's API server restarts", "home", func(d time.Duration) error { return w.restart(w.home, d) })
	add("history is compacted", "etcd", func(time.Duration) error { return w.Compact(w.ctx) })
	for _, s := range []*source{w.east, w.west} {
		add(s.Name+"'s connections go silent", s.Name+" relay", func(time.Duration) error { s.relay.era.Add(1); return nil })
		add(s.Name+"'s credential rotates", s.Name+" account", func(time.Duration) error { return w.rotateSource(s) })
		add(s.Name+"'s CRD goes and returns", s.Name, func(d time.Duration) error { return w.removeCRD(s, d) })
	}
	slices.SortFunc(all, func(a, b fault) int { return strings.Compare(a.name, b.name) })
	return all
}

func (w *world) injectFaults(count int) error {
	var running errgroup.Group
	for all, random := w.faults(), w.random(0); count > 0 && w.ctx.Err() == nil; {
		f, length := all[random.IntN(len(all))], time.Duration(500+random.IntN(7500))*time.Millisecond
		time.Sleep(time.Duration(random.IntN(3000)) * time.Millisecond)
		unlock, ok := w.tryLock(f.needs)
		if !ok {
			continue
		}
		count--
		fmt.Fprintf(&w.diary, "%s %s (%s)\n", time.Now().Format(time.StampMilli), f.name, length)
		running.Go(func() error {
			defer unlock()
			if err := f.run(length); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
			return nil
		})
	}
	return running.Wait()
}

type remoteFaults struct {
	down, slow, mute atomic.Bool
	// user numbers the one user name that is accepted.
	user atomic.Int64
}

func (f *remoteFaults) intercept(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if f.slow.Load() {
		time.Sleep(2 * time.Second)
	}
	switch user, _, _ := r.BasicAuth(); {
	case f.down.Load():
		http.Error(w, "down", http.StatusServiceUnavailable)
	case user != fmt.Sprint("user-", f.user.Load()):
		http.Error(w, "unknown user", http.StatusUnauthorized)
	case f.mute.Load() && strings.HasSuffix(r.URL.Path, "git-receive-pack"):
		next.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	default:
		next.ServeHTTP(w, r)
	}
}

func (w *world) giveGitUser() error {
	return w.apply(w.home, fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: git, namespace: default}\nstringData: {username: user-%d, password: %s}",
		w.remote.user.Load(), w.Git.Password))
}

// refuse turns down the hub's pushes, which alone come with a user.
func (w *world) refuse(d time.Duration) error {
	hook := filepath.Join(w.repo.Dir, "hooks", "pre-receive")
	err := os.WriteFile(hook, []byte("#!/bin/sh\n[ -z \"$REMOTE_USER\" ] || { echo frozen; exit 1; }\n"), 0o700)
	time.Sleep(d)
	return errors.Join(err, os.Remove(hook))
}

func (w *world) pushNote(time.Duration) error {
	name := fmt.Sprintf("notes/%d.md", time.Now().UnixNano())
	err := fleet.Await(w.ctx, time.Minute, func() error { return w.repo.Commit("main", map[string]string{name: "a note\n"}) })
	w.notes = append(w.notes, name)
	return err
}

// rewind takes the branch back by up to 16 commits, and forgets the notes that the person loses by it.
func (w *world) rewind(d time.Duration) error {
	return fleet.Await(w.ctx, time.Minute, func() error {
		log, err := w.repo.Git("rev-list", fmt.Sprint("--max-count=", 2+d/(500*time.Millisecond)), "main")
		if err != nil {
			return err
		}
		commits := strings.Fields(log)
		kept, err := w.repo.Files(commits[len(commits)-1])
		if err == nil {
			_, err = w.repo.Git("update-ref", "-m", "rewind", "refs/heads/main", commits[len(commits)-1], commits[0])
		}
		if err == nil {
			w.notes = slices.DeleteFunc(w.notes, func(name string) bool { return kept[name] == "" })
		}
		return err
	})
}

func (w *world) restart(c *fleet.Cluster, d time.Duration) error {
	c.Stop()
	time.Sleep(d / 2)
	return c.Start(w.ctx)
}

// rotateSource gives the hub a new account, and revokes the old one.
func (w *world) rotateSource(s *source) error {
	s.account++
	var token string
	if err := fleet.Await(w.ctx, 2*time.Minute, func() (err error) {
		if token, err = s.ServiceAccountToken(w.ctx, "readers", fmt.Sprint("reader-", s.account)); err != nil {
			return err
		}
		return client.IgnoreNotFound(s.Delete(w.ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "readers", Name: fmt.Sprint("reader-", s.account-1)}}))
	}); err != nil {
		return err
	}
	kubeconfig := bytes.Replace(s.Kubeconfig(token), []byte(s.Config("").Host), []byte("https://"+s.relay.address), 1)
	return w.apply(w.home, fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s, namespace: %s}\nstringData: {value: %q}", s.Name, fleet.HubNamespace, kubeconfig))
}

func (w *world) removeCRD(s *source, d time.Duration) error {
	crd, _ := fleet.Objects(widgets)
	w.journal.forgetful.Store(s.Name+"/Widget", true)
	started := time.Now()
	err := fleet.Await(w.ctx, time.Minute, func() error {
		if err := s.Delete(w.ctx, crd[0]); !apierrors.IsNotFound(err) {
			return errors.Join(errors.New("the CRD is still there"), err)
		}
		return nil
	})
	// The server deleted every Widget, after whatever was written to one until now.
	e := w.journal.next("system:apiserver", true)
	e.started = started
	for _, t := range w.targets {
		for i := 0; i < names && t.source == s; i++ {
			w.journal.note(object{t.name, "Widget", fmt.Sprint("object-", i)}, e)
		}
	}
	time.Sleep(d)
	return errors.Join(err, w.apply(s.Cluster, widgets))
}
