package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// ErrMoved means that the branch is not where the push expected it.
var ErrMoved = errors.New("the branch has moved")

// Refusal is an error that is likely to last until a person acts.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Push moves a branch from head to the tip of a pack that was built on head.
// After any error but ErrMoved the push may have landed, and only a Fetch can tell.
// The guards are asked at the last moment, and an error of theirs stops the push.
func (r *Remote) Push(ctx context.Context, branch string, head Head, pack *Pack, guards ...func() error) error {
	if pack.base.Hash != head.Hash {
		return errors.New("the commits do not descend from the branch, and would force it")
	}
	// Such a branch could not be fetched again.
	if err := pack.tip.Tree.size().check(); err != nil {
		return fmt.Errorf("with the queued changes, %w", err)
	}
	if r.local != nil {
		return r.local.push(branch, head, pack, guards)
	}
	s, refs, err := r.open(ctx, receivePack)
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()

	command := &packp.Command{Name: plumbing.NewBranchReferenceName(branch), New: pack.tip.Hash}
	if head.Exists {
		command.Old = head.Hash
	}
	if refs.References[command.Name.String()] != command.Old {
		return ErrMoved
	}
	request := packp.NewReferenceUpdateRequest()
	request.Commands = []*packp.Command{command}
	agree(request.Capabilities, refs, capability.ReportStatus, capability.Sideband64k, capability.Quiet)
	var body bytes.Buffer
	if err := request.Encode(&body); err != nil {
		return err
	}
	data := append([][]byte{body.Bytes()}, pack.parts()...)
	for _, guard := range guards {
		if err := guard(); err != nil {
			return err
		}
	}
	r.lastPush.Store(branch, time.Now())
	err = s.send(data...)
	if answer, _ := errors.AsType[statusError](err); answer.code == http.StatusRequestEntityTooLarge {
		// A part of the push may fit.
		return fmt.Errorf("%w: %w", ErrRejected, err)
	} else if err != nil {
		return err
	}

	var said words
	reply := demultiplex(s, request.Capabilities, &said)
	report := packp.NewReportStatus()
	err = report.Decode(reply)
	// Hooks may go on talking, and hanging up would cut them short.
	_, _ = io.Copy(io.Discard, reply)
	switch {
	case err != nil:
		return temporaryUnlessRefused(fmt.Errorf("reading the reply to the push: %w %s", err, &said))
	case report.Error() != nil && r.movedFrom(ctx, command):
		return ErrMoved
	case report.Error() != nil:
		return pushFailure(said.String(), report.Error().Error(), report.UnpackStatus == "ok")
	case len(report.CommandStatuses) == 0:
		return temporaryError{errors.New("the reply to the push does not mention the branch")}
	}
	return nil
}

// LastPush is when a push to the branch was last sent to the host, whatever came of it. It is zero if none was.
func (r *Remote) LastPush(branch string) time.Time {
	stored, _ := r.lastPush.Load(branch)
	sent, _ := stored.(time.Time)
	return sent
}

// movedFrom tells a race that was lost during a push from a refusal, which each
// host words in its own way.
func (r *Remote) movedFrom(ctx context.Context, command *packp.Command) bool {
	s, refs, err := r.open(ctx, receivePack)
	if err != nil {
		return false
	}
	_ = s.Close()
	now := refs.References[command.Name.String()]
	return now != command.Old && now != command.New
}

// agree asks for those of the capabilities that the server offers.
func agree(list *capability.List, refs *packp.AdvRefs, wanted ...capability.Capability) {
	for _, c := range wanted {
		if refs.Capabilities.Supports(c) {
			_ = list.Set(c)
		}
	}
}

func demultiplex(r io.Reader, agreed *capability.List, said *words) io.Reader {
	if !agreed.Supports(capability.Sideband64k) {
		return r
	}
	d := sideband.NewDemuxer(sideband.Sideband64k, r)
	d.Progress = said
	return d
}
