package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"hash"
	"regexp"
	"strconv"
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// encrypt writes a document's values in SOPS's format, in place, and returns the
// encrypted MAC. That covers only the encrypted values: the default one covers
// the metadata too, which Kustomize changes.
//
// The SOPS library would bring the SDKs of four clouds into every hub's memory.
// The tests hold this against that library, and against the sops command.
func encrypt(doc manifest.Ordered, keys *regexp.Regexp, dataKey []byte, modified string) (manifest.Ordered, string, error) {
	block, err := aes.NewCipher(dataKey)
	if err != nil {
		return nil, "", err
	}
	gcm, err := cipher.NewGCMWithNonceSize(block, 32)
	if err != nil {
		return nil, "", err
	}
	value := func(text, kind, context string) string {
		iv := make([]byte, gcm.NonceSize())
		rand.Read(iv)
		sealed, encode := gcm.Seal(nil, iv, []byte(text), []byte(context)), base64.StdEncoding.EncodeToString
		return fmt.Sprintf("ENC[AES256_GCM,data:%s,iv:%s,tag:%s,type:%s]", encode(sealed[:len(text)]), encode(iv), encode(sealed[len(text):]), kind)
	}
	mac := newMAC(true)

	var walk func(node any, path string, secret bool) any
	walk = func(node any, path string, secret bool) any {
		switch node := node.(type) {
		case manifest.Ordered:
			for i, p := range node {
				node[i].Value = walk(p.Value, path+p.Key+":", secret || keys.MatchString(p.Key))
			}
		case []any:
			for i, item := range node {
				node[i] = walk(item, path, secret)
			}
		default:
			if text, kind := spell(node); secret && text != "" {
				mac.Write([]byte(text))
				return value(text, kind, path)
			}
		}
		return node
	}
	walk(doc, "", false)
	return doc, value(fmt.Sprintf("%X", mac.Sum(nil)), "str", modified), nil
}

// newMAC starts the hash behind a MAC. SOPS marks one that covers only the encrypted values.
func newMAC(onlyEncrypted bool) hash.Hash {
	sum := sha512.New()
	if onlyEncrypted {
		marker := sha256.Sum256([]byte("sops"))
		sum.Write(marker[:])
	}
	return sum
}

// spell gives a scalar as SOPS does. Null and the empty string stay as they are.
func spell(scalar any) (text, kind string) {
	switch v := scalar.(type) {
	case string:
		return v, "str"
	case int:
		return strconv.Itoa(v), "int"
	case time.Time:
		return v.Format(time.RFC3339Nano), "time"
	case int64:
		return strconv.FormatInt(v, 10), "int"
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), "float"
	case bool:
		return map[bool]string{true: "True", false: "False"}[v], "bool"
	}
	return "", ""
}
