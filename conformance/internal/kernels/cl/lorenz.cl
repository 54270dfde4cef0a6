// Integrates the Lorenz system with fourth-order Runge-Kutta steps, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static double3 slope(double3 p) { return (double3)(10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8.0 / 3 * p.z); }

kernel void lorenz(global double *points, double h, int steps) {
	double3 p = vload3(get_global_id(0), points);
	for (int i = 0; i < steps; i++) {
		double3 a = slope(p), b = slope(p + h / 2 * a), c = slope(p + h / 2 * b), d = slope(p + h * c);
		p += h / 6 * (a + 2 * (b + c) + d);
	}
	vstore3(p, get_global_id(0), points);
}
