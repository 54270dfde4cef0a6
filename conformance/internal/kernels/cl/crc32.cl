// The CRC-32 of one string per work-item, four bits at a time from a constant table.
constant uint table[16] = {
	0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
	0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
};

kernel void crc32(global uint *sums, global const uchar *text, global const int *starts) {
	size_t id = get_global_id(0);
	uint crc = ~0u;
	for (int i = starts[id]; i < starts[id + 1]; i++) {
		crc ^= text[i];
		crc = table[crc & 15] ^ crc >> 4;
		crc = table[crc & 15] ^ crc >> 4;
	}
	sums[id] = ~crc;
}
