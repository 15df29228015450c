package lease

import (
	"context"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// endpointAnnotation is on a heartbeat. It says where the other replicas reach its holder.
const endpointAnnotation = "backflow.dev/endpoint"

// SetEndpoint gives the text that EndpointOf returns on other replicas. It must be called before the manager starts.
func (c *Coordinator) SetEndpoint(endpoint string) {
	if c != nil {
		c.endpoint = endpoint
	}
}

// EndpointOf returns the endpoint of the replica that a cluster is assigned to, or "" if the cache shows none.
func (c *Coordinator) EndpointOf(ctx context.Context, cluster string) string {
	if c == nil || cluster == leadership {
		return ""
	}
	return c.endpointOfHolder(ctx, cluster)
}

// LeaderEndpoint returns the endpoint of the leader, or "" if the cache shows none.
func (c *Coordinator) LeaderEndpoint(ctx context.Context) string {
	if c == nil {
		return ""
	}
	return c.endpointOfHolder(ctx, leadership)
}

func (c *Coordinator) endpointOfHolder(ctx context.Context, cluster string) string {
	var assigned, heartbeat coordinationv1.Lease
	key := client.ObjectKey{Namespace: c.replica.Namespace, Name: assignmentName(cluster)}
	if c.client.Get(ctx, key, &assigned) != nil {
		return ""
	}
	holder := holderOf(&assigned)
	key.Name = heartbeatName(holder[strings.LastIndex(holder, "_")+1:])
	if c.client.Get(ctx, key, &heartbeat) != nil {
		return ""
	}
	return heartbeat.Annotations[endpointAnnotation]
}
