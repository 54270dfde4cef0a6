// Transposes a matrix through a padded tile, so that reads and writes are both contiguous.
kernel void transpose(global uint *out, global const uint *in, uint width, uint height) {
	local uint tile[16][17];
	uint lx = get_local_id(0), ly = get_local_id(1);
	uint x0 = get_group_id(0) * 16, y0 = get_group_id(1) * 16;
	if (x0 + lx < width && y0 + ly < height)
		tile[ly][lx] = in[(y0 + ly) * width + x0 + lx];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (y0 + lx < height && x0 + ly < width)
		out[(x0 + ly) * height + y0 + lx] = tile[lx][ly];
}
