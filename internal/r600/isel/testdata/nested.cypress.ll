; An exit from two loops at once, to a block that the other exit skips.
define amdgpu_kernel void @find(ptr addrspace(1) %out, ptr addrspace(1) noalias readonly %in, i32 %n) {
entry:
  br label %rows
rows:
  %row = phi i32 [0, %entry], [%next.row, %row.done]
  br label %columns
columns:
  %column = phi i32 [%row, %rows], [%next.column, %miss]
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %column
  %value = load i32, ptr addrspace(1) %at
  %hit = icmp eq i32 %value, %row
  br i1 %hit, label %found, label %miss
miss:
  %next.column = add i32 %column, 1
  %more.columns = icmp slt i32 %next.column, %n
  br i1 %more.columns, label %columns, label %row.done
row.done:
  %next.row = add i32 %row, 1
  %more.rows = icmp slt i32 %next.row, %n
  br i1 %more.rows, label %rows, label %end
found:
  store i32 %column, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
