// 2x2 max pooling with a leaky rectifier, over images whose sizes are known only at run time.
kernel void max_pool(global float *out, global const float *in, uint width, uint height, uint count) {
	uint i = get_global_id(0);
	if (i >= count)
		return;
	uint x = i % (width / 2), y = i / (width / 2) % (height / 2), image = i / (width / 2 * (height / 2));
	global const float *p = in + (image * height + 2 * y) * width + 2 * x;
	float top = fmax(fmax(p[0], p[1]), fmax(p[width], p[width + 1]));
	out[i] = top > 0 ? top : top * 0.125f;
}
