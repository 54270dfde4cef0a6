package abi

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wavec/wavec/amdgpu"
	"github.com/wavec/wavec/internal/chip"
)

// Code object v2 keeps its metadata as YAML, with keys and values in camel case. It gives each argument an alignment in
// place of an offset.

type metadataV2 struct {
	Version []int      `yaml:"Version,flow"`
	Printf  []text     `yaml:"Printf,omitempty"`
	Kernels []kernelV2 `yaml:"Kernels,omitempty"`
}

type kernelV2 struct {
	Name            text  `yaml:"Name"`
	SymbolName      text  `yaml:"SymbolName"`
	Language        text  `yaml:"Language,omitempty"`
	LanguageVersion []int `yaml:"LanguageVersion,flow,omitempty"`
	Attrs           struct {
		RequiredGroupSize []int `yaml:"ReqdWorkGroupSize,flow,omitempty"`
		GroupSizeHint     []int `yaml:"WorkGroupSizeHint,flow,omitempty"`
		VecTypeHint       text  `yaml:"VecTypeHint,omitempty"`
		EnqueueSymbol     text  `yaml:"RuntimeHandle,omitempty"`
	} `yaml:"Attrs,omitempty"`
	Args      []argV2     `yaml:"Args,omitempty"`
	CodeProps codePropsV2 `yaml:"CodeProps"`
}

type argV2 struct {
	Name         text   `yaml:"Name,omitempty"`
	TypeName     text   `yaml:"TypeName,omitempty"`
	Size         uint32 `yaml:"Size"`
	Align        uint32 `yaml:"Align"`
	Kind         string `yaml:"ValueKind"`
	PointeeAlign uint32 `yaml:"PointeeAlign,omitempty"`
	AddressSpace string `yaml:"AddrSpaceQual,omitempty"`
	Access       string `yaml:"AccQual,omitempty"`
	ActualAccess string `yaml:"ActualAccQual,omitempty"`
	Const        bool   `yaml:"IsConst,omitempty"`
	Restrict     bool   `yaml:"IsRestrict,omitempty"`
	Volatile     bool   `yaml:"IsVolatile,omitempty"`
	Pipe         bool   `yaml:"IsPipe,omitempty"`
}

type codePropsV2 struct {
	KernargSize  int  `yaml:"KernargSegmentSize"`
	LDS          int  `yaml:"GroupSegmentFixedSize"`
	Scratch      int  `yaml:"PrivateSegmentFixedSize"`
	KernargAlign int  `yaml:"KernargSegmentAlign"`
	WaveSize     int  `yaml:"WavefrontSize"`
	SGPRs        int  `yaml:"NumSGPRs,omitempty"`
	VGPRs        int  `yaml:"NumVGPRs,omitempty"`
	MaxGroupSize int  `yaml:"MaxFlatWorkGroupSize,omitempty"`
	DynamicStack bool `yaml:"IsDynamicCallStack,omitempty"`
	XNACK        bool `yaml:"IsXNACKEnabled,omitempty"`
	SGPRSpills   int  `yaml:"NumSpilledSGPRs,omitempty"`
	VGPRSpills   int  `yaml:"NumSpilledVGPRs,omitempty"`
}

// A text is a string of the user's. Only between double quotes does an assembler leave all of it alone.
type text string

func (t text) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: strings.ToValidUTF8(string(t), "?")}, nil
}

// camel turns "hidden_global_offset_x" into "HiddenGlobalOffsetX".
func camel(name string) string {
	words := strings.Split(strings.Replace(name, "multigrid", "multi_grid", 1), "_")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:min(len(word), 1)]) + word[min(len(word), 1):]
	}
	return strings.Join(words, "")
}

// unCamel returns the value below limit whose name, in camel case, is name.
func unCamel[T interface {
	~uint8
	fmt.Stringer
}](name string, limit T) (value T, ok bool) {
	for value = 0; value < limit; value++ {
		if camel(value.String()) == name {
			return value, true
		}
	}
	return 0, false
}

func unlessZero(list []int) []int {
	if list[0] == 0 {
		return nil
	}
	return list
}

func (m *Metadata) appendV2(b []byte, c *chip.GCN) []byte {
	out := metadataV2{Version: []int{1, 0}}
	for _, record := range m.Printf {
		out.Printf = append(out.Printf, text(record))
	}
	for _, k := range m.Kernels {
		out.Kernels = append(out.Kernels, k.toV2(c))
	}
	document, _ := yaml.Marshal(&out) // it holds nothing that could be refused
	return slices.Concat(b, []byte("---\n"), document, []byte("...\n"))
}

func (k *Kernel) toV2(c *chip.GCN) kernelV2 {
	out := kernelV2{
		Name: text(k.Name), SymbolName: text(k.Name + "@kd"),
		Language: text(k.Source.Language), LanguageVersion: unlessZero(k.Source.LanguageVersion[:]),
		CodeProps: codePropsV2{k.KernargSize, k.LDS, k.Scratch, k.KernargAlign, k.WaveSize, k.SGPRs, k.VGPRs,
			k.MaxGroupSize, k.DynamicStack, c.XNACK().MayBeOn(), k.SGPRSpills, k.VGPRSpills},
	}
	out.Attrs.RequiredGroupSize, out.Attrs.GroupSizeHint = unlessZero(k.RequiredGroupSize[:]), unlessZero(k.Source.GroupSizeHint[:])
	out.Attrs.VecTypeHint, out.Attrs.EnqueueSymbol = text(k.Source.VecTypeHint), text(k.Source.EnqueueSymbol)
	for _, a := range k.Args {
		arg := argV2{
			Name: text(a.Name), TypeName: text(a.TypeName), Size: uint32(a.Size), Align: uint32(max(a.Align, 1)),
			Kind: camel(a.Kind.String()), PointeeAlign: uint32(a.PointeeAlign),
			Access: camel(a.Access.String()), ActualAccess: camel(a.ActualAccess.String()),
			Const: a.Const, Restrict: a.Restrict, Volatile: a.Volatile, Pipe: a.Pipe,
		}
		if a.hasAddressSpace() {
			arg.AddressSpace = camel(a.AddressSpace.String())
		}
		out.Args = append(out.Args, arg)
	}
	return out
}

func (m *Metadata) decodeV2(note []byte) error {
	var in metadataV2
	if err := yaml.Unmarshal(bytes.TrimRight(note, "\x00"), &in); err != nil {
		return fmt.Errorf("metadata: %.300s", err.Error())
	}
	for _, record := range in.Printf {
		m.Printf = append(m.Printf, string(record))
	}
	for i := range in.Kernels {
		k, err := in.Kernels[i].toKernel()
		if err != nil {
			return err
		}
		m.Kernels = append(m.Kernels, k)
	}
	return nil
}

func (in *kernelV2) toKernel() (*Kernel, error) {
	p := &in.CodeProps
	k := &Kernel{
		Name: string(in.Name), KernargSize: p.KernargSize, KernargAlign: p.KernargAlign, SGPRs: p.SGPRs, VGPRs: p.VGPRs,
		MaxGroupSize: p.MaxGroupSize, SGPRSpills: p.SGPRSpills, VGPRSpills: p.VGPRSpills,
		Source: Source{Language: string(in.Language), VecTypeHint: string(in.Attrs.VecTypeHint), EnqueueSymbol: string(in.Attrs.EnqueueSymbol)},
	}
	copy(k.Source.LanguageVersion[:], in.LanguageVersion)
	copy(k.Source.GroupSizeHint[:], in.Attrs.GroupSizeHint)
	copy(k.RequiredGroupSize[:], in.Attrs.RequiredGroupSize)
	end := 0
	for _, a := range in.Args {
		arg := Arg{
			Name: string(a.Name), TypeName: string(a.TypeName), Size: int(a.Size), Align: int(a.Align), PointeeAlign: int(a.PointeeAlign),
			Const: a.Const, Restrict: a.Restrict, Volatile: a.Volatile, Pipe: a.Pipe,
		}
		var known bool
		if arg.Kind, known = unCamel(a.Kind, numArgKinds); !known || a.Size > MaxKernargSize || a.Align > MaxKernargSize || end > MaxKernargSize {
			return nil, errors.New("metadata: an argument has no known ValueKind, or is too large")
		}
		arg.AddressSpace, _ = unCamel(a.AddressSpace, amdgpu.Private+1)
		arg.Access, _ = unCamel(a.Access, ReadWrite+1)
		arg.ActualAccess, _ = unCamel(a.ActualAccess, ReadWrite+1)
		arg.Offset = alignUp(end, max(arg.Align, 1))
		k.Args, end = append(k.Args, arg), arg.Offset+arg.Size
	}
	k.KernargSize = max(k.KernargSize, end)
	return k, nil
}
