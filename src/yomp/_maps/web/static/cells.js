// Between cells, as [row, col] with whole numbers at their centres, and Leaflet's plane, in metres east and north.

function planeOf(ground) {
  const [[a, b], [c, d]] = ground.plane;
  const [top, left, bottom, right] = ground.window.map((edge) => edge - 0.5);
  const determinant = a * d - b * c;
  const fromCell = ([row, col]) => L.latLng(c * col + d * row, a * col + b * row);
  const corners = [[top, left], [top, right], [bottom, left], [bottom, right]];
  return {
    fromCell,
    toCell: ({ lat, lng }) => [(a * lat - c * lng) / determinant, (d * lng - b * lat) / determinant],
    cellSize: Math.sqrt(Math.abs(determinant)),
    bounds: L.latLngBounds(corners.map(fromCell)),
    holds: ([row, col]) => row >= top && row < bottom && col >= left && col < right,
    unpack: ({ grain, lines }) =>
      lines.map((steps) => {
        const points = [];
        for (let at = 0, row = 0, col = 0; at < steps.length; at += 2) {
          points.push(fromCell([(row += steps[at]) * grain, (col += steps[at + 1]) * grain]));
        }
        return points;
      }),
  };
}
