// Sorts each workgroup's keys with a bitonic network.
kernel void bitonic_sort(global int *keys, local int *tile) {
	uint id = get_local_id(0), n = get_local_size(0);
	tile[id] = keys[get_global_id(0)];
	for (uint run = 2; run <= n; run *= 2) {
		for (uint gap = run / 2; gap > 0; gap /= 2) {
			barrier(CLK_LOCAL_MEM_FENCE);
			uint other = id ^ gap;
			if (other > id) {
				int a = tile[id], b = tile[other];
				if ((a > b) == ((id & run) == 0)) {
					tile[id] = b;
					tile[other] = a;
				}
			}
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	keys[get_global_id(0)] = tile[id];
}
