package owned

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// +kubebuilder:rbac:groups="",namespace=backflow-system,resources=configmaps,verbs=create;patch

const (
	// DataKey is the entry that holds the state. It names the format, so another format must get another key.
	DataKey = "v1.json.gz"
	// MaxDataBytes stays below the 1 MiB that a ConfigMap may hold.
	MaxDataBytes = 900 << 10
)

// ConfigMap is one in the hub's namespace that holds some of the hub's state.
type ConfigMap struct {
	Namespace, Name string
	// Purpose is the value of manifest.CheckpointLabel, which keeps the ConfigMap from being mirrored.
	Purpose string
	// Labels are further ones.
	Labels map[string]string
	// Owner is nil if what the state belongs to is in another namespace, and so cannot own it.
	Owner *metav1ac.OwnerReferenceApplyConfiguration
}

// By returns the reference to an owner.
func By(apiVersion, kind, name string, uid types.UID) *metav1ac.OwnerReferenceApplyConfiguration {
	return metav1ac.OwnerReference().WithAPIVersion(apiVersion).WithKind(kind).WithName(name).WithUID(uid)
}

// Apply creates or updates the ConfigMap with what an Encoder has returned.
func (c ConfigMap) Apply(ctx context.Context, writer client.Writer, data []byte) error {
	entries := map[string][]byte{DataKey: data}
	return c.apply(ctx, writer, corev1ac.ConfigMap(c.Name, c.Namespace).WithBinaryData(entries))
}

// ApplyText is like Apply, for state that is kept as text.
func (c ConfigMap) ApplyText(ctx context.Context, writer client.Writer, key, text string) error {
	return c.apply(ctx, writer, corev1ac.ConfigMap(c.Name, c.Namespace).WithData(map[string]string{key: text}))
}

func (c ConfigMap) apply(
	ctx context.Context, writer client.Writer, configMap *corev1ac.ConfigMapApplyConfiguration,
) error {
	configMap.WithLabels(c.Labels).WithLabels(map[string]string{manifest.CheckpointLabel: c.Purpose})
	if c.Owner != nil {
		configMap.WithOwnerReferences(c.Owner)
	}
	return writer.Apply(ctx, configMap, client.FieldOwner("backflow"), client.ForceOwnership)
}

// Encoder writes state as compressed JSON. The zero value is ready, and is safe for concurrent use.
type Encoder struct {
	// compressors are reused because each takes about 1 MiB, and every cluster stores a checkpoint each minute.
	compressors sync.Pool
}

// Encode takes what json.Marshal does.
func (e *Encoder) Encode(state any) ([]byte, error) {
	compressor, ok := e.compressors.Get().(*gzip.Writer)
	if !ok {
		compressor = gzip.NewWriter(nil)
	}
	defer e.compressors.Put(compressor)

	var data bytes.Buffer
	compressor.Reset(&data)
	if err := errors.Join(json.NewEncoder(compressor).Encode(state), compressor.Close()); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// Decode reads what an Encoder has written.
func Decode[State any](data []byte) (state State, _ error) {
	decompressor, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return state, err
	}
	err = json.NewDecoder(decompressor).Decode(&state)
	return state, err
}
