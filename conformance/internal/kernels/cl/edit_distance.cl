// The Levenshtein distance from each word to one pattern, with a row of bytes in private memory.
kernel void edit_distance(global uchar *distances, global const uchar *text, global const int *starts, constant uchar *pattern, int length) {
	uchar row[33];
	size_t id = get_global_id(0);
	for (int j = 0; j <= length; j++)
		row[j] = j;
	for (int i = starts[id]; i < starts[id + 1]; i++) {
		int diagonal = row[0]++;
		for (int j = 1; j <= length; j++) {
			int cost = min(diagonal + (text[i] != pattern[j - 1]), min(row[j], row[j - 1]) + 1);
			diagonal = row[j];
			row[j] = cost;
		}
	}
	distances[id] = row[length];
}
