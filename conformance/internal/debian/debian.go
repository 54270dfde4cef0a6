// Package debian gives access to the files of Debian packages that are not installed, because they would bring many
// dependencies or conflict with others.
package debian

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/wavec/wavec/conformance/internal/cache"
)

// Unpack returns a folder in the cache that holds the packages' files, downloading them on first use.
func Unpack(packages ...string) (string, error) {
	parent, err := cache.Dir("debian")
	if err != nil {
		return "", err
	}
	root := filepath.Join(parent, packages[0])
	if _, err := os.Stat(root); err == nil {
		return root, nil
	}
	// The folder appears in one step, so that no other process sees a part of it.
	const script = `cd "$(mktemp -d "$0.XXXXXX")"
		apt-get -qq download "$@"
		for deb in *.deb; do dpkg -x "$deb" . && rm "$deb"; done
		mv -T "$PWD" "$0" || test -d "$0"`
	if out, err := exec.Command("sh", append([]string{"-ec", script, root}, packages...)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("unpacking %v: %w: %s", packages, err, out)
	}
	return root, nil
}
