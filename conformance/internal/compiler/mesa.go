package compiler

import (
	"bytes"
	"fmt"
	"regexp"
)

// On mesa3d, libclc asks for the launch's sizes with llvm.r600.read.*. llc reads those from a prefix to the arguments,
// which only the unknown OS has, so its objects compute with garbage. So that they can still witness the emulator,
// llc gets functions that read the dispatch packet instead, which is what wavec makes of the intrinsics by itself.
var sizeIntrinsic = regexp.MustCompile(`(?m)^declare .*@llvm\.r600\.read\.(local\.size|global\.size|ngroups)\.([xyz]).*$`)

const sizeFunction = `define internal i32 @read.%[1]s.%[2]s() alwaysinline {
  %%packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %%group.at = getelementptr i16, ptr addrspace(4) %%packet, i32 %[3]d
  %%grid.at = getelementptr i32, ptr addrspace(4) %%packet, i32 %[4]d
  %%group = load i16, ptr addrspace(4) %%group.at
  %%local.size = zext i16 %%group to i32
  %%global.size = load i32, ptr addrspace(4) %%grid.at
  %%ngroups = udiv i32 %%global.size, %%local.size
  ret i32 %%%[1]s
}`

func readSizesFromPacket(ir []byte) []byte {
	for _, match := range sizeIntrinsic.FindAllSubmatch(ir, -1) {
		size, axis := match[1], match[2]
		ir = bytes.Replace(ir, match[0], fmt.Appendf(nil, sizeFunction, size, axis, 2+axis[0]-'x', 3+axis[0]-'x'), 1)
		ir = bytes.ReplaceAll(ir, fmt.Appendf(nil, "@llvm.r600.read.%s.%s", size, axis), fmt.Appendf(nil, "@read.%s.%s", size, axis))
		ir = bytes.ReplaceAll(ir, []byte(`"amdgpu-no-dispatch-ptr"`), nil)
	}
	return ir
}
