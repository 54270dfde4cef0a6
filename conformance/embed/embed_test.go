//go:build slow

package embed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/wavec/wavec"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A shell runs commands in one folder, without cgo.
type shell struct {
	*testing.T
	dir string
	env []string
}

func (s shell) run(args ...string) string {
	s.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = s.dir, append(append(os.Environ(), "CGO_ENABLED=0"), s.env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s shell) write(name, contents string) {
	check(s.T, os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o777))
	check(s.T, os.WriteFile(filepath.Join(s.dir, name), []byte(contents), 0o666))
}

func checkout(t *testing.T) shell {
	dir, err := filepath.Abs("../..")
	check(t, err)
	return shell{T: t, dir: dir}
}

// newUser returns a module that holds a copy of the saxpy example, with a module cache of its own. Other modules come
// from this machine's cache, so nothing is downloaded.
func newUser(t *testing.T, proxy string, env ...string) shell {
	root, user := checkout(t), shell{T: t, dir: t.TempDir()}
	cached := "file://" + filepath.Join(root.run("go", "env", "GOMODCACHE"), "cache", "download")
	user.env = append(env, "GOFLAGS=-mod=mod -modcacherw -trimpath", "GOSUMDB=off", "GOMODCACHE="+t.TempDir(), "GOBIN="+user.dir, "GOPROXY="+proxy+cached)
	check(t, os.CopyFS(user.dir, os.DirFS(filepath.Join(root.dir, "examples", "saxpy"))))
	user.run("go", "mod", "init", "example.com/user")
	return user
}

func useSaxpyAndTheCommand(user shell, version string) {
	user.run("go", "get", module+"@"+version)
	if out := user.run("go", "run", "."); !strings.Contains(out, "all 1000 correct") {
		user.Errorf("saxpy prints %q", out)
	}
	user.run("go", "install", module+"/cmd/wavec")
	if out := user.run("./wavec", "targets"); !strings.Contains(out, "gfx1201") {
		user.Errorf("wavec targets prints %q", out)
	}
}

// These tests take the last commit, not the working tree.
func TestFromAModuleZip(t *testing.T) {
	const version = "v0.0.1"
	root, proxy := checkout(t), shell{T: t, dir: t.TempDir()}
	at := filepath.Join(module, "@v", version)
	proxy.write(at+".info", fmt.Sprintf(`{"Version":%q}`, version))
	proxy.write(at+".mod", root.run("git", "show", "HEAD:go.mod")+"\n")
	root.run("git", "archive", "--format=zip", "--prefix="+module+"@"+version+"/", "-o", filepath.Join(proxy.dir, at+".zip"),
		"HEAD", ".", ":!conformance") // that is a module of its own
	user := newUser(t, "file://"+proxy.dir+",")
	useSaxpyAndTheCommand(user, version)
	checkCost(user)
}

func TestFromAGitURL(t *testing.T) {
	root, repository := checkout(t), shell{T: t, dir: t.TempDir()}
	repository.run("git", "init", "--quiet", "--bare")
	root.run("git", "push", "--quiet", repository.dir, "HEAD:refs/heads/main")
	repository.run("git", "symbolic-ref", "HEAD", "refs/heads/main")
	user := newUser(t, "", "GONOPROXY="+module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	useSaxpyAndTheCommand(user, root.run("git", "rev-parse", "HEAD"))
}

var initLine = regexp.MustCompile(`(?m)^init \S+ @\S+ ms, (\S+) ms clock`)

// checkCost compares a program that compiles with one that does not. The time is a figure, and fails nothing.
func checkCost(user shell) {
	user.write("bare/main.go", "package main\n\nimport \"fmt\"\n\nfunc main() { fmt.Println() }\n")
	user.write("with/main.go", fmt.Sprintf("package main\n\nimport (\n\t\"fmt\"\n\n\t%q\n)\n\nfunc main() { fmt.Println(emit.Compile) }\n", module+"/emit"))
	measure := func(name string) (size int64, milliseconds float64) {
		program := filepath.Join(user.dir, name, name)
		user.run("go", "build", "-o", program, "./"+name)
		info, err := os.Stat(program)
		check(user.T, err)
		best := 1e9
		for range 10 {
			sum := 0.0
			for _, line := range initLine.FindAllStringSubmatch(user.run("env", "GODEBUG=inittrace=1", program), -1) {
				ms, _ := strconv.ParseFloat(line[1], 64)
				sum += ms
			}
			best = min(best, sum)
		}
		return info.Size(), best
	}
	bareSize, bareStart := measure("bare")
	size, start := measure("with")
	if user.Logf("emit adds %.1f MB and %.2f ms", float64(size-bareSize)/1e6, start-bareStart); size-bareSize > 10e6 {
		user.Error("that is more than 10 MB")
	}
}

func TestCrossBuilds(t *testing.T) {
	for _, platform := range []string{"linux/arm64", "windows/amd64", "darwin/arm64", "js/wasm"} {
		root := checkout(t)
		goos, goarch, _ := strings.Cut(platform, "/")
		root.env = []string{"GOOS=" + goos, "GOARCH=" + goarch}
		root.run("go", "build", "./emit", "./sim", "./asm", "./kernel")
	}
}
