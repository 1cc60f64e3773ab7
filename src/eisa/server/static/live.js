// A replay of one frame, which the server's latest poses keep overwriting.
const FRAME_MS = 40, RETRY_MS = 1000;
const pause = (ms) => new Promise((done) => setTimeout(done, ms));

async function ask(what, token) {
  const response = await fetch(`/v1/eisa/view/${what}`, { headers: { Authorization: `Bearer ${token}` } });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return body;
}

async function watch(token) {
  const scene = await ask("scene", token), replay = await loadReplay(scene);
  const named = [...new Set(replay.geoms.filter((geom) => geom.entity && geom.body !== null).map((geom) => geom.entity))];
  byId("entry").remove();
  document.title = byId("title").textContent = scene.title;
  const redraw = () => requestAnimationFrame(() => draw(0, named)), draw = buildStage(replay, redraw);
  for (;;) {
    try {
      const frame = await ask("frame", token);
      replay.poses.set(frame.poses);
      replay.toolPositions.set(frame.tools);
      byId("notice").textContent = `${frame.time_s.toFixed(1)} s`;
      await Promise.all([pause(FRAME_MS), new Promise(requestAnimationFrame)]); // a hidden tab asks for nothing
      draw(0, named);
    } catch (error) {
      byId("notice").textContent = `Not live: ${error.message}`;
      await pause(RETRY_MS);
    }
  }
}

byId("entry").onsubmit = (event) => {
  event.preventDefault();
  watch(byId("token").value.trim()).catch((error) => (byId("notice").textContent = error.message));
};
