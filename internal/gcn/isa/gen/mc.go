package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/wavec/wavec/internal/gcn/isa"
)

// A variant is a processor and wave size that stands for all those with the same instructions.
type variant struct {
	name   string // of its constant in package isa
	cpu    string
	attrs  string
	family isa.Family
}

const wave64 = "+wavefrontsize64"

// variants is ordered so that an operation is first met on the oldest chip that has it.
var variants = []variant{
	{"g600", "gfx600", "", isa.GFX6},
	{"g700", "gfx700", "", isa.GFX7},
	{"g803", "gfx803", "", isa.GFX8},
	{"g810", "gfx810", "", isa.GFX8},
	{"g9gen", "gfx9-generic", "", isa.GFX9},
	{"g900", "gfx900", "", isa.GFX9},
	{"g904", "gfx904", "", isa.GFX9},
	{"g906", "gfx906", "", isa.GFX9},
	{"g908", "gfx908", "", isa.GFX9},
	{"g90a", "gfx90a", "", isa.GFX90A},
	{"g94gen", "gfx9-4-generic", "", isa.GFX942},
	{"g942", "gfx942", "", isa.GFX942},
	{"g950", "gfx950", "", isa.GFX942},
	{"g1010", "gfx1010", "", isa.GFX10},
	{"g1011", "gfx1011", "", isa.GFX10},
	{"g1013", "gfx1013", "", isa.GFX10},
	{"g1030", "gfx1030", "", isa.GFX10},
	{"g1100", "gfx1100", "", isa.GFX11},
	{"g1100w64", "gfx1100", wave64, isa.GFX11},
	{"g1150", "gfx1150", "", isa.GFX11},
	{"g1150w64", "gfx1150", wave64, isa.GFX11},
	{"g1200", "gfx1200", "", isa.GFX12},
	{"g1200w64", "gfx1200", wave64, isa.GFX12},
}

// The marker follows each probe, to tell which output belongs to it.
const (
	markerText  = "s_nop 0x7777"
	markerBytes = "[0x77,0x77,0x80,0xbf]"
)

// A reply is llvm-mc's text and bytes for one probe; both are empty if it was refused.
type reply struct {
	text string
	code []byte
}

func (r reply) ok() bool { return r.text != "" }

func (r reply) word() isa.Word {
	var b [16]byte
	copy(b[:], r.code)
	return isa.Word{binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:])}
}

func (v variant) assemble(lines []string) []reply {
	return v.ask(lines, markerText, "-assemble")
}

func (v variant) disassemble(codes [][]byte) []reply {
	lines := make([]string, len(codes))
	for i, code := range codes {
		lines[i] = "[" + fmt.Sprintf("% #x", code) + "]"
	}
	return v.ask(lines, markerBytes, "-disassemble")
}

var hexByte = regexp.MustCompile(`0x[0-9a-f]{2}`)

func (v variant) ask(lines []string, marker, mode string) []reply {
	input := strings.Join(lines, "\n"+marker+"\n") + "\n" + marker + "\n"
	output := runMC(input, mode, "-triple=amdgcn", "-mcpu="+v.cpu, "-mattr="+v.attrs, "-show-encoding")
	replies := make([]reply, 0, len(lines))
	var next reply
	for line := range strings.Lines(output) {
		text, code, found := strings.Cut(line, "; encoding:")
		switch text = strings.TrimSpace(text); {
		case text == markerText:
			replies, next = append(replies, next), reply{}
		case found && !next.ok():
			next.text = text
			for _, h := range hexByte.FindAllString(code, -1) {
				b, _ := strconv.ParseUint(h, 0, 8)
				next.code = append(next.code, byte(b))
			}
		}
	}
	if len(replies) != len(lines) {
		log.Fatalf("%s %s: %d replies to %d probes, the next being %s", v.cpu, mode, len(replies), len(lines), lines[len(replies)])
	}
	return replies
}

// runMC returns llvm-mc's standard output, from the cache if there is one.
func runMC(input string, args ...string) string {
	key := sha256.Sum256(fmt.Append(nil, *mcPath, args, input))
	path := filepath.Join(*cacheDir, fmt.Sprintf("%x", key[:12]))
	if *cacheDir != "" {
		if output, err := os.ReadFile(path); err == nil {
			return string(output)
		}
	}
	var output bytes.Buffer
	cmd := exec.Command(*mcPath, args...)
	cmd.Stdin, cmd.Stdout = strings.NewReader(input), &output
	// Status 1 only says that some probes were refused.
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
		log.Fatalf("%s %v: %v", *mcPath, args, err)
	}
	if *cacheDir != "" {
		check(os.WriteFile(path, output.Bytes(), 0o644))
	}
	return output.String()
}
