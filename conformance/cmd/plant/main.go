// Plant tests the tests: it plants realistic faults in the compiler, one at a time, and reports which check catches each.
//
// It builds the conform command once, from an overlay in which an environment variable switches each fault on.
// The source files are left as they are. Run it in the conformance folder; arguments choose faults by number.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wavec/wavec/conformance/internal/llvm"
)

// checks are a part of what .ci/run does, the quickest first.
var checks = []string{
	"run kernels -chips gfx900,gfx1100,gfx803",
	"run random100 -chips gfx803,gfx1100",
	"run random300 -chips gfx900,gfx1201 -with wavec,min-registers",
	"run piglit -chips gfx900",
}

const switchSource = `package %s

import "os"

var plantedFault = os.Getenv("PLANTED_FAULT")

func planted(fault string, forced, actual bool) bool {
	if fault == plantedFault {
		return forced
	}
	return actual
}
`

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(chosen []string) (err error) {
	dir, err := os.MkdirTemp("", "plant")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	conform, err := build(dir)
	if err != nil {
		return err
	}
	if check := firstFailure(conform, "none"); check != "" {
		return fmt.Errorf("%q fails with no fault planted", check)
	}
	escaped := 0
	for i, f := range faults {
		if len(chosen) > 0 && !slices.Contains(chosen, strconv.Itoa(i)) {
			continue
		}
		check := firstFailure(conform, strconv.Itoa(i))
		if check == "" {
			check, escaped = "ESCAPED", escaped+1
		}
		fmt.Printf("%2d %-55s %s\n", i, f.name, check)
	}
	if escaped > 0 {
		return fmt.Errorf("%d faults escaped", escaped)
	}
	return nil
}

func firstFailure(conform, fault string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	for _, check := range checks {
		cmd := exec.CommandContext(ctx, conform, strings.Fields(check+" -first")...)
		cmd.Env = append(os.Environ(), "PLANTED_FAULT="+fault)
		if cmd.Run() != nil {
			return check
		}
	}
	return ""
}

func build(dir string) (conform string, err error) {
	sources, err := faultySources()
	if err != nil {
		return "", err
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, source := range sources {
		overlay.Replace[path] = filepath.Join(dir, fmt.Sprint(len(overlay.Replace), ".go"))
		if err := os.WriteFile(overlay.Replace[path], []byte(source), 0o666); err != nil {
			return "", err
		}
	}
	description, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	conform = filepath.Join(dir, "conform")
	_, err = llvm.Run(description, "go", "build", "-overlay", "/dev/stdin", "-o", conform, "./cmd/conform")
	return conform, err
}

var marked = regexp.MustCompile(`«(.*)»`)

// faultySources returns the changed and the added files, by path.
func faultySources() (map[string]string, error) {
	sources := map[string]string{}
	for i, f := range faults {
		path := filepath.Join("..", f.file)
		if sources[path] == "" {
			source, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			sources[path] = string(source)
		}
		original := marked.ReplaceAllString(f.code, "$1")
		if n := strings.Count(sources[path], original); n != 1 {
			return nil, fmt.Errorf("%s has %q %d times: bring fault %d up to date", f.file, original, n, i)
		}
		faulty := marked.ReplaceAllString(f.code, fmt.Sprintf(`planted("%d", %t, $1)`, i, f.forced))
		sources[path] = strings.Replace(sources[path], original, faulty, 1)
		sources[filepath.Join(filepath.Dir(path), "planted.go")] = fmt.Sprintf(switchSource, filepath.Base(filepath.Dir(path)))
	}
	return sources, nil
}
