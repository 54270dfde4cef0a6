// The Philox 2x64 counter-based generator: wide multiplications and 64-bit logic.
kernel void philox(global ulong2 *out, ulong key, uint rounds) {
	ulong2 x = (ulong2)(get_global_id(0), rounds);
	for (uint i = 0; i < rounds; i++, key += 0x9e3779b97f4a7c15)
		x = (ulong2)(mul_hi(x.x, 0xd2b74407b1ce6e93) ^ key ^ x.y, x.x * 0xd2b74407b1ce6e93);
	out[get_global_id(0)] = x;
}
