package contest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/wavec/wavec/conformance/internal/clock"
	"github.com/wavec/wavec/conformance/internal/compiler"
	"github.com/wavec/wavec/conformance/internal/llvm"
)

// A command is a program's name and its arguments.
type command []string

// whole measures whole processes, start-up included.
func whole(commands ...command) Measure {
	return func() (float64, error) {
		return clock.Batch(clock.ChildMicros, func() error {
			for _, c := range commands {
				if _, err := llvm.Run(nil, c[0], c[1:]...); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// stage writes the commands' input to a file, and builds wavec if this is the first module.
func (in Input) stage(data []byte, err error) (wavec, file string, _ error) {
	if err != nil {
		return "", "", err
	}
	wavec, file = filepath.Join(in.Dir, "wavec"), filepath.Join(in.Dir, "input")
	if _, err := os.Stat(wavec); err != nil {
		if err := compiler.BuildCommand(wavec); err != nil {
			return "", "", err
		}
	}
	return wavec, file, os.WriteFile(file, data, 0o666)
}

// with adds the target and an output file to a command.
func (in Input) with(c ...string) command {
	return append(c, "-mcpu="+in.Chip.Processor, "-mattr="+in.Chip.Features(), "-o", filepath.Join(in.Dir, "output"))
}

func compileCommand(in Input) (ours, theirs Measure, err error) {
	wavec, file, err := in.stage(in.IR, nil)
	link := command{llvm.LLD, "-shared", filepath.Join(in.Dir, "output"), "-o", filepath.Join(in.Dir, "linked")}
	return whole(in.with(wavec, "compile", file)), whole(in.with(llvm.LLC, "-filetype=obj", file), link), err
}

func assembleCommand(in Input) (ours, theirs Measure, err error) {
	wavec, file, err := in.stage(llvm.Assembly(in.Chip, in.IR))
	return whole(in.with(wavec, "asm", "-filetype=obj", file)), whole(in.with(llvm.MC, "-triple="+in.Chip.Triple(), "-filetype=obj", file)), err
}

func disassembleCommand(in Input) (ours, theirs Measure, err error) {
	wavec, file, err := in.stage(llvm.CodeObject(in.Chip, in.IR))
	return whole(command{wavec, "disasm", file}), whole(command{llvm.Objdump, "-d", file}), err
}

// peakMemory goes through GNU time, because a direct child would inherit this process's own peak.
func peakMemory(in Input) (ours, theirs Measure, err error) {
	wavec, file, err := in.stage(in.IR, nil)
	peak := func(c command) Measure {
		return func() (kib float64, err error) {
			out, err := llvm.Run(nil, "time", slices.Concat([]string{"-f", "%M", "-o", "/dev/stdout"}, c)...)
			if err == nil {
				_, err = fmt.Sscan(string(out), &kib)
			}
			return kib, err
		}
	}
	return peak(in.with(wavec, "compile", file)), peak(in.with(llvm.LLC, "-filetype=obj", file)), err
}
