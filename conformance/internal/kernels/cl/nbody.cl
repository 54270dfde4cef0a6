// The gravitational pull on each body, with the others staged through local memory. w is the mass.
kernel void nbody(global float4 *pull, global const float4 *bodies, local float4 *tile, int n, float softening) {
	int id = get_local_id(0), size = get_local_size(0);
	float3 self = bodies[get_global_id(0)].xyz, sum = 0;
	for (int base = 0; base < n; base += size) {
		tile[id] = bodies[base + id];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int j = 0; j < size; j++) {
			float3 d = tile[j].xyz - self;
			float inverse = rsqrt(dot(d, d) + softening);
			sum += d * (tile[j].w * inverse * inverse * inverse);
		}
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	pull[get_global_id(0)] = (float4)(sum, 0);
}
