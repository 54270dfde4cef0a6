// Escape times. Contraction is off, so that the counts are the same on every machine.
#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global ushort *counts, float2 corner, float step, uint limit) {
	float cx = corner.x + get_global_id(0) * step, cy = corner.y + get_global_id(1) * step;
	float x = 0, y = 0;
	uint n = 0;
	for (; n < limit && x * x + y * y <= 4; n++) {
		float t = x * x - y * y + cx;
		y = 2 * x * y + cy;
		x = t;
	}
	counts[get_global_id(1) * get_global_size(0) + get_global_id(0)] = n;
}
