// Joins the parts around one clock.
function readSteps({ result, nodes }) {
  return result.instructions.map((ended, index) => {
    const node = nodes[index], { role, label } = node.metadata, goal = node.parameters.goal;
    const check = Object.keys(CHECKS).includes(role) ? CHECKS[role] : null;
    const action = goal?.relation ? `${goal.relation}(${goal.entity.id})` : goal ? `to a ${goal.type}` : node.parameters.object?.id;
    const step = { ...node, ...ended, check, label: String(label ?? node.name) };
    if (step.label === check?.toLowerCase()) step.label = "";
    return { ...step, what: (role === "action" && action) || step.label };
  });
}

async function main() {
  const data = JSON.parse(byId("data").textContent), { result } = data, steps = readSteps(data);
  const replay = await loadReplay(data.replay), endTime = Math.max(replay.start_s, result.sim_time_s);
  const culprit = steps.find((step) => step.name === result.error?.details.node_id);
  const lastEnd = steps.reduce((latest, step) => Math.max(latest, step.ended_s), 0);
  let time = endTime, playing = false, lastFrame = null, pending = false, current = [];

  const player = {
    seek(to) {
      [time, playing] = [clamp(to, replay.start_s, endTime), false];
      redraw();
    },
    toggle() {
      if (time >= endTime) time = replay.start_s;
      [playing, lastFrame] = [!playing, null];
      redraw();
    },
    show(step) {
      step.row.open = true;
      step.row.scrollIntoView({ block: "center" });
    },
  };

  function redraw() {
    if (!pending) requestAnimationFrame(draw);
    pending = true;
  }

  function draw(now) {
    pending = false;
    if (playing) {
      time = Math.min(endTime, time + ((now - (lastFrame ?? now)) / 1000) * byId("rate").value);
      [playing, lastFrame] = [time < endTime, now];
      redraw();
    }
    for (const step of current) step.row.classList.remove("now");
    const moment = Math.min(time, lastEnd); // the run ends one period after its last step
    current = steps.filter((step) => step.started_s !== null && step.started_s <= moment && moment <= step.ended_s);
    for (const step of current) step.row.classList.add("now");
    const step = current.findLast((each) => each.error) ?? current.at(-1);
    byId("caption").replaceChildren(...(step ? [element("b", {}, step.check ?? step.opcode), step.label] : []));
    byId("play").textContent = playing ? "Pause" : "Play";
    byId("clock").textContent = `${time.toFixed(2)} / ${endTime.toFixed(2)} s`;
    const speed = replay.speeds[Math.round(replay.frameAt(time))];
    byId("speed").textContent = `tool ${speed.toFixed(2)} m/s · peak ${peak.toFixed(2)} · limit ${figure(data.speed_limit)}`;
    moveCursor(time);
    drawStage(time, (step ?? culprit)?.entities ?? []);
  }

  const peak = replay.speeds.reduce((a, b) => Math.max(a, b)), moved = endTime > replay.start_s;
  document.body.classList.toggle("still", !moved);
  buildEvidence(data, steps, player);
  const moveCursor = moved ? buildTimeline(data, steps, replay, endTime, player) : () => {};
  const drawStage = buildStage(replay, redraw);

  byId("play").onclick = player.toggle;
  addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction && !event.target.matches("select")) player.seek(time + direction * replay.frame_s * (event.shiftKey ? 10 : 1));
    else if (event.key === " " && !event.target.matches("button, select, summary")) player.toggle();
    else return;
    event.preventDefault();
  });

  // It opens on the moment that matters: one named as in `#t=2.5`, or the failure, or the end.
  const asked = parseFloat(new URLSearchParams(location.hash.slice(1)).get("t"));
  player.seek(Number.isFinite(asked) ? asked : (culprit?.ended_s ?? endTime));
  if (result.status === "failed" && culprit) player.show(culprit);
}

main().catch((error) => {
  byId("caption").textContent = `The replay cannot be shown: ${error.message}`;
  throw error;
});
