package seal

import (
	"crypto/ed25519"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"filippo.io/age/agessh"
	"filippo.io/age/plugin"
	"golang.org/x/crypto/ssh"
)

func TestSSHAndPostQuantumRecipients(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	sshKey, err := ssh.NewPublicKey(public)
	check(t, err)
	sshIdentity, err := agessh.NewEd25519Identity(private)
	check(t, err)
	hybrid, err := age.GenerateHybridIdentity()
	check(t, err)
	identities := map[string]age.Identity{strings.TrimSpace(string(ssh.MarshalAuthorizedKey(sshKey))): sshIdentity, hybrid.Recipient().String(): hybrid}
	for recipient, identity := range identities {
		s, err := New([]string{recipient}, []byte("key"))
		check(t, err)
		decrypt(t, sealed(t, s, secret), identity)
	}
}

func TestWhatIsNoRecipientIsRefusedUnquoted(t *testing.T) {
	identity := newIdentity(t)
	good := identity.Recipient().String()
	for _, text := range []string{plugin.EncodeRecipient("example", []byte("some data")), identity.String(), good[:len(good)-1],
		good + "," + good, good + "\n" + good, "# comment\n" + good, "ssh-ed25519 AAAAmistyped", ""} {
		_, newErr := New([]string{good, text}, nil)
		for _, err := range []error{CheckRecipient(text), newErr} {
			if err == nil || text != "" && strings.Contains(err.Error(), text[len(text)-8:]) {
				t.Errorf("%q: got %v", text, err)
			}
		}
	}
	if _, err := New(nil, nil); err == nil {
		t.Error("a Sealer without recipients is made")
	}
}

func TestRecipientsOfAKeyFile(t *testing.T) {
	keyFile, recipient, err := GenerateKey()
	check(t, err)
	other := newIdentity(t)
	got, err := RecipientsOf(strings.ReplaceAll("# created today\n"+keyFile+"\n"+other.String()+"\n", "\n", "\r\n"))
	if want := []string{recipient, other.Recipient().String()}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, text := range []string{keyFile[:len(keyFile)-3], recipient, plugin.EncodeIdentity("example", []byte("some data"))} {
		if _, err := RecipientsOf(text); err == nil || strings.Contains(err.Error(), text[len(text)-8:]) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
