// Sorts one short segment per work-item in a private array.
kernel void insertion_sort(global int *keys, global const int *starts) {
	int sorted[80];
	int first = starts[get_global_id(0)], n = starts[get_global_id(0) + 1] - first;
	for (int i = 0; i < n; i++) {
		int key = keys[first + i], j = i;
		for (; j > 0 && sorted[j - 1] > key; j--)
			sorted[j] = sorted[j - 1];
		sorted[j] = key;
	}
	for (int i = 0; i < n; i++)
		keys[first + i] = sorted[i];
}
