// The depth of the nearest sphere under each pixel, from a camera that is passed by value.
typedef struct { float x, y, z, radius; } Sphere;
typedef struct { float x, y, z, pixel; int width; float far; } Camera;

kernel void raycast(global float *depths, global const Sphere *spheres, Camera camera, int count) {
	int x = get_global_id(0), y = get_global_id(1);
	float3 ray = normalize((float3)((x - camera.width / 2) * camera.pixel, (y - camera.width / 2) * camera.pixel, 1));
	float depth = camera.far;
	for (int i = 0; i < count; i++) {
		Sphere s = spheres[i];
		float3 to = (float3)(s.x - camera.x, s.y - camera.y, s.z - camera.z);
		float along = dot(to, ray), inside = s.radius * s.radius - dot(to, to) + along * along;
		if (along < 0 || inside < 0)
			continue;
		depth = fmin(depth, along - sqrt(inside));
	}
	depths[y * camera.width + x] = depth;
}
