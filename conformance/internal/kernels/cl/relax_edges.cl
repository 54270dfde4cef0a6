// One round of Bellman-Ford: each work-item offers its vertex's distance to its neighbours.
kernel void relax_edges(global uint *next, global const uint *distances, global const int *starts, global const int2 *edges) {
	size_t v = get_global_id(0);
	uint distance = distances[v];
	if (distance == UINT_MAX)
		return;
	for (int i = starts[v]; i < starts[v + 1]; i++)
		if (distance + edges[i].y < distances[edges[i].x])
			atomic_min(&next[edges[i].x], distance + edges[i].y);
}
