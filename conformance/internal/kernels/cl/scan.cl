// The exclusive prefix sum of each block of 256 values, by an up-sweep and a down-sweep.
#define N 256

kernel void scan(global uint *out, global const uint *in) {
	local uint tree[N];
	uint id = get_local_id(0), base = get_group_id(0) * N;
	tree[2 * id] = in[base + 2 * id];
	tree[2 * id + 1] = in[base + 2 * id + 1];
	uint stride = 1;
	for (uint active = N / 2; active > 0; active /= 2, stride *= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (id < active)
			tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
	}
	if (id == 0)
		tree[N - 1] = 0;
	for (uint active = 1; active < N; active *= 2) {
		stride /= 2;
		barrier(CLK_LOCAL_MEM_FENCE);
		if (id < active) {
			uint left = stride * (2 * id + 1) - 1, right = left + stride, t = tree[left];
			tree[left] = tree[right];
			tree[right] += t;
		}
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	out[base + 2 * id] = tree[2 * id];
	out[base + 2 * id + 1] = tree[2 * id + 1];
}
