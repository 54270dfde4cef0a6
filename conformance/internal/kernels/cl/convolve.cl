// A 5x5 filter over an 8-bit image, clamped at the edges.
kernel void convolve(global uchar *out, global const uchar *in, constant short *filter, int width, int height, int divisor) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= width || y >= height)
		return;
	int sum = 0;
	for (int dy = -2; dy <= 2; dy++)
		for (int dx = -2; dx <= 2; dx++)
			sum += filter[(dy + 2) * 5 + dx + 2] * in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
	out[y * width + x] = convert_uchar_sat(sum / divisor);
}
