// One stable pass of a radix sort over each workgroup's keys: a split for each of four bits.
kernel void radix_sort(global uint *keys, uint shift) {
	local uint zeros[128], moved[128];
	uint id = get_local_id(0), key = keys[get_global_id(0)];
	for (uint bit = shift; bit < shift + 4; bit++) {
		uint set = key >> bit & 1, sum = zeros[id] = !set;
		for (uint gap = 1; gap < 128; gap *= 2) {
			barrier(CLK_LOCAL_MEM_FENCE);
			if (id >= gap)
				sum += zeros[id - gap];
			barrier(CLK_LOCAL_MEM_FENCE);
			zeros[id] = sum;
		}
		barrier(CLK_LOCAL_MEM_FENCE);
		moved[set ? zeros[127] + id - sum : sum - 1] = key;
		barrier(CLK_LOCAL_MEM_FENCE);
		key = moved[id];
	}
	keys[get_global_id(0)] = key;
}
