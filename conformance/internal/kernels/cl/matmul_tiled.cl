// C = A*B through 16x16 tiles in local memory. The sizes need not be multiples of the tile.
#define TILE 16

kernel void matmul_tiled(global float *c, global const float *a, global const float *b, int m, int n, int k) {
	local float as[TILE][TILE], bs[TILE][TILE];
	int x = get_local_id(0), y = get_local_id(1);
	int col = get_global_id(0), row = get_global_id(1);
	float sum = 0;
	for (int t = 0; t < k; t += TILE) {
		as[y][x] = row < m && t + x < k ? a[row * k + t + x] : 0;
		bs[y][x] = col < n && t + y < k ? b[(t + y) * n + col] : 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int i = 0; i < TILE; i++)
			sum += as[y][i] * bs[i][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (row < m && col < n)
		c[row * n + col] = sum;
}
