package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"golang.org/x/crypto/ssh"
)

const (
	dialTimeout = 10 * time.Second
	// idleTimeout ends a silent connection. A busy Git server sends a keep-alive every 5 s.
	idleTimeout = 30 * time.Second
	// maxWords bounds how much of a remote's message is kept.
	maxWords = 2048

	uploadPack  = "git-upload-pack"
	receivePack = "git-receive-pack"
)

// Credentials open a repository. Those that do not fit its URL are not used.
type Credentials struct {
	Username, Password, BearerToken string
	TLS                             *tls.Config

	SSHKey ssh.Signer
	// MoreSSHKeys, such as an agent's, are offered after SSHKey.
	MoreSSHKeys []ssh.Signer
	// HostKeys must be set for SSH.
	HostKeys *HostKeys
}

// Remote is a repository. It is safe for concurrent use.
type Remote struct {
	// One of these is set.
	transport transport
	local     *local
	// refused has a refusedTip by branch, so that what is too large is downloaded once.
	refused sync.Map

	url     URL
	backoff backoff
	// answered is true once the host has listed its refs, which shows that the URL is right.
	answered atomic.Bool
	// lastPush has a time.Time by branch.
	lastPush sync.Map
}

// A transport starts a Git service, in protocol version 0. go-git's own ignore
// the context while dialling, read the machine's SSH settings, and drop the
// remote's words from most errors.
type transport interface {
	open(ctx context.Context, service string) (session, error)
}

// A session is first read for the refs. Then one request may be sent, after
// which it is read for the reply.
type session interface {
	io.ReadCloser
	send(request ...[]byte) error
}

// New returns the repository at a URL. It does not connect.
func New(u URL, c Credentials) (*Remote, error) {
	if !u.IsSSH() {
		return &Remote{transport: newHTTP(u, c), url: u}, nil
	}
	t, err := newSSH(u, c)
	return &Remote{transport: t, url: u}, err
}

// Repository is URL.Repository. It is empty for a local repository.
func (r *Remote) Repository() string { return r.url.Repository() }

// DefaultMinInterval is the least time between two pushes to the repository that its host asks for.
func (r *Remote) DefaultMinInterval() time.Duration {
	if hostByName(r.url.url.Hostname()) == gitHub {
		// GitHub recommends at most six pushes a minute.
		return 10 * time.Second
	}
	return 0
}

// Check reports whether the credentials may push.
func (r *Remote) Check(ctx context.Context) error {
	if r.local != nil {
		return nil
	}
	s, _, err := r.open(ctx, receivePack)
	if err != nil {
		return err
	}
	_ = s.Close()
	return nil
}

// open starts a service and reads the refs. While the host is to be left alone, it fails with the host's last answer.
func (r *Remote) open(ctx context.Context, service string) (s *cappedSession, refs *packp.AdvRefs, err error) {
	err = r.backoff.do(ctx, service, func() (err error) {
		s, refs, err = r.readRefs(ctx, service)
		return r.classify(err)
	})
	if err != nil {
		return nil, nil, err
	}
	r.answered.Store(true)
	s.failed = func(err error) error { return r.backoff.note(service, r.classify(err)) }
	return s, refs, nil
}

// classify marks a failed connection as temporary if the host has answered before. Until then, a wrong URL is the
// likelier cause. An HTTP status says for itself what it is.
func (r *Remote) classify(err error) error {
	if _, isStatus := errors.AsType[statusError](err); isStatus || !r.answered.Load() {
		return err
	}
	return temporaryUnlessRefused(err)
}

func (r *Remote) readRefs(ctx context.Context, service string) (*cappedSession, *packp.AdvRefs, error) {
	opened, err := r.transport.open(ctx, service)
	if err != nil {
		return nil, nil, err
	}
	s := &cappedSession{session: opened}
	s.allow(maxReply, "its list of refs takes more than 64 MiB; remove some, or mirror into another repository")
	refs := packp.NewAdvRefs()
	if err := refs.Decode(s); s.err != nil || err != nil && !errors.Is(err, packp.ErrEmptyAdvRefs) {
		_ = s.Close()
		return nil, nil, fmt.Errorf("reading the remote's refs: %w", cmp.Or(s.err, err))
	}
	return s, refs, nil
}

// CheckBranch returns an error if Git does not allow the name for a branch.
func CheckBranch(name string) error {
	if name == "HEAD" || plumbing.NewBranchReferenceName(name).Validate() != nil {
		return fmt.Errorf("%q is not a valid branch name; see git check-ref-format", name)
	}
	return nil
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return idleConn{conn}, nil
}

// idleConn fails once nothing has moved either way for idleTimeout.
type idleConn struct{ net.Conn }

func (c idleConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Read(p)
}

func (c idleConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Write(p)
}

// words collects the start of what a remote says.
type words struct{ text []byte }

func (w *words) Write(p []byte) (int, error) {
	w.text = append(w.text, p[:min(len(p), maxWords-len(w.text))]...)
	return len(p), nil
}

func (w *words) String() string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(string(w.text), "")), " ")
}
