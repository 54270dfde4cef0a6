// Sums 32-bit values into one 64-bit total per workgroup: a strided loop, then a tree in local memory.
kernel void reduce(global long *totals, global const int *in, local long *partial, uint n) {
	uint id = get_local_id(0);
	long sum = 0;
	for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
		sum += in[i];
	partial[id] = sum;
	for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (id < step)
			partial[id] += partial[id + step];
	}
	if (id == 0)
		totals[get_group_id(0)] = partial[0];
}
