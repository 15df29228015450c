package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/pflag"

	"github.com/backflow-hub/backflow/controllers"
	"github.com/backflow-hub/backflow/engine/author"
	"github.com/backflow-hub/backflow/providers"
)

// replicaFlags are the hub's flags for running more than one process.
type replicaFlags struct {
	leaderElect, sharding bool
	valkey                author.ValkeyOptions
}

func (r *replicaFlags) bind(f *pflag.FlagSet) {
	f.BoolVar(&r.leaderElect, "leader-elect", false, "run as one of several replicas, of which one is active")
	f.BoolVar(&r.sharding, "sharding", false, "run as one of several replicas, which share out the clusters")
	f.StringVar(&r.valkey.Address, "redis-addr", "", "host:port of the Valkey or Redis through which replicas share audit facts; the password is REDIS_PASSWORD")
	f.StringVar(&r.valkey.Username, "redis-username", "", "user name there")
	f.IntVar(&r.valkey.DB, "redis-db", 0, "database number there")
	f.StringVar(&r.valkey.KeyPrefix, "redis-key-prefix", "backflow", "start of every key there")
	f.BoolVar(&r.valkey.Insecure, "redis-insecure", false, "connect to it without TLS")
}

func (r *replicaFlags) configure(o *controllers.Options) error {
	if r.valkey.Address != "" {
		if _, _, err := net.SplitHostPort(r.valkey.Address); err != nil {
			return errors.New("--redis-addr must be host:port")
		}
		if r.valkey.DB < 0 {
			return errors.New("--redis-db must not be negative")
		}
		r.valkey.Password = os.Getenv("REDIS_PASSWORD")
		o.Valkey = author.NewValkey(r.valkey)
	}
	if !r.leaderElect && !r.sharding {
		return nil
	}
	if o.Attribution != nil && o.Valkey == nil {
		return errors.New("--author-attribution with --leader-elect or --sharding needs --redis-addr, since an audit event may reach any replica")
	}
	host, err := os.Hostname()
	if o.Replica = (&providers.Replica{Name: cmp.Or(os.Getenv("POD_NAME"), host), Sharding: r.sharding}); o.Replica.Name == "" {
		return fmt.Errorf("set POD_NAME, since there is no host name: %w", err)
	}
	return nil
}
