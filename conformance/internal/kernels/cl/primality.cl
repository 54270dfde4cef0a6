// The Miller-Rabin test, which three bases make exact for 32-bit numbers.
static uint power(uint base, uint exponent, uint n) {
	ulong result = 1;
	for (ulong square = base % n; exponent; exponent >>= 1, square = square * square % n)
		if (exponent & 1)
			result = result * square % n;
	return result;
}

static bool is_prime(uint n) {
	const uint bases[] = {2, 7, 61};
	if (n < 2 || n % 2 == 0)
		return n == 2;
	uint twos = 31 - clz((n - 1) & (1 - n));
	for (int i = 0; i < 3; i++) {
		if (bases[i] % n == 0)
			continue;
		ulong x = power(bases[i], (n - 1) >> twos, n);
		uint squarings = 0;
		if (x == 1)
			continue;
		for (; x != n - 1; x = x * x % n)
			if (++squarings == twos)
				return false;
	}
	return true;
}

kernel void primality(global uchar *prime, global const uint *numbers) {
	prime[get_global_id(0)] = is_prime(numbers[get_global_id(0)]);
}
