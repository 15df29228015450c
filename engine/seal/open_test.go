package seal

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestWhatIsSealedOpens(t *testing.T) {
	g, identity := NewWithT(t), newIdentity(t)
	opener, err := NewOpener("\ufeff# a comment\r\n" + identity.String() + "\r\n")
	check(t, err)
	for _, doc := range []string{secret,
		"apiVersion: a/v1\nkind: Login\nmetadata: {name: a, annotations: {note: 'ENC[AES256_GCM,no]'}}\nspec: {key10: 1, key2: 1.5, 'on': true, empty: '', none: null, list: [a, {b: c}]}"} {
		text := sealed(t, newSealer(t, "team", newIdentity(t), identity), doc)
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "---\n---\n" + text + "---\n"} {
			obj := parse(t, text)
			g.Expect(opener.Open(obj, saved)).To(Succeed())
			g.Expect(obj).To(Equal(parse(t, doc)))
		}
		stranger, _ := NewOpener(newIdentity(t).String())
		g.Expect(stranger.Open(parse(t, text), text)).To(MatchError(ErrNoKey))
		g.Expect((*Opener)(nil).Open(parse(t, text), text)).To(MatchError(ErrNoKey))
	}
}

func TestAFileChangedWithoutSOPSIsRefused(t *testing.T) {
	identity := newIdentity(t)
	opener, _ := NewOpener(identity.String())
	text := sealed(t, newSealer(t, "team", identity), strings.Replace(secret, "{password:", "{user: YQ==, password:", 1))
	_, line, _ := strings.Cut(text, "\n  user:")
	line, _, _ = strings.Cut(line, "\n")
	for _, changed := range []string{
		strings.Replace(text, "\n  user:"+line, "", 1),
		strings.Replace(text, "\n  user:", "\n  admin:", 1),
		strings.Replace(text, line, " cm9vdA==", 1),
	} {
		NewWithT(t).Expect(opener.Open(parse(t, changed), changed)).To(MatchError(errDamaged))
	}
}

func TestMaskShowsOnlyWhatDiffers(t *testing.T) {
	before, after := Mask(parse(t, secret), parse(t, "apiVersion: v1\nkind: Secret\nmetadata: {name: db, annotations: {old: hunter2}}\ndata: {password: bmV3}"))
	g := NewWithT(t)
	g.Expect(manifest.Encode(before) + manifest.Encode(after)).NotTo(MatchRegexp("hunter2|aHVud|bmV3"))
	locked := parse(t, sealed(t, newSealer(t, "team", newIdentity(t)), secret))
	locked["metadata"] = manifest.Map{"annotations": manifest.Map{"copy": "hunter2"}}
	shown, _ := Mask(locked, locked)
	g.Expect(manifest.Encode(shown)).NotTo(ContainSubstring("hunter2"))
	g.Expect(before["data"]).NotTo(Equal(after["data"]))
}
