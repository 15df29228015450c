package signin

import (
	"bytes"
	"compress/flate"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// KeySize is the length of the key that seals cookies.
const KeySize = 32

const (
	// A browser drops a cookie of more than 4096 bytes, so a long value is split.
	partSize = 3800
	maxParts = 8
)

var errTooLarge = errors.New("it does not fit in a browser's cookies")

// cookies keep values in a browser, which can neither read nor change them.
type cookies struct {
	key    func(context.Context) ([]byte, error)
	secure bool
	// settings must be the same when a value is read as when it was written.
	settings string
}

func (c cookies) cipher(ctx context.Context) (cipher.AEAD, error) {
	key, err := c.key(ctx)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func writeCookie[T any](
	c cookies, w http.ResponseWriter, r *http.Request, name string, value T, lasts time.Duration,
) error {
	sealer, err := c.cipher(r.Context())
	if err != nil {
		return err
	}
	// Proxies limit the size of headers, and the names of many groups have much in common.
	var packed bytes.Buffer
	packer, err := flate.NewWriter(&packed, flate.DefaultCompression)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(packer).Encode(value), packer.Close()); err != nil {
		return err
	}
	sealed := sealer.Seal(nil, nil, packed.Bytes(), []byte(name+" "+c.settings))
	parts := slices.Collect(slices.Chunk(base64.RawURLEncoding.AppendEncode(nil, sealed), partSize))
	if len(parts) > maxParts {
		return errTooLarge
	}
	for i, part := range parts {
		c.set(w, c.partName(name, i), string(part), max(int(lasts.Seconds()), 1))
	}
	c.remove(w, r, name, len(parts))
	return nil
}

// readCookie finds nothing in a cookie that was changed, or sealed with another key.
func readCookie[T any](c cookies, r *http.Request, name string) (value T, found bool, _ error) {
	var text strings.Builder
	for i := range maxParts {
		part, err := r.Cookie(c.partName(name, i))
		if err != nil {
			break
		}
		text.WriteString(part.Value)
	}
	sealed, err := base64.RawURLEncoding.DecodeString(text.String())
	if err != nil || len(sealed) == 0 {
		return value, false, nil
	}
	sealer, err := c.cipher(r.Context())
	if err != nil {
		return value, false, err
	}
	packed, err := sealer.Open(nil, nil, sealed, []byte(name+" "+c.settings))
	if err != nil {
		return value, false, nil
	}
	err = json.NewDecoder(flate.NewReader(bytes.NewReader(packed))).Decode(&value)
	return value, err == nil, nil
}

// remove has the browser drop the parts of a cookie, from the given one on.
func (c cookies) remove(w http.ResponseWriter, r *http.Request, name string, from int) {
	for i := from; i < maxParts; i++ {
		if _, err := r.Cookie(c.partName(name, i)); err == nil {
			c.set(w, c.partName(name, i), "", -1)
		}
	}
}

func (c cookies) partName(name string, part int) string {
	return c.prefix() + name + "." + strconv.Itoa(part)
}

func (c cookies) prefix() string {
	if c.secure {
		// A browser takes such a cookie only from this very host, and not from another of its domain.
		return "__Host-"
	}
	return ""
}

func (c cookies) set(w http.ResponseWriter, name, value string, maxAge int) {
	//nolint:gosec // Secure is off only where the page is reached over plain HTTP.
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, Secure: c.secure,
		// With Strict, a link in a chat would open signed out.
		SameSite: http.SameSiteLaxMode,
	})
}
