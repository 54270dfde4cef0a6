// The softmax of one row per workgroup of 64.
static float combine(local float *cells, float x, bool greatest) {
	uint id = get_local_id(0);
	barrier(CLK_LOCAL_MEM_FENCE);
	cells[id] = x;
	for (uint step = 32; step > 0; step /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (id < step)
			cells[id] = greatest ? fmax(cells[id], cells[id + step]) : cells[id] + cells[id + step];
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	return cells[0];
}

kernel __attribute__((reqd_work_group_size(64, 1, 1))) void softmax(global float *rows, int width) {
	local float cells[64];
	global float *row = rows + get_group_id(0) * width;
	float top = -INFINITY, sum = 0;
	for (int i = get_local_id(0); i < width; i += 64)
		top = fmax(top, row[i]);
	top = combine(cells, top, true);
	for (int i = get_local_id(0); i < width; i += 64)
		sum += row[i] = exp(row[i] - top);
	sum = combine(cells, sum, false);
	for (int i = get_local_id(0); i < width; i += 64)
		row[i] /= sum;
}
