; A divergent branch inside a uniform one.
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %any = icmp ne i32 %n, 0
  br i1 %any, label %test, label %end
test:
  %mine = icmp ult i32 %id, %n
  br i1 %mine, label %load, label %join
load:
  %x = load volatile i32, ptr addrspace(1) %p
  br label %join
join:
  %y = phi i32 [%x, %load], [7, %test]
  store i32 %y, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
