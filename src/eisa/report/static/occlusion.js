// Finds the walls and the furniture that stand between the eye and what there is to see.
const SMALLEST_SCREEN_M = 0.15, WALL_M = 0.8; // radii: of the least thing that is faded, and of what may hide nothing loose
const HIDDEN_SHARE = 0.2; // of the robot, from which a thing is faded
const MOST_SIGHTS = 20;
const SHORT_M = 0.01; // a line of sight ends this short of its point, which may lie on a surface
const FADED_ALPHA = 0.13;

function crossesBox(from, way, { low, high }) {
  let enter = 0, leave = 1;
  for (let i = 0; i < 3; i++) {
    const [a, b] = [low[i] - 1e-6, high[i] + 1e-6].map((side) => (side - from[i]) / way[i]);
    [enter, leave] = [Math.max(enter, Math.min(a, b)), Math.min(leave, Math.max(a, b))];
  }
  return enter <= leave;
}

// Moller and Trumbore's test, in scalars since a room may be one mesh of many faces.
function crossesMesh([ox, oy, oz], [dx, dy, dz], c) {
  for (let i = 0; i < c.length; i += 3 * CORNER) {
    const j = i + CORNER, k = j + CORNER;
    const ax = c[j] - c[i], ay = c[j + 1] - c[i + 1], az = c[j + 2] - c[i + 2];
    const bx = c[k] - c[i], by = c[k + 1] - c[i + 1], bz = c[k + 2] - c[i + 2];
    const px = dy * bz - dz * by, py = dz * bx - dx * bz, pz = dx * by - dy * bx, size = ax * px + ay * py + az * pz;
    const tx = ox - c[i], ty = oy - c[i + 1], tz = oz - c[i + 2], u = (tx * px + ty * py + tz * pz) / size;
    if (!(u >= 0 && u <= 1)) continue;
    const qx = ty * az - tz * ay, qy = tz * ax - tx * az, qz = tx * ay - ty * ax;
    const v = (dx * qx + dy * qy + dz * qz) / size, along = (bx * qx + by * qy + bz * qz) / size;
    if (v >= 0 && u + v <= 1 && along > 0 && along < 1) return true;
  }
  return false;
}

const thinned = (items, most) => items.filter((_, index) => index % Math.ceil(items.length / most) === 0);

// Fades each shape that hides one of the `points`, or much of the robot; and each wall that hides a loose thing
// or the `route` of a tool.
function fadeWhatHides(shapes, meshes, eye, points, route) {
  const centers = (test) => thinned(shapes.filter(test), MOST_SIGHTS).map(centerOf);
  const robot = centers((shape) => shape.robot);
  const loose = centers((shape) => !shape.robot && shape.body !== null && !shape.visitor && shape.box.radius < WALL_M);
  for (const shape of shapes) {
    if (shape.robot || shape.subject || shape.box.radius < SMALLEST_SCREEN_M) continue;
    const from = intoFrame(shape.matrix, eye);
    const hides = (point) => {
      const whole = subtract(intoFrame(shape.matrix, point), from), way = scale(whole, 1 - SHORT_M / Math.hypot(...whole));
      return crossesBox(from, way, shape.box) && crossesMesh(from, way, meshes[shape.mesh].corners);
    };
    const isWall = shape.box.radius > WALL_M && [...loose, ...route].some(hides);
    const isInTheWay = shape.ground ? from[2] < 0 : isWall || points.some(hides) || robot.filter(hides).length > HIDDEN_SHARE * robot.length;
    if (isInTheWay) shape.rgba = [...shape.rgba.slice(0, 3), Math.min(shape.rgba[3], FADED_ALPHA)];
  }
}
