// C = A*B from halves into floats, on the matrix unit. A wave computes a 16x16 tile at a time.
//
// Lane l holds part of row l%16 of A's tile, and of column l%16 of B's and C's. Its quarter or half of the wave,
// part = l/16, says which: K_AT and ROW_AT give the place of its ith element.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#if __has_builtin(__builtin_amdgcn_mfma_f32_16x16x16f16)
typedef half4 Operand;
typedef float4 Sum;
#define K_AT(i) (4 * part + i)
#define ROW_AT(i) (4 * part + i)
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12)
typedef half8 Operand;
typedef float8 Sum;
#define K_AT(i) (8 * (i / 4) + 4 * part + i % 4)
#define ROW_AT(i) (8 * part + i)
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
typedef half16 Operand;
typedef float8 Sum;
#define K_AT(i) i
#define ROW_AT(i) (2 * i + part)
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#else
typedef half16 Operand;
typedef float4 Sum;
#define K_AT(i) i
#define ROW_AT(i) (4 * i + part)
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w64
#endif

kernel void matmul_half(global float *c, global const half *a, global const half *b, int m, int n, int k) {
	int size = 256 / vec_step(Sum), id = get_global_id(0), lane = id % 16, part = id % size / 16;
	for (int tile = __builtin_amdgcn_readfirstlane(id / size); tile < m * n / 256; tile += get_global_size(0) / size) {
		int top = tile / (n / 16) * 16, left = tile % (n / 16) * 16;
		Sum sum = 0;
		for (int t = 0; t < k; t += 16) {
			Operand x, y;
#pragma unroll
			for (int i = 0; i < vec_step(Operand); i++) {
				x[i] = a[(top + lane) * k + t + K_AT(i)];
				y[i] = b[(t + K_AT(i)) * n + left + lane];
			}
			sum = MULTIPLY(x, y, sum);
		}
#pragma unroll
		for (int i = 0; i < vec_step(Sum); i++)
			c[(top + ROW_AT(i)) * n + left + lane] = sum[i];
	}
}
