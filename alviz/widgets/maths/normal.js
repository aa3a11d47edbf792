// The normal distribution: its distribution function Φ, and an interval that rests on it.

// Φ is read from a table, since one click needs a million values.
const [LIMIT, PER_UNIT] = [12, 128];

/** @param {number} z */
const density = (z) => Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);

const slopes = Float64Array.from({ length: 2 * LIMIT * PER_UNIT + 1 }, (_, i) => {
  return density(i / PER_UNIT - LIMIT) / PER_UNIT;
});
// Each step of the table is integrated by Simpson's rule.
const values = new Float64Array(slopes.length).fill(density(LIMIT) / LIMIT);
for (let i = 1; i < values.length; i++) {
  const middle = density((i - 0.5) / PER_UNIT - LIMIT) / PER_UNIT;
  values[i] = values[i - 1] + (slopes[i - 1] + 4 * middle + slopes[i]) / 6;
}

/** Φ(z), to within 1e-10, by a cubic that matches the table's values and slopes. @param {number} z */
export function normalCdf(z) {
  if (z <= -LIMIT) return values[0];
  if (z >= LIMIT - 1) return 1;
  const position = (z + LIMIT) * PER_UNIT;
  const i = Math.floor(position);
  const t = position - i;
  const rise = values[i + 1] - values[i];
  const bend = (1 - t) * (slopes[i] - rise) - t * (slopes[i + 1] - rise);
  return values[i] + t * (rise + (1 - t) * bend);
}

/** Wilson's 95% interval for a share among n random rows. @param {number} share @param {number} n */
export function wilson(share, n) {
  const z = 1.96;
  const centre = (share * n + z ** 2 / 2) / (n + z ** 2);
  const reach = (z * Math.sqrt(n * share * (1 - share) + z ** 2 / 4)) / (n + z ** 2);
  return [centre - reach, centre + reach];
}
