// Contours of a map, by marching squares.

const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];

/** Segments as [x, y] points, each pair followed by a break, in positions of `axes`. */
export function contourPoints({ values, shape: [rows, columns] }, interval, axes) {
  const points = [];
  const place = (column, row) => [
    ((column + 0.5) * axes.x.count) / columns - 0.5,
    ((row + 0.5) * axes.y.count) / rows - 0.5,
  ];
  for (let row = 0; row < rows - 1; row++) {
    for (let column = 0; column < columns - 1; column++) {
      const at = row * columns + column;
      const z = [values[at], values[at + 1], values[at + columns + 1], values[at + columns]];
      const lowest = Math.ceil(Math.min(z[0], z[1], z[2], z[3]) / interval) * interval;
      for (let level = lowest; level <= Math.max(z[0], z[1], z[2], z[3]); level += interval) {
        const crossings = CORNERS.flatMap(([x, y], from) => {
          const to = (from + 1) % 4;
          if (z[from] < level === z[to] < level) return [];
          const share = (level - z[from]) / (z[to] - z[from]);
          const [dx, dy] = [CORNERS[to][0] - x, CORNERS[to][1] - y];
          return [place(column + x + share * dx, row + y + share * dy)];
        });
        while (crossings.length) points.push(...crossings.splice(0, 2), [NaN, NaN]);
      }
    }
  }
  return points;
}
