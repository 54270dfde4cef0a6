// One step of heat diffusion in three dimensions. The boundary keeps its values.
kernel void stencil(global float *next, global const float *now, int3 size, float rate) {
	int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
	if (x >= size.x || y >= size.y || z >= size.z)
		return;
	int row = size.x, plane = size.x * size.y, i = z * plane + y * row + x;
	float t = now[i];
	if (x > 0 && y > 0 && z > 0 && x < size.x - 1 && y < size.y - 1 && z < size.z - 1)
		t += rate * (now[i - 1] + now[i + 1] + now[i - row] + now[i + row] + now[i - plane] + now[i + plane] - 6 * t);
	next[i] = t;
}
