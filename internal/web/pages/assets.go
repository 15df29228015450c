package pages

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"sync"
	"time"
)

const assetsPath = "/assets/"

//go:embed assets
var assetFiles embed.FS

// assetAddresses have a hash of the content, so a browser may keep what they name for good.
type assetAddresses struct{ Style, Script, Icon string }

type asset struct {
	contentType string
	content     []byte
}

type assetSet struct {
	addresses assetAddresses
	byAddress map[string]asset
}

// assets join the files of each type in the order of their names, so that a page needs one request for each type.
var assets = sync.OnceValue(func() assetSet {
	set := assetSet{byAddress: map[string]asset{}}
	add := func(extension, contentType string) string {
		content := joinAssets("assets/*" + extension)
		address := fmt.Sprintf("%sbackflow-%.6x%s", assetsPath, sha256.Sum256(content), extension)
		set.byAddress[address] = asset{contentType: contentType, content: content}
		return address
	}
	set.addresses = assetAddresses{
		Style:  add(".css", "text/css; charset=utf-8"),
		Script: add(".js", "text/javascript; charset=utf-8"),
		Icon:   add(".svg", "image/svg+xml"),
	}
	return set
})

// joinAssets cannot fail, because the pattern is valid and the files are in the program.
func joinAssets(pattern string) []byte {
	var joined []byte
	names, _ := fs.Glob(assetFiles, pattern)
	for _, name := range names {
		content, _ := assetFiles.ReadFile(name)
		joined = append(joined, content...)
	}
	return joined
}

// serveAsset needs no reader. The assets are the same for all, and the sign-in page uses them.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	found, ok := assets().byAddress[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", found.contentType)
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(found.content))
}
