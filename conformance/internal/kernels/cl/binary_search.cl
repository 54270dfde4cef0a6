// Finds each query in a sorted array, or gives -1.
kernel void binary_search(global int *found, global const ulong *sorted, global const ulong *queries, int n) {
	ulong query = queries[get_global_id(0)];
	int low = 0, high = n - 1;
	while (low <= high) {
		int middle = low + (high - low) / 2;
		if (sorted[middle] == query) {
			found[get_global_id(0)] = middle;
			return;
		}
		if (sorted[middle] < query)
			low = middle + 1;
		else
			high = middle - 1;
	}
	found[get_global_id(0)] = -1;
}
