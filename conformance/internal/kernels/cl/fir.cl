// A fixed-point FIR filter over stereo samples, which saturates.
kernel void fir(global short2 *out, global const short2 *in, constant short *taps, int count) {
	int i = get_global_id(0);
	int2 sum = 1 << 11;
	for (int t = 0; t < count && t <= i; t++)
		sum += convert_int2(in[i - t]) * taps[t];
	out[i] = convert_short2_sat(sum >> 12);
}
