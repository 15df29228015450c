package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// importStream is the input of git fast-import, which makes large histories quickly.
type importStream struct{ bytes.Buffer }

func (s *importStream) printf(format string, args ...any) { fmt.Fprintf(&s.Buffer, format, args...) }

// startCommit begins a commit on main, without a message. The files that are added next belong to it.
func (s *importStream) startCommit(unixTime int) {
	s.printf("commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n", unixTime)
}

func (s *importStream) addFile(path, content string) {
	s.printf("M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
}

func (b *bench) fastImport(dir string, stream io.Reader) {
	cmd := exec.CommandContext(b.ctx, "git", "-C", dir, "fast-import", "--quiet")
	cmd.Stdin = stream
	cmd.Stderr = os.Stderr
	must(cmd.Run())
}
