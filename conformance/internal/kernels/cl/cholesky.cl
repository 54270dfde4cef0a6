// Factors one small positive definite matrix per work-item in place, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void cholesky(global double *matrices, int n) {
	global double *a = matrices + get_global_id(0) * n * n;
	for (int j = 0; j < n; j++) {
		for (int i = j; i < n; i++) {
			double s = a[i * n + j];
			for (int k = 0; k < j; k++)
				s -= a[i * n + k] * a[j * n + k];
			a[i * n + j] = i == j ? sqrt(s) : s / a[j * n + j];
		}
	}
}
