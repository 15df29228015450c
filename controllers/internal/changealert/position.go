package changealert

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/engine/git"
)

// branchID is a short name for a branch of a GitProvider.
type branchID [6]byte

func idOf(key branches.Key) branchID {
	sum := sha256.Sum256([]byte(key.ID()))
	return branchID(sum[:len(branchID{})])
}

// position is a place in a branch. What comes after it is new.
type position struct {
	// commit is zero until the branch has been read. The commits of later seconds are new then.
	commit git.Hash
	// unix is about the commit's time, and never goes back. By it the place is found if the branch is rewritten.
	unix int64
}

func (p position) time() time.Time { return time.Unix(p.unix, 0) }

// positions are those of one sink.
type positions map[branchID]position

// record is a part of status.position, which is a stored format: the base64 of formatVersion and of sorted records.
// Sinks that are at the same place share a record, so its length depends on neither sinks nor targets.
type record struct {
	Branch branchID
	Commit git.Hash
	Unix   uint32
	// Sinks has a bit for each entry of status.sinks.
	Sinks uint8
}

const formatVersion = 1

// encodePositions takes the positions of at most eight sinks, in the order of status.sinks.
func encodePositions(bySink []positions) string {
	sinksAt := map[record]uint8{}
	for i, ofSink := range bySink {
		for id, at := range ofSink {
			sinksAt[record{Branch: id, Commit: at.commit, Unix: uint32(at.unix)}] |= 1 << i
		}
	}
	if len(sinksAt) == 0 {
		return ""
	}
	var records [][]byte
	for place, bits := range sinksAt {
		place.Sinks = bits
		// This fails only for a type with no fixed size.
		encoded, _ := binary.Append(nil, binary.BigEndian, place)
		records = append(records, encoded)
	}
	slices.SortFunc(records, bytes.Compare)
	return base64.StdEncoding.EncodeToString(append([]byte{formatVersion}, bytes.Join(records, nil)...))
}

// decodePositions returns the positions of a number of sinks. With an error, they are all empty.
func decodePositions(text string, sinks int) ([]positions, error) {
	bySink := make([]positions, sinks)
	for i := range bySink {
		bySink[i] = positions{}
	}
	if text == "" {
		return bySink, nil
	}
	size := binary.Size(record{})
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(data)%size != 1 || data[0] != formatVersion {
		return bySink, errors.New("status.position is damaged, or is from a later version of the hub")
	}
	records := make([]record, len(data)/size)
	if _, err := binary.Decode(data[1:], binary.BigEndian, records); err != nil {
		return bySink, err
	}
	for _, place := range records {
		for i := range bySink {
			if place.Sinks&(1<<i) != 0 {
				bySink[i][place.Branch] = position{commit: place.Commit, unix: int64(place.Unix)}
			}
		}
	}
	return bySink, nil
}
