//go:build !unix

package main

import "os"

// isClosedByReader reports whether a file is a pipe that nobody reads any more. Only Unix tells that without a write,
// so here every pipe counts as closed.
func isClosedByReader(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}
