// Lays one RGBA image over another, with exact rounding.
kernel void alpha_blend(global uchar4 *under, global const uchar4 *over) {
	size_t i = get_global_id(0);
	ushort4 a = convert_ushort4(over[i]), b = convert_ushort4(under[i]);
	ushort4 mixed = a * a.w + b * (ushort)(255 - a.w) + (ushort)127;
	uchar4 result = convert_uchar4(mixed / (ushort)255);
	result.w = add_sat(over[i].w, under[i].w);
	under[i] = result;
}
