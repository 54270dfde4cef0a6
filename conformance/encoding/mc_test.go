package encoding_test

import (
	"bytes"
	"errors"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/wavec/wavec/conformance/internal/llvm"
)

// A reply is what llvm-mc makes of one line: text and bytes, or a complaint.
type reply struct {
	text      string
	code      []byte
	complaint string
}

const marker = "s_nop 0x7777"

var (
	hexByte   = regexp.MustCompile(`0x[0-9a-f]{2}`)
	complaint = regexp.MustCompile(`(?m)^<stdin>:(\d+):\d+: (.*)$`)
)

// assembleEach puts a marker after each line, to tell whose output is whose.
func assembleEach(t *testing.T, cpu, features string, lines []string) []reply {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(llvm.MC, "-triple=amdgcn", "-mcpu="+cpu, "-mattr="+features, "-show-encoding")
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"+marker+"\n") + "\n" + marker + "\n")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
		t.Fatalf("%v: %v\n%s", cmd, err, stderr.Bytes()[max(stderr.Len()-3000, 0):])
	}
	replies, at := make([]reply, len(lines)+1), 0
	for line := range strings.Lines(stdout.String()) {
		text, code, found := strings.Cut(line, "; encoding:")
		if text = strings.TrimSpace(text); text == marker {
			at++
		} else if found {
			replies[at].text += text
			for _, h := range hexByte.FindAllString(code, -1) {
				b, _ := strconv.ParseUint(h, 0, 8)
				replies[at].code = append(replies[at].code, byte(b))
			}
		}
	}
	if at != len(lines) {
		t.Fatalf("%v: %d replies to %d lines", cmd, at, len(lines))
	}
	for _, m := range complaint.FindAllStringSubmatch(stderr.String(), -1) {
		n, _ := strconv.Atoi(m[1])
		replies[(n-1)/2].complaint = m[2]
	}
	return replies[:at]
}
