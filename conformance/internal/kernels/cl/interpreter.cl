// Runs one accumulator machine per work-item, each from its own place in the code.
kernel void interpreter(global int *results, global const char2 *code, int length, int fuel) {
	int pc = get_global_id(0) % length, a = get_global_id(0), cells[4] = {1, 2, 3, 4};
	for (; fuel > 0 && pc < length; fuel--) {
		char2 op = code[pc++];
		switch (op.x) {
		case 0: a += op.y; break;
		case 1: a = (uint)a * cells[op.y & 3]; break;
		case 2: cells[op.y & 3] = a; break;
		case 3: a ^= a >> (op.y & 15); // fall through
		case 4: a = rotate(a, 5); break;
		case 5: if (a & 1) pc = abs(op.y) % length; break;
		case 6: a %= (int)abs(op.y) + 1; break;
		case 7: if ((a & 7) == 0) goto halt; break;
		default: a = popcount(a) - a;
		}
	}
	a = ~a;
halt:
	results[get_global_id(0)] = a;
}
