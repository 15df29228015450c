package main

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// relay passes TCP connections to any of its backends, and can make them go silent.
type relay struct {
	address  string
	backends sync.Map
	// era is raised to silence every connection that is open.
	era atomic.Int64
}

func newRelay(ctx context.Context) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	r := &relay{address: listener.Addr().String()}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(ctx, conn)
		}
	}()
	return r
}

func (r *relay) route(slot int, address string) { r.backends.Store(slot, address) }

func (r *relay) serve(ctx context.Context, front net.Conn) {
	var back net.Conn
	r.backends.Range(func(_, address any) bool {
		back, _ = net.Dial("tcp", address.(string))
		return back == nil
	})
	if back == nil {
		_ = front.Close()
		return
	}
	hangUp := func() { _, _ = front.Close(), back.Close() }
	stop, era := context.AfterFunc(ctx, hangUp), r.era.Load()
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(writerFunc(func(p []byte) (int, error) {
			if r.era.Load() != era {
				return len(p), nil
			}
			return to.Write(p)
		}), from)
		// A silent connection does not even pass on its end.
		if r.era.Load() == era && stop() {
			hangUp()
		}
	}
	go pass(front, back)
	pass(back, front)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
