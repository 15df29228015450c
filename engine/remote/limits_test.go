package remote

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
)

func TestATipPastALimitIsDownloadedOnce(t *testing.T) {
	f := newFixture(t)
	longest := strings.Repeat("d/", maxPath/2-1) + "ab"
	head := f.push(Head{}, files{longest: "a"})
	f.fetch(Commit{})
	wantError(t, f.remote.Push(f.Context(), "main", head, f.pack(head.Commit, files{longest + "c": "a"})), "4,096 bytes")

	// The server leaves out the folder that moves, since the client has it.
	moved, err := f.repo.Repeat(f.git("rev-parse", "main^{tree}"), 1)
	check(t, err)
	f.git("update-ref", "refs/heads/main", f.git("commit-tree", "-p", "main", "-m", "Move", moved))
	var downloads atomic.Int32
	f.repo.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost {
			downloads.Add(1)
		}
		next.ServeHTTP(w, r)
	})
	for range 3 {
		_, err := f.remote.Fetch(f.Context(), "main", head.Commit)
		wantError(t, err, "4,096 bytes")
	}
	if downloads.Load() != 1 {
		t.Errorf("it was downloaded %d times", downloads.Load())
	}
	f.git("update-ref", "refs/heads/main", "main~")
	f.fetch(head.Commit)
}

func TestAPackIsRefusedByWhatItAnnounces(t *testing.T) {
	p, base := NewPack(Commit{}), make([]byte, 1<<16)
	hash := hashOf(plumbing.BlobObject, base)
	p.add(hash, plumbing.BlobObject, nil, base)
	// Each of these bytes copies the whole base.
	copies := bytes.Repeat([]byte{0x80}, maxObjectSize>>16+1)
	p.add(Hash{1}, plumbing.REFDeltaObject, hash[:], append(binary.AppendUvarint(binary.AppendUvarint(nil, 1<<16), maxObjectSize+1<<16), copies...))
	for want, pack := range map[string][]byte{
		"128 MiB":           p.encode(),
		"2,000,000 objects": binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), maxPackObjects+1),
	} {
		err := newHistory(Commit{}).receive(bytes.NewReader(pack))
		if wantError(t, err, want); !errors.Is(err, ErrLimit) {
			t.Errorf("%v is no ErrLimit", err)
		}
	}
}

// A fetch that is past a limit is followed by a shallower one, and the two packs must not be in memory together.
func TestARefusedPackIsGarbageAtOnce(t *testing.T) {
	const size = 32 << 20
	p, noise := NewPack(Commit{}), make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	p.add(Hash{1}, plumbing.BlobObject, nil, noise)
	p.add(Hash{2}, plumbing.REFDeltaObject, make([]byte, len(Hash{})), binary.AppendUvarint([]byte{1}, maxObjectSize+1))
	pack := p.encode()
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	// The first collection only sets aside what earlier tests left in pools.
	live()
	before := live()
	wantError(t, newHistory(Commit{}).receive(bytes.NewReader(pack)), "128 MiB")
	if kept := live() - before; kept > size/2 {
		t.Errorf("%d MiB are still in use", kept>>20)
	}
	runtime.KeepAlive(pack)
}

func TestAFileThatWasTooLargeCanBeRemoved(t *testing.T) {
	f := newFixture(t)
	head := f.push(Head{}, files{"a": "1"})
	f.byHand(files{"huge": strings.Repeat("x", maxObjectSize+1)})
	_, err := f.remote.Fetch(f.Context(), "main", head.Commit, head.Hash)
	wantError(t, err, "128 MiB")
	f.byHand(files{"huge": ""})
	f.byHand(files{"a": "2"})
	f.push(f.fetch(head.Commit, head.Hash).Head, files{"a": "3"})
}
