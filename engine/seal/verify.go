package seal

import (
	"crypto/cipher"
	"fmt"
	"hash"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// verify checks the documents of a file that are under one MAC, in their order there.
func (o *Opener) verify(source, mac string) (e envelope, key cipher.Block, err error) {
	var sum hash.Hash
	for d := yaml.NewDecoder(strings.NewReader(source)); err == nil; {
		var node yaml.Node
		var doc struct{ Sops envelope }
		if d.Decode(&node) != nil {
			break
		}
		if node.Decode(&doc) != nil || doc.Sops.MAC != mac {
			continue
		}
		if key == nil {
			e, sum = doc.Sops, newMAC(doc.Sops.MACOnlyEncrypted)
			if key, err = o.dataKey(e); err != nil {
				return e, nil, err
			}
		}
		pattern, badPattern := regexp.Compile(e.EncryptedRegex)
		if err = badPattern; err == nil {
			err = (&macWalk{sum, key, pattern, e.MACOnlyEncrypted}).node(node.Content[0], "", false)
		}
	}
	modified, badTime := time.Parse(time.RFC3339, e.LastModified)
	if key == nil || err != nil || badTime != nil {
		return e, nil, errDamaged
	}
	if want, err := openValue(key, mac, modified.Format(time.RFC3339)); err != nil || want != fmt.Sprintf("%X", sum.Sum(nil)) {
		return e, nil, errDamaged
	}
	return e, key, nil
}

type macWalk struct {
	sum           hash.Hash
	key           cipher.Block
	encrypted     *regexp.Regexp
	onlyEncrypted bool
}

func (w *macWalk) node(n *yaml.Node, path string, secret bool) (err error) {
	for i := 0; i < len(n.Content) && err == nil; i++ {
		if n.Kind == yaml.SequenceNode {
			err = w.node(n.Content[i], path, secret)
		} else if name := n.Content[i/2*2].Value; i%2 == 1 && (path != "" || name != "sops") {
			err = w.node(n.Content[i], path+name+":", secret || w.encrypted.MatchString(name))
		}
	}
	var value any
	switch {
	case n.Kind != yaml.ScalarNode || isComment(n.Value):
		return err
	case secret && IsCiphertext(n.Value):
		value, err = openValue(w.key, n.Value, path)
	case w.onlyEncrypted && (!secret || w.encrypted.String() == ""):
		return nil
	default:
		err = n.Decode(&value)
	}
	text, _ := spell(value)
	w.sum.Write([]byte(text))
	return err
}
