// y = A*x for 4-bit weights, packed eight to a word with a scale for each word, and signed bytes.
kernel void quantised_gemv(global float *y, global const uint *weights, global const half *scales, global const char8 *x, int words) {
	int row = get_global_id(0), rows = get_global_size(0);
	float sum = 0;
	for (int i = 0; i < words; i++) {
		uint8 nibbles = (uint8)weights[i * rows + row] >> (uint8)(0, 4, 8, 12, 16, 20, 24, 28) & 15;
		int8 p = (as_int8(nibbles) - 8) * convert_int8(x[i]);
		int4 q = p.lo + p.hi;
		sum += vload_half(i * rows + row, scales) * (q.x + q.y + q.z + q.w);
	}
	y[row] = sum;
}
