// The prices of European call options.
static float normal(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

kernel void black_scholes(global float *calls, global const float *spots, global const float *strikes, global const float *years, float rate, float volatility) {
	size_t i = get_global_id(0);
	float spread = volatility * sqrt(years[i]);
	float d = (log(spots[i] / strikes[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
	calls[i] = spots[i] * normal(d) - strikes[i] * exp(-rate * years[i]) * normal(d - spread);
}
