// One generation on a torus, 64 cells to a word, by bit-sliced addition.
kernel void game_of_life(global ulong *next, global const ulong *rows, uint height) {
	uint y = get_global_id(0);
	ulong above = rows[(y + height - 1) % height], self = rows[y], below = rows[(y + 1) % height];
	ulong around[8] = {above, below, rotate(above, 1ul), rotate(above, 63ul), rotate(self, 1ul), rotate(self, 63ul), rotate(below, 1ul), rotate(below, 63ul)};
	ulong ones = 0, twos = 0, many = 0;
	for (int i = 0; i < 8; i++) {
		ulong carry = ones & around[i];
		ones ^= around[i];
		many |= twos & carry;
		twos ^= carry;
	}
	next[y] = twos & ~many & (ones | self);
}
