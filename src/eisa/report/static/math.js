// Vectors, poses as [x, y, z, qx, qy, qz, qw], and column-major 4x4 matrices.
const add = (a, b) => a.map((v, i) => v + b[i]);
const scale = (a, k) => a.map((v) => v * k);
const subtract = (a, b) => add(a, scale(b, -1));
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = (a) => scale(a, 1 / Math.hypot(...a));
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function multiply(a, b) {
  return b.map((_, i) => [0, 1, 2, 3].reduce((sum, k) => sum + a[4 * k + (i % 4)] * b[i - (i % 4) + k], 0));
}

function transform(m, [x, y, z]) {
  const out = [0, 1, 2, 3].map((i) => m[i] * x + m[4 + i] * y + m[8 + i] * z + m[12 + i]);
  return scale(out.slice(0, 3), 1 / out[3]);
}

// A point of the world in the frame of a rigid motion.
function intoFrame(m, [x, y, z]) {
  return [0, 4, 8].map((i) => m[i] * (x - m[12]) + m[i + 1] * (y - m[13]) + m[i + 2] * (z - m[14]));
}

function poseMatrix([px, py, pz, x, y, z, w]) {
  const s = 2 / (x * x + y * y + z * z + w * w);
  return [
    1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w), 0,
    s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w), 0,
    s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y), 0,
    px, py, pz, 1,
  ];
}

function blendPoses(a, b, share) {
  const sign = Math.sign(a[3] * b[3] + a[4] * b[4] + a[5] * b[5] + a[6] * b[6]) || 1; // q and -q are one rotation
  return Array.from(a, (v, i) => v * (1 - share) + b[i] * share * (i < 3 ? 1 : sign));
}

function lookAt(eye, target) {
  const back = unit(subtract(eye, target)), right = unit(cross([0, 0, 1], back)), up = cross(back, right);
  const axes = [right, up, back];
  return [...[0, 1, 2].flatMap((i) => [...axes.map((axis) => axis[i]), 0]), ...axes.map((axis) => -dot(axis, eye)), 1];
}

function perspective(fov, aspect, near, far) {
  const f = 1 / Math.tan(fov / 2), depth = near - far;
  return [f / aspect, 0, 0, 0, 0, f, 0, 0, 0, 0, (far + near) / depth, -1, 0, 0, (2 * far * near) / depth, 0];
}

function orthographic(half, far) {
  return [1 / half, 0, 0, 0, 0, 1 / half, 0, 0, 0, 0, -2 / far, 0, 0, 0, -1, 1];
}

function bounds(flatPoints) {
  const low = [Infinity, Infinity, Infinity], high = scale(low, -1);
  flatPoints.forEach((v, i) => {
    low[i % 3] = Math.min(low[i % 3], v);
    high[i % 3] = Math.max(high[i % 3], v);
  });
  const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => low.map((v, i) => (bits & (1 << i) ? high[i] : v)));
  return { low, high, corners, center: scale(add(low, high), 0.5), radius: Math.hypot(...subtract(high, low)) / 2 };
}
