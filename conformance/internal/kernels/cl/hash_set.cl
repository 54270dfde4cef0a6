// Inserts non-zero keys into an open-addressed table, and counts the distinct ones.
kernel void hash_set(global uint *distinct, volatile global uint *table, global const uint *keys, uint slots) {
	uint key = keys[get_global_id(0)];
	for (uint probe = 0, slot = key * 2654435761u % slots; probe < slots; probe++) {
		uint old = atomic_cmpxchg(&table[slot], 0, key);
		if (old == 0)
			atomic_inc(distinct);
		if (old == 0 || old == key)
			break;
		slot = slot + 1 == slots ? 0 : slot + 1;
	}
}
