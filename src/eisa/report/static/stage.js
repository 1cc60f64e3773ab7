// The 3D view with its labels and view buttons.
const FURNITURE_M = 0.3; // a fixed thing of a larger radius need not fit in the view
const CLOSE_UP_M = 0.55;

// Returns a function that draws a moment.
function buildStage(replay, redraw) {
  const canvas = byId("view"), gl = canvas.getContext("webgl2", { alpha: false });
  if (!gl) {
    byId("hint").textContent = "This browser offers no WebGL 2, which the 3D replay needs.";
    byId("hint").className = "warning";
    return () => {};
  }
  const aspect = () => canvas.clientWidth / canvas.clientHeight;
  const matters = (geom) => !geom.ground && !geom.visitor && (geom.entity === null || geom.body !== null || geom.box.radius < FURNITURE_M);
  const moments = Array.from({ length: 9 }, (_, i) => replay.start_s + (i / 8) * replay.frames * replay.frame_s);
  const action = moments.flatMap((time) => replay.outline(replay.matricesAt(time), matters)), extent = bounds(action.flat());
  const ahead = Math.atan2(replay.forward[1], replay.forward[0]);
  const renderer = new Renderer(gl, replay, extent, unit([Math.cos(ahead + 0.3), Math.sin(ahead + 0.3), 2.4]));
  const camera = new Camera(canvas, redraw);

  let following = false;
  const views = { Overview: [-1, 0.38], Front: [0, 0.15], Side: [-Math.PI / 2, 0.1], Top: [Math.PI, 1.56], Hand: [-0.85, 0.3] };
  const buttons = Object.entries(views).map(([name, [turn, elevation]]) => element("button", {
    onclick() {
      following = name === "Hand";
      camera.frame(action, ahead + turn, elevation, aspect());
      if (following) camera.distance = CLOSE_UP_M;
      for (const button of buttons) button.setAttribute("aria-pressed", button === this);
      redraw();
    },
  }, name));
  byId("views").replaceChildren(...buttons);
  buttons[0].click();
  new ResizeObserver(() => (camera.framed ? byId("views").querySelector("[aria-pressed=true]").click() : redraw())).observe(canvas);

  // A label stands beside its entity, clear of the hand above and of whatever lies on it.
  function label(entity, matrices, view) {
    const outline = replay.outline(matrices, (geom) => geom.entity === entity && !geom.ground);
    const { center, high } = bounds(outline.flatMap((point) => transform(view, point)));
    const made = element("span", {}, entity), [x, y] = [high[0], center[1]];
    Object.assign(made.style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
    return Math.abs(high[2]) < 1 ? [{ made, x: (x * canvas.clientWidth) / 2, y: (y * canvas.clientHeight) / 2 }] : [];
  }

  return (time, entities) => {
    const [width, height] = scale([canvas.clientWidth, canvas.clientHeight], devicePixelRatio).map(Math.round);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (following) camera.target = replay.toolAt(time);
    const matrices = replay.matricesAt(time), view = camera.matrix(aspect());
    renderer.draw(matrices, view, camera.eye, Math.floor(replay.frameAt(time)) + 1);

    // A label that would cover a lower one moves up.
    const labels = entities.flatMap((entity) => label(entity, matrices, view)).sort((a, b) => a.y - b.y);
    labels.forEach((own, index) => {
      const below = labels.slice(0, index).filter((other) => Math.abs(other.x - own.x) < 70);
      const y = Math.max(own.y, ...below.map((other) => other.y + 18));
      own.made.style.marginTop = `${own.y - y}px`;
      own.y = y;
    });
    byId("labels").replaceChildren(...labels.map(({ made }) => made));
  };
}
