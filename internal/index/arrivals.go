package index

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// Arrivals are the changes in the commits that were pushed since a position, newest first.
type Arrivals struct {
	Changes  []Change
	Position string
	// Reload is true, and there are no Changes, if more than the limit arrived, a folder was indexed anew, or the areas
	// are of other folders than before.
	Reload bool
}

// Arrivals goes on from a position, of which the empty one means now. The error may be ErrCursor.
func (x *Index) Arrivals(ctx context.Context, filter Filter, position string, limit int) (Arrivals, error) {
	return ask(ctx, x, filter, func(s *selection) (Arrivals, error) {
		now, err := s.position()
		if err != nil || position == "" || position == now {
			return Arrivals{Position: now}, err
		}
		last, found, err := s.resolvePosition(position)
		if err != nil {
			return Arrivals{}, err
		}
		if !found {
			return Arrivals{Position: now, Reload: true}, nil
		}
		var arrived []entry
		for _, e := range s.inPeriod {
			if e.id < last {
				arrived = append(arrived, e)
			}
		}
		arrived, err = s.first(arrived, min(limit, math.MaxInt-1)+1)
		if err != nil || len(arrived) > limit {
			return Arrivals{Position: now, Reload: true}, err
		}
		changes, err := s.changesOf(arrived)
		return Arrivals{Changes: changes, Position: now}, err
	})
}

// birthsSize is how many bytes of a hash stand for the areas' folders.
const birthsSize = 8

// position has the births of the areas' folders, and the cursor of the last change that arrived in the areas, if any.
// So it stays the same while only hidden changes arrive.
func (s *selection) position() (string, error) {
	var last entry
	for id := range s.sections {
		if section := &s.sections[id]; section.arrived.id < last.id && s.areaOf(section, anyArea) != hidden {
			last = section.arrived
		}
	}
	position := s.births()
	if last.id == 0 {
		return position, nil
	}
	var key int64
	var hash []byte
	err := s.eachRow([]entry{last}, `changes.key, hash`, "", func(entry) {
		c := Change{Key: formatKey(key), Time: time.Unix(last.time, 0)}
		c.Commit = hashOf(hash)
		position += "." + cursorOf(c)
	}, &key, &hash)
	return position, err
}

func (s *selection) births() string {
	sum := sha256.New()
	for _, id := range slices.Sorted(maps.Keys(s.byFolder)) {
		sum.Write([]byte(s.folders[s.names[id]].birth))
	}
	return hex.EncodeToString(sum.Sum(nil)[:birthsSize])
}

// resolvePosition returns the id below which changes arrived later.
func (s *selection) resolvePosition(position string) (_ int32, found bool, _ error) {
	births, cursor, hasCursor := strings.Cut(position, ".")
	if decoded, err := hex.DecodeString(births); err != nil || len(decoded) != birthsSize {
		return 0, false, ErrCursor
	}
	if !hasCursor {
		return 0, births == s.births(), nil
	}
	last, found, err := s.resolve(cursor)
	return last.id, found && births == s.births(), err
}
