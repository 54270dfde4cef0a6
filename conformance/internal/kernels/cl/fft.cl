// A 128-point radix-2 FFT per workgroup of 64.
#define N 128

kernel void fft(global float2 *data) {
	local float2 x[N];
	uint id = get_local_id(0);
	data += get_group_id(0) * N;
	for (uint i = id; i < N; i += N / 2) {
		uint reversed = 0;
		for (uint bit = 0; bit < 7; bit++)
			reversed |= (i >> bit & 1) << (6 - bit);
		x[reversed] = data[i];
	}
	for (uint span = 1; span < N; span *= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		uint k = id & (span - 1), i = 2 * (id - k) + k;
		float angle = -M_PI_F * k / span, c = native_cos(angle), s = native_sin(angle);
		float2 a = x[i], b = x[i + span];
		b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
		x[i] = a + b;
		x[i + span] = a - b;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	data[id] = x[id];
	data[id + N / 2] = x[id + N / 2];
}
