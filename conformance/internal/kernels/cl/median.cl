// A 3x3 median filter over a 16-bit image, by an exchange network.
kernel void median(global ushort *out, global const ushort *in, int width, int height) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= width || y >= height)
		return;
	ushort v[9];
#pragma unroll
	for (int i = 0; i < 9; i++)
		v[i] = in[clamp(y + i / 3 - 1, 0, height - 1) * width + clamp(x + i % 3 - 1, 0, width - 1)];
#pragma unroll
	for (int i = 0; i < 5; i++) {
#pragma unroll
		for (int j = i + 1; j < 9; j++) {
			ushort low = min(v[i], v[j]);
			v[j] = max(v[i], v[j]);
			v[i] = low;
		}
	}
	out[y * width + x] = v[4];
}
