// The shapes of a finding, as findings.py gives it: a rejected pose, or the contacts of a failure.
const MOVER_RGB = [0.98, 0.6, 0.1], BLOCKER_RGB = [0.86, 0.14, 0.14];
const BLOCKER_ALPHA = 0.3, GHOST_ALPHA = 0.3;
const LEAST_FOCUS_M = 0.14;

// Gives the shapes to draw, and the points that a close-up must take in.
function findingShapes(replay, finding) {
  const { poses, hand = [], load = [], mover, blocker, marks } = finding;
  const matrices = poses ? replay.matricesOf((body) => poses.slice(7 * body, 7 * body + 7)) : replay.matricesAt(finding.time_s);
  const shapes = shapesOf(replay.geoms, matrices), own = [...shapes];
  if (finding.hand_shift) { // the arm does not get the hand to where it was wanted, so that is a second, faint one
    for (const index of hand) {
      const matrix = multiply(poseMatrix(finding.hand_shift), matrices[index]);
      shapes.push((own[index] = { ...shapes[index], matrix, robot: false, subject: true, texture: null, rgba: [...MOVER_RGB, GHOST_ALPHA] }));
    }
  }
  for (const index of load) own[index].subject = true;
  for (const index of mover) Object.assign(own[index], { subject: true, texture: null, rgba: [...MOVER_RGB, own[index].rgba[3]] });
  for (const index of blocker) {
    if (!own[index].ground) Object.assign(own[index], { subject: true, texture: null, rgba: [...BLOCKER_RGB, BLOCKER_ALPHA] });
  }

  const around = (point) => [-1, 1].flatMap((sign) => [0, 1, 2].map((i) => point.with(i, point[i] + sign * LEAST_FOCUS_M)));
  const points = marks.flatMap(({ at, from }) => (from ? [at, from] : [at]));
  const framed = poses || !points.length ? [...shapes.filter((shape) => shape.robot), ...[...hand, ...load, ...mover].map((index) => own[index])] : [];
  return { shapes, points, focus: [...points.flatMap(around), ...outlineOf(framed)] };
}
