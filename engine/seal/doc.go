// Package seal encrypts Kubernetes objects as SOPS documents, and decrypts them.
//
// A Sealer encrypts to age keys and to keys in a KMS. A mirror cannot decrypt a file to see whether
// it is current. Each file therefore has a fingerprint in a comment, which is an HMAC of its content and recipients.
// An Opener decrypts, for the commands and for FleetRestores.
//
// The format comes from the SOPS library: the cipher, the MAC, the metadata and the clients of each KMS. Two parts of
// that library are avoided:
//
//   - Its key service dials any address that a file names, and runs gpg and age plugins. This package chooses the
//     keys itself, and calls them one by one.
//   - Its YAML store links the clients of S3 and Google Cloud Storage into the binary. This package uses the store's
//     conversion of the metadata, and writes the YAML with package manifest, like every other file in a mirror.
package seal
