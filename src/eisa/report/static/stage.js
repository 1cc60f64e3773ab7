// The 3D view with its view buttons.
const FURNITURE_M = 0.3; // a fixed thing of a larger radius need not fit in the view
const CLOSE_UP_M = 0.55;
const VIEWS = { Overview: [-1, 0.38], Front: [0, 0.15], Side: [-Math.PI / 2, 0.1], Top: [Math.PI, 1.56], Hand: [-0.85, 0.3] };

// Returns a function that draws a moment, or else one of the `findings`. The views then frame that.
function buildStage(replay, redraw, findings = []) {
  const canvas = byId("view"), gl = canvas.getContext("webgl2", { alpha: false });
  if (!gl) {
    byId("hint").textContent = "This browser offers no WebGL 2, which the 3D replay needs.";
    byId("hint").className = "warning";
    return () => {};
  }
  const aspect = () => canvas.clientWidth / canvas.clientHeight;
  const shapesAt = (time) => shapesOf(replay.geoms, replay.matricesAt(time));
  const matters = (shape) => shape.robot || (!shape.ground && !shape.visitor && (shape.body !== null || shape.box.radius < FURNITURE_M));
  const moments = Array.from({ length: 9 }, (_, i) => replay.start_s + (i / 8) * replay.frames * replay.frame_s);
  let action = moments.flatMap((time) => outlineOf(shapesAt(time).filter(matters)));
  const extent = bounds([...action, ...findings.flatMap((each) => findingShapes(replay, each).focus)].flat());
  const ahead = Math.atan2(replay.forward[1], replay.forward[0]);
  const renderer = new Renderer(gl, replay, extent, unit([Math.cos(ahead + 0.3), Math.sin(ahead + 0.3), 2.4]));
  const camera = new Camera(canvas, redraw);

  let chosen = "Overview", shown = null, focus = null;
  function frame() {
    const [turn, elevation] = VIEWS[chosen];
    camera.frame(focus ?? action, ahead + turn, elevation, aspect());
    if (chosen === "Hand") camera.distance = CLOSE_UP_M;
    for (const button of buttons) button.setAttribute("aria-pressed", button.textContent === chosen);
  }
  const buttons = Object.keys(VIEWS).map((name) => element("button", {
    onclick() {
      chosen = name;
      frame();
      redraw();
    },
  }, name));
  byId("views").replaceChildren(...buttons);
  frame();
  new ResizeObserver(() => {
    if (camera.framed) frame();
    redraw();
  }).observe(canvas);

  // A robot that is watched live may drive out of the picture.
  function keepInView(robot) {
    const view = camera.matrix(aspect()), isOutside = (shape) => transform(view, centerOf(shape)).some((v) => Math.abs(v) > 1);
    if (!robot.some(isOutside)) return;
    action = [...action, ...bounds(outlineOf(robot).flat()).corners];
    frame();
  }

  return (time, entities, finding = null) => {
    const [width, height] = scale([canvas.clientWidth, canvas.clientHeight], devicePixelRatio).map(Math.round);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const told = finding && findingShapes(replay, finding), shapes = told?.shapes ?? shapesAt(time);
    if (finding !== shown) {
      [shown, focus] = [finding, told?.focus];
      if (finding || camera.framed) frame();
    }
    const hand = told?.points[0] ?? (finding?.hand?.length ? centerOf(shapes[finding.hand.at(-1)]) : replay.toolAt(time));
    if (chosen === "Hand") camera.target = hand;
    else if (camera.framed && !finding) keepInView(shapes.filter((shape) => shape.robot));
    for (const shape of shapes) {
      shape.subject ||= shape.robot || (entities.includes(shape.entity) && shape.body !== null && shape.box.radius < SMALLEST_SCREEN_M);
    }
    fadeWhatHides(shapes, replay.meshes, camera.eye, [hand, ...(told?.points ?? [])], finding ? [] : moments.map(replay.toolAt));
    renderer.draw(shapes, camera.matrix(aspect()), camera.eye, Math.floor(replay.frameAt(time)) + 1);
    drawOverlay(shapes, finding?.marks.length ? [] : entities, finding?.marks ?? [], camera, canvas);
  };
}
