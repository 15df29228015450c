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
		return &Remote{transport: newHTTP(u, c)}, nil
	}
	t, err := newSSH(u, c)
	return &Remote{transport: t}, err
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

func (r *Remote) open(ctx context.Context, service string) (*cappedSession, *packp.AdvRefs, error) {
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
