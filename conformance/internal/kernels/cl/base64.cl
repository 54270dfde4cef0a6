// Encodes three bytes as four characters.
static uchar letter(uint n) { return n < 26 ? 'A' + n : n < 52 ? 'a' + n - 26 : n < 62 ? '0' + n - 52 : n == 62 ? '+' : '/'; }

kernel void base64(global uchar4 *text, global const uchar *data) {
	uchar3 b = vload3(get_global_id(0), data);
	uint bits = b.x << 16 | b.y << 8 | b.z;
	text[get_global_id(0)] = (uchar4)(letter(bits >> 18), letter(bits >> 12 & 63), letter(bits >> 6 & 63), letter(bits & 63));
}
