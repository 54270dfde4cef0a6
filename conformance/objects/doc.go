// Package objects checks the processor table, the kernel ABI and the code object writer against LLVM 22, lld, AMD's comgr
// and the requirements of AMD's loader. It has only tests.
package objects
