package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

type sshTransport struct {
	address, path string
	config        *ssh.ClientConfig
}

func newSSH(u URL, c Credentials) (*sshTransport, error) {
	keys := c.MoreSSHKeys
	if c.SSHKey != nil {
		keys = append([]ssh.Signer{c.SSHKey}, keys...)
	}
	if len(keys) == 0 {
		return nil, errors.New("an SSH URL needs a private key")
	}
	if c.HostKeys == nil {
		return nil, errors.New("an SSH URL needs known hosts")
	}
	t := &sshTransport{
		address: net.JoinHostPort(u.url.Hostname(), cmp.Or(u.url.Port(), "22")),
		path:    cmp.Or(u.scpPath, u.url.Path),
	}
	if strings.HasPrefix(t.path, "/~") {
		t.path = t.path[1:]
	}
	if strings.HasPrefix(t.path, "-") {
		return nil, errors.New("the repository's path must not start with a dash")
	}
	t.config = &ssh.ClientConfig{
		User:              cmp.Or(u.url.User.Username(), c.Username, "git"),
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(keys...)},
		HostKeyCallback:   c.HostKeys.check,
		HostKeyAlgorithms: c.HostKeys.algorithms(t.address),
	}
	return t, nil
}

type sshSession struct {
	session *ssh.Session
	stdin   io.WriteCloser
	stdout  io.Reader
	stderr  words
	sent    bool
	hangUp  func()
}

func (t *sshTransport) open(ctx context.Context, service string) (session, error) {
	conn, err := dial(ctx, "tcp", t.address)
	if err != nil {
		return nil, err
	}
	// The SSH library knows no context: closing the connection is what stops it.
	ctx, hangUp := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	handshake := time.AfterFunc(dialTimeout, hangUp)
	s := &sshSession{hangUp: hangUp}
	err = s.start(conn, t, service)
	if !handshake.Stop() {
		err = fmt.Errorf("the SSH handshake with %s timed out", t.address)
	} else if ctx.Err() != nil {
		err = fmt.Errorf("the SSH handshake with %s: %w", t.address, ctx.Err())
	}
	if err != nil {
		hangUp()
		return nil, err
	}
	return s, nil
}

func (s *sshSession) start(conn net.Conn, t *sshTransport, service string) error {
	client, channels, requests, err := ssh.NewClientConn(conn, t.address, t.config)
	if err != nil {
		if strings.Contains(err.Error(), "unable to authenticate") {
			return Refusal(fmt.Sprintf("%s does not accept the SSH key for the user %q; add its public key there", t.address, t.config.User))
		}
		return err
	}
	if s.session, err = ssh.NewClient(client, channels, requests).NewSession(); err != nil {
		return err
	}
	s.session.Stderr = &s.stderr
	if s.stdin, err = s.session.StdinPipe(); err != nil {
		return err
	}
	if s.stdout, err = s.session.StdoutPipe(); err != nil {
		return err
	}
	return s.session.Start(service + " '" + strings.ReplaceAll(t.path, "'", `'\''`) + "'")
}

// Read turns a command's failure into an error in the remote's words.
func (s *sshSession) Read(p []byte) (int, error) {
	n, err := s.stdout.Read(p)
	if errors.Is(err, io.EOF) && s.session != nil {
		failed := s.session.Wait()
		if s.session = nil; failed != nil && s.stderr.String() != "" {
			return n, commandFailure(s.stderr.String())
		}
	}
	return n, err
}

// commandFailure takes a failed command for a refusal, unless its words show that the failure will pass.
func commandFailure(said string) error {
	if passingWords.MatchString(said) {
		return temporaryError{errors.New("the remote said: " + said)}
	}
	return Refusal("the remote said: " + said)
}

func (s *sshSession) send(request ...[]byte) error {
	s.sent = true
	// If the command has quit, the reply says why.
	_, _ = (*net.Buffers)(&request).WriteTo(s.stdin)
	_ = s.stdin.Close()
	return nil
}

func (s *sshSession) Close() error {
	if !s.sent {
		// A flush packet ends the service without an error in the server's log.
		_ = s.send([]byte("0000"))
	}
	s.hangUp()
	return nil
}
