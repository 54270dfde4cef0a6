// C = A*B, with an 8x4 block of C in each work-item's registers. n and k count float4s.
kernel void matmul_blocked(global float4 *restrict c, global const float4 *restrict a, global const float4 *restrict b, int n, int k) {
	int col = get_global_id(0), row = get_global_id(1) * 8;
	float4 sum[8] = {0};
	for (int t = 0; t < k; t++) {
		float4 b0 = b[(4 * t + 0) * n + col], b1 = b[(4 * t + 1) * n + col];
		float4 b2 = b[(4 * t + 2) * n + col], b3 = b[(4 * t + 3) * n + col];
#pragma unroll
		for (int r = 0; r < 8; r++) {
			float4 v = a[(row + r) * k + t];
			sum[r] += v.x * b0 + v.y * b1 + v.z * b2 + v.w * b3;
		}
	}
#pragma unroll
	for (int r = 0; r < 8; r++)
		c[(row + r) * n + col] = sum[r];
}
