// Assigns each point to its nearest centre, giving up on a centre once it is too far.
kernel void kmeans(global int *nearest, global const float *points, global const float *centres, int count, int dimensions) {
	global const float *point = points + get_global_id(0) * dimensions;
	float best = INFINITY;
	int which = -1;
	for (int c = 0; c < count; c++) {
		float distance = 0;
		for (int d = 0; d < dimensions && distance < best; d++) {
			float delta = point[d] - centres[c * dimensions + d];
			distance += delta * delta;
		}
		if (distance < best) {
			best = distance;
			which = c;
		}
	}
	nearest[get_global_id(0)] = which;
}
