package remote

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// listen serves each connection on a loopback port, and returns its address.
func listen(t *testing.T, serve func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				serve(conn)
				_ = conn.Close()
			}()
		}
	}()
	return listener.Addr().String()
}

// serveGit stands in for sshd in front of the real git. Of its two host keys,
// the credentials know the one that a client would not prefer.
func serveGit(t *testing.T) (string, Credentials) {
	t.Helper()
	user, host := newKey(t), newKey(t)
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), user.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return nil, nil
	}}
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	preferred, err := ssh.NewSignerFromKey(private)
	check(t, err)
	config.AddHostKey(preferred)
	config.AddHostKey(host)
	address := listen(t, func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for opened := range channels {
			if channel, requests, err := opened.Accept(); err == nil {
				runGit(channel, <-requests)
			}
		}
	})
	keys, err := ParseHostKeys(knownhosts.Line([]string{address}, host.PublicKey()))
	check(t, err)
	return address, Credentials{SSHKey: user, HostKeys: keys}
}

func runGit(channel ssh.Channel, request *ssh.Request) {
	defer func() { _ = channel.Close() }()
	var payload struct{ Command string }
	if request == nil || ssh.Unmarshal(request.Payload, &payload) != nil || request.Reply(true, nil) != nil {
		return
	}
	// The shell undoes the quoting, as it does under sshd.
	cmd := exec.Command("sh", "-c", "git "+strings.TrimPrefix(payload.Command, "git-"))
	cmd.Stdout, cmd.Stderr = channel, channel.Stderr()
	stdin, _ := cmd.StdinPipe()
	go func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	}()
	_ = cmd.Run()
	_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{uint32(cmd.ProcessState.ExitCode())}))
}

func TestPushAndFetchOverSSH(t *testing.T) {
	f := newFixture(t)
	address, credentials := serveGit(t)
	var err error
	f.repo, err = f.server.NewRepo("it's mine")
	check(t, err)
	f.remote = connect(t, "ssh://"+address+f.repo.Dir, credentials)
	h, err := f.remote.Fetch(t.Context(), "main", Commit{})
	check(t, err)
	first := f.push(h.Head, files{"a": "1"})
	head := f.push(first, counting(10)...)
	f.byHand(files{"b": "1"})
	for _, have := range []Commit{{}, head.Commit} {
		if !f.fetch(have, first.Hash).Contains(first.Hash) {
			t.Errorf("from %s, an ancestor is not found", have.Hash)
		}
	}
}

func TestSSHRefusalsSayWhatToChange(t *testing.T) {
	address, good := serveGit(t)
	changed, err := ParseHostKeys(knownhosts.Line([]string{address}, newKey(t).PublicKey()))
	check(t, err)
	for text, credentials := range map[string]Credentials{
		"does not appear to be a git repository": good,
		"does not accept the SSH key":            {SSHKey: newKey(t), HostKeys: good.HostKeys},
		"is not the one in known_hosts":          {SSHKey: good.SSHKey, HostKeys: changed},
	} {
		err := connect(t, "ssh://"+address+t.TempDir(), credentials).Check(t.Context())
		if wantError(t, err, text); !errors.As(err, new(Refusal)) {
			t.Errorf("%v is no Refusal", err)
		}
	}
}

func TestASilentSSHServerIsLeftWhenTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	address := listen(t, func(conn net.Conn) {
		// The client's greeting shows that it is past the dial.
		_, _ = conn.Read(make([]byte, 1))
		cancel()
		_, _ = io.Copy(io.Discard, conn)
	})
	err := connect(t, "ssh://"+address+"/repo", Credentials{SSHKey: newKey(t), HostKeys: AnyHostKey()}).Check(ctx)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
