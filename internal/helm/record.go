package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"

	release "helm.sh/helm/v4/pkg/release/v1"
)

const (
	// MaxRecordSize is how many bytes a record may inflate to.
	MaxRecordSize = 16 << 20
	// maxRecordNodes bounds the memory of a decoded record, in which three bytes of JSON can become a map.
	maxRecordNodes = 1_000_000
)

// Record is one revision of a release, as Helm stores it. In those that this package returns, Info, Chart and
// Chart.Metadata are never nil.
type Record = release.Release

// These replace the decoders' errors, which may quote the record.
var (
	errTooLarge     = errors.New("its record inflates to more than 16 MiB")
	errTooManyNodes = errors.New("its record has more than a million fields and list items")
	errNotBase64    = errors.New("its record is damaged: it is not base64")
	errNotGzip      = errors.New("its record is damaged: it does not inflate")
	errNotRelease   = errors.New("its record is damaged: it is not the JSON of a Helm release")
)

// Decode reads a record in the form that a Secret's key "release" has. The record has no labels.
func Decode(encoded string) (*Record, error) {
	data, err := inflate(encoded)
	if err != nil {
		return nil, err
	}
	if countNodes(data) > maxRecordNodes {
		return nil, errTooManyNodes
	}
	record := &Record{}
	err = json.Unmarshal(data, record)
	if err != nil || record.Info == nil || record.Chart == nil || record.Chart.Metadata == nil {
		return nil, errNotRelease
	}
	return record, nil
}

func inflate(encoded string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, errNotBase64
	}
	// Helm also reads a record that is not compressed.
	if bytes.HasPrefix(data, []byte("\x1f\x8b\x08")) {
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return nil, errNotGzip
		}
		if data, err = io.ReadAll(io.LimitReader(reader, MaxRecordSize+1)); err != nil {
			return nil, errNotGzip
		}
	}
	if len(data) > MaxRecordSize {
		return nil, errTooLarge
	}
	return data, nil
}

// countNodes returns about how many fields and list items a JSON text has.
func countNodes(data []byte) (count int) {
	var inString, escaped bool
	for _, c := range data {
		switch {
		case escaped:
			escaped = false
		case inString:
			escaped, inString = c == '\\', c != '"'
		case c == '"':
			inString = true
		case c == ',' || c == '{' || c == '[':
			count++
		}
	}
	return count
}

// Encode is the reverse of Decode.
func Encode(record *Record) (string, error) {
	var compressed bytes.Buffer
	// A Secret holds at most 1 MiB, so Helm compresses as hard as it can.
	writer, err := gzip.NewWriterLevel(&compressed, gzip.BestCompression)
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(record)
	if err != nil {
		return "", errNotRelease
	}
	_, err = writer.Write(data)
	if err = errors.Join(err, writer.Close()); err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(compressed.Bytes()), nil
}
