// The coordinates of a place on the ground, as they are typed on the command line.

function chebyshev(x, degree) {
  const values = [1, x];
  while (values.length <= degree) values.push(2 * x * values.at(-1) - values.at(-2));
  return values;
}

function lonLatOf({ window: [top, left, bottom, right], positions: { sphere } }, [row, col]) {
  const down = chebyshev((2 * (row + 0.5 - top)) / (bottom - top) - 1, sphere.degree);
  const across = chebyshev((2 * (col + 0.5 - left)) / (right - left) - 1, sphere.degree);
  const weights = down.flatMap((one) => across.map((other) => one * other));
  const [x, y, z] = [0, 1, 2].map((axis) => weights.reduce((sum, each, at) => sum + each * sphere.terms[at][axis], 0));
  return [Math.atan2(y, x) / RADIANS, Math.atan2(z, Math.hypot(x, y)) / RADIANS];
}

function positionTexts(ground, [row, col]) {
  const { sphere, transform, isOnEarth } = ground.positions;
  const decimals = sphere ? Math.min(Math.floor(-Math.log10(sphere.error)), 5) : 0; // no more than are right
  const texts = [];
  if (decimals > 0) {
    const lonLat = lonLatOf(ground, [row, col]);
    texts.push(lonLat.map((degrees) => degrees.toFixed(decimals)).join(","));
    if (isOnEarth && decimals === 5) texts.push(mgrsText(...lonLat));
  } else if (transform) {
    const [a, b, c, d, e, f] = transform;
    const digits = clamp(1 - Math.floor(Math.log10(Math.hypot(a, d))), 0, 12);
    const point = [a * (col + 0.5) + b * (row + 0.5) + c, d * (col + 0.5) + e * (row + 0.5) + f];
    texts.push(`x,y ${point.map((value) => value.toFixed(digits))}`);
  }
  return [...texts, `cell ${Math.round(row)},${Math.round(col)}`];
}
