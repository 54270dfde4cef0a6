// The length and the peak of each Collatz sequence; the length is -1 past a limit.
kernel void collatz(global int *lengths, global ulong *peaks, ulong first, int limit) {
	ulong n = first + get_global_id(0), peak = n;
	int steps = 0;
	while (n != 1) {
		if (steps++ == limit) {
			steps = -1;
			break;
		}
		n = n & 1 ? 3 * n + 1 : n / 2;
		peak = max(peak, n);
	}
	lengths[get_global_id(0)] = steps;
	peaks[get_global_id(0)] = peak;
}
