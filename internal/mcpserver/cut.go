package mcpserver

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/backflow-hub/backflow/internal/escape"
)

// cutText keeps what fits in most bytes of JSON, and says how much it left out.
func cutText(text string, most int) string {
	size := 0
	for at, r := range text {
		if size += sizeInJSON(r); size <= most {
			continue
		}
		kept := text[:at]
		// The end of a line is the best place, unless the last line is most of the text.
		if end := strings.LastIndexByte(kept, '\n'); end >= at/2 {
			kept = kept[:end+1]
		}
		return fmt.Sprintf("%s[cut: %d more bytes]", kept, len(text)-len(kept))
	}
	return text
}

func textSizeInJSON(text string) (size int) {
	for _, r := range text {
		size += sizeInJSON(r)
	}
	return size
}

func sizeInJSON(r rune) int {
	switch {
	case strings.ContainsRune("\"\\\n\r\t", r):
		return len(`\n`)
	case r == utf8.RuneError, escape.Needed(r):
		return len(`\u0000`)
	}
	return utf8.RuneLen(r)
}
