package checkpoints

import (
	"errors"

	"github.com/backflow-hub/backflow/controllers/internal/shared/owned"
)

var errTooLarge = errors.New("the checkpoints of this cluster's targets do not fit a ConfigMap; " +
	"spread them over several ClusterProviders")

// encodeWithin leaves out the oldest recorded deletes until the result has at most limit bytes.
func encodeWithin(encoder *owned.Encoder, limit int, checkpoints byTarget) ([]byte, error) {
	for {
		data, err := encoder.Encode(checkpoints)
		if err != nil || len(data) <= limit {
			return data, err
		}
		smaller, shrank := halveDeletes(checkpoints)
		if !shrank {
			return nil, errTooLarge
		}
		checkpoints = smaller
	}
}

// halveDeletes returns copies of the checkpoints that have only the newer half of their recorded deletes.
func halveDeletes(checkpoints byTarget) (smaller byTarget, shrank bool) {
	smaller = make(byTarget, len(checkpoints))
	for target, original := range checkpoints {
		trimmed := *original
		trimmed.Deleted = original.Deleted[(len(original.Deleted)+1)/2:]
		smaller[target] = &trimmed
		shrank = shrank || len(original.Deleted) > 0
	}
	return smaller, shrank
}
