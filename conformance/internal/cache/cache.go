// Package cache keeps the results of slow, deterministic steps on disk, named by a hash of their inputs.
// Any number of processes may share it. Deleting it only costs time.
package cache

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns a folder of the cache, which it creates.
func Dir(name string) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, "wavec-conformance", name)
	return dir, os.MkdirAll(dir, 0o777)
}

// Path returns the file that holds the result for key, calling build first if there is none.
// The key must cover everything that the result depends on. Errors are not kept.
func Path(kind string, key []string, build func() ([]byte, error)) (string, error) {
	dir, err := Dir(kind)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, part := range key {
		hash.Write(fmt.Appendf(nil, "%d:%s", len(part), part))
	}
	path := filepath.Join(dir, fmt.Sprintf("%.16x", hash.Sum(nil)))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	data, err := build()
	if err != nil {
		return "", err
	}
	return path, writeAtomically(path, data)
}

// Bytes is like Path, but returns the file's contents.
func Bytes(kind string, key []string, build func() ([]byte, error)) ([]byte, error) {
	path, err := Path(kind, key, build)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func writeAtomically(path string, data []byte) error {
	temp := fmt.Sprintf("%s.%s", path, rand.Text())
	if err := os.WriteFile(temp, data, 0o777); err != nil { // some results are programs
		return err
	}
	return os.Rename(temp, path)
}
