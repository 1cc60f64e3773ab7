// What is drawn over the 3D view, and so is never hidden: names, and a finding's points, arrows and figures.
const ARROW_SHARE = 0.13; // of the camera's distance: the length of the greatest force's arrow
const LABEL_PX = 19, MARK_OFFSET_PX = 26;

function drawOverlay(shapes, entities, marks, camera, canvas) {
  const { clientWidth: width, clientHeight: height } = canvas, view = camera.matrix(width / height);
  const pixel = ([x, y, z]) => ({ x: ((1 + x) * width) / 2, y: ((1 - y) * height) / 2, seen: Math.abs(z) < 1 });
  const onScreen = (point) => pixel(transform(view, point));
  const figures = svg("svg", { width, height }), labels = [];
  const line = (a, b, kind) => figures.append(svg("path", { d: `M${a.x},${a.y}L${b.x},${b.y}`, class: kind }));
  const circle = ({ x, y }, r, kind) => figures.append(svg("circle", { cx: x, cy: y, r, class: kind }));

  function arrow(from, to) {
    const heading = Math.atan2(to.y - from.y, to.x - from.x);
    const barb = (turn) => `${to.x - 11 * Math.cos(heading + turn)},${to.y - 11 * Math.sin(heading + turn)}`;
    figures.append(svg("path", { d: `M${from.x},${from.y}L${to.x},${to.y}M${barb(0.45)}L${to.x},${to.y}L${barb(-0.45)}`, class: "force" }));
  }

  // A name stands beside its entity, clear of the hand above and of whatever lies on it.
  for (const entity of entities) {
    const outline = outlineOf(shapes.filter((shape) => shape.entity === entity && !shape.ground));
    const { center, high } = bounds(outline.flatMap((point) => transform(view, point)));
    labels.push({ ...pixel([high[0], center[1], high[2]]), made: element("span", {}, entity) });
  }
  const greatest = Math.max(1e-9, ...marks.map(({ force_n = [0] }) => Math.hypot(...force_n)));
  for (const { kind, text, at, from, points = [], force_n } of marks) {
    let anchor = onScreen(at);
    if (!anchor.seen) continue;
    if (from) line(onScreen(from), anchor, "miss");
    for (const point of points) circle(onScreen(point), 3.5, "point");
    if (force_n) {
      const length = (ARROW_SHARE * camera.distance) / Math.sqrt(greatest * Math.max(1e-9, Math.hypot(...force_n)));
      arrow(anchor, (anchor = onScreen(add(at, scale(force_n, length)))));
    } else circle(anchor, 9, "ring");
    labels.push({ ...anchor, x: anchor.x + 2 * MARK_OFFSET_PX, y: anchor.y - MARK_OFFSET_PX, anchor, made: element("span", `told ${kind}`, text) });
  }

  // A label that would cover a lower one moves up, and a mark's stays within the picture.
  const placed = labels.filter((label) => label.seen).sort((a, b) => b.y - a.y);
  byId("labels").replaceChildren(figures, ...placed.map(({ made }) => made));
  for (const own of placed) own.width = own.made.offsetWidth;
  placed.forEach((own, index) => {
    if (own.anchor) own.x = clamp(own.x, 0, width - own.width - 8);
    const below = placed.slice(0, index).filter((other) => other.x < own.x + own.width && own.x < other.x + other.width);
    own.y = Math.min(own.y, ...below.map((other) => other.y - LABEL_PX));
    Object.assign(own.made.style, { left: `${own.x}px`, top: `${own.y}px` });
    if (own.anchor) line(own.anchor, { x: clamp(own.anchor.x, own.x + 4, own.x + own.width), y: own.y }, "leader");
  });
}
