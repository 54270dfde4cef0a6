target triple = "amdgcn-amd-amdhsa"

; y[i] = a * x[i], by way of local memory
define amdgpu_kernel void @scale(ptr addrspace(1) %y, ptr addrspace(1) %x, ptr addrspace(3) align 4 %tile, i8 %a) #0 {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %x, i32 %i
  %via = getelementptr i32, ptr addrspace(3) %tile, i32 %i
  %to = getelementptr i32, ptr addrspace(1) %y, i32 %i
  %loaded = load i32, ptr addrspace(1) %from
  store volatile i32 %loaded, ptr addrspace(3) %via
  %value = load volatile i32, ptr addrspace(3) %via
  %wide = zext i8 %a to i32
  %product = mul i32 %value, %wide
  store i32 %product, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "target-cpu"="gfx1100" }
