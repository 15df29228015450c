package seal

import (
	"errors"
	"fmt"
	"strings"

	"filippo.io/age"
	"filippo.io/age/agessh"
)

// parseRecipient takes only what age itself knows: a plugin's recipient would
// run a program. Its error does not quote the text, which may be a private key.
func parseRecipient(text string) (age.Recipient, error) {
	if strings.HasPrefix(text, "ssh-") && !strings.ContainsAny(text, "\n,") {
		if recipient, err := agessh.ParseRecipient(text); err == nil {
			return recipient, nil
		}
	}
	recipients, err := age.ParseRecipients(strings.NewReader(text))
	if err != nil || len(recipients) != 1 || strings.Contains(text, "\n") {
		return nil, errors.New("not an age public key; use the age1... line that age-keygen -y prints")
	}
	return recipients[0], nil
}

// CheckRecipient returns an error if text is not one age public key.
func CheckRecipient(text string) error {
	_, err := parseRecipient(text)
	return err
}

// RecipientsOf returns the public keys of the identities in an age key file.
func RecipientsOf(keyFile string) ([]string, error) {
	identities, err := age.ParseIdentities(strings.NewReader(keyFile))
	if err != nil {
		return nil, errors.New("not an age key file, as age-keygen writes it")
	}
	var recipients []string
	for _, identity := range identities {
		switch identity := identity.(type) {
		case *age.X25519Identity:
			recipients = append(recipients, identity.Recipient().String())
		case *age.HybridIdentity:
			recipients = append(recipients, identity.Recipient().String())
		default:
			return nil, fmt.Errorf("an age key of the unsupported type %T", identity)
		}
	}
	return recipients, nil
}

// GenerateKey returns a new age key file, and its public key.
func GenerateKey() (keyFile, recipient string, err error) {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return "", "", err
	}
	return identity.String() + "\n", identity.Recipient().String(), nil
}
