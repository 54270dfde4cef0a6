package front

import (
	"slices"
	"strings"

	"github.com/wavec/wavec/internal/ssa"
)

// IsReserved reports whether a global name is one of LLVM's own.
func IsReserved(name string) bool { return strings.HasPrefix(name, "llvm.") }

// Declare adds a function or a variable. It reports false for LLVM's own
// names, which are no symbols: intrinsics, and lists such as llvm.used.
func (b *Builder) Declare(g ssa.Global) (ssa.Symbol, bool) {
	m := b.Module
	switch reserved := IsReserved(g.Name); {
	case reserved && g.Func != nil:
		return 0, false
	case reserved && (g.Section == "llvm.metadata" || !strings.HasPrefix(g.Name, "llvm.amdgcn.")):
		b.bind(g.Name, Name{kind: specialName})
		return 0, false
	}
	b.namesKernels = b.namesKernels || g.Func != nil && g.Func.Conv == ssa.Kernel
	b.bind(g.Name, Name{symbolName, uint32(len(m.Symbols))})
	m.Symbols = append(m.Symbols, g)
	return ssa.Symbol(len(m.Symbols) - 1), true
}

func (b *Builder) bind(text string, name Name) {
	if _, taken := b.names[text]; taken {
		b.Fail("@%.200s is defined twice", text)
	}
	b.names[text] = name
}

// DeclareAlias adds another name for a symbol, which ResolveAlias gives.
func (b *Builder) DeclareAlias(g ssa.Global) int {
	b.bind(g.Name, Name{aliasName, uint32(len(b.Module.Aliases))})
	b.Module.Aliases = append(b.Module.Aliases, ssa.Alias{Global: g})
	return len(b.Module.Aliases) - 1
}

// ResolveAlias ends the initialiser of an alias.
func (b *Builder) ResolveAlias(index int, target ssa.Value) {
	alias, in := &b.Module.Aliases[index], &b.function.Insts[target]
	if in.Op != ssa.Addr {
		b.Refuse("an alias of an expression is not supported", "use the expression in place of the alias")
	}
	alias.Target, alias.Space = ssa.Symbol(in.Aux), in.Type.Space()
	b.names[alias.Name] = Name{symbolName, uint32(alias.Target)}
}

// Lookup finds a global name. Intrinsics need no declaration.
func (b *Builder) Lookup(text string) Name {
	name, ok := b.names[text]
	switch {
	case ok:
	case IsReserved(text):
		name = Name{intrinsicName, uint32(len(b.intrinsics))}
		b.intrinsics = append(b.intrinsics, lookUpIntrinsic(text))
		b.names[text] = name
	default:
		b.Fail("@%.200s is not declared", text)
	}
	return name
}

// IsIntrinsic reports whether the name is for CallIntrinsic.
func (n Name) IsIntrinsic() bool { return n.kind == intrinsicName }

// Address returns the address of a function or a variable.
func (b *Builder) Address(n Name) ssa.Value {
	switch n.kind {
	case aliasName:
		b.Refuse("an alias refers to a later alias", "let it name the function or variable itself")
	case intrinsicName, specialName:
		b.Fail("a name that starts with \"llvm.\" has no address")
	}
	return b.floating(ssa.Addr, ssa.Pointer(b.Module.Symbols[n.index].Space), uint64(n.index))
}

// BeginInitialiser starts the constant of a variable or an alias.
func (b *Builder) BeginInitialiser() { b.function.reset(nil) }

// EndInitialiser gives a variable its value.
func (b *Builder) EndInitialiser(s ssa.Symbol, value ssa.Value) {
	v := b.Module.Symbols[s].Var
	b.Sized(v.Type)
	b.Expect(value, v.Type)
	v.Init, v.Value = b.function.take(), value
	b.check(b.verifier.Constants(b.Module, &v.Init))
}

// EndSpecial ends the initialiser of a variable that Declare did not make a symbol.
func (b *Builder) EndSpecial(name string, value ssa.Value) {
	switch name {
	case "llvm.used", "llvm.compiler.used":
		for _, in := range b.function.Insts {
			if in.Op == ssa.Addr {
				b.Module.Symbols[in.Aux].Used = true
			}
		}
	case "llvm.global_ctors":
		b.constructors = b.readStructors(value)
	case "llvm.global_dtors":
		b.destructors = b.readStructors(value)
		slices.Reverse(b.destructors)
	}
}

func (b *Builder) check(err error) {
	if err != nil {
		panic(err)
	}
}
