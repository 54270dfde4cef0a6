// Counts the commas outside quotes in each chunk. A chunk may start inside quotes, so the cycle has two entries.
kernel void csv_fields(global int *commas, global const uchar *text, global const int *starts, global const uchar *starts_quoted) {
	size_t id = get_global_id(0);
	int i = starts[id], end = starts[id + 1], count = 0;
	if (starts_quoted[id])
		goto quoted;
plain:
	while (i < end) {
		uchar c = text[i++];
		if (c == '"')
			goto quoted;
		count += c == ',';
	}
	commas[id] = count;
	return;
quoted:
	while (i < end) {
		uchar c = text[i++];
		if (c == '"')
			goto plain;
		i += c == '\\';
	}
	commas[id] = ~count;
}
