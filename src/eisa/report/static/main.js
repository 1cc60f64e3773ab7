// Joins the parts around one clock.
const ROW_PX = 30;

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

// The step that each arm is at. A step that binds no arm, such as a check, is told only when no arm is at work.
function stepsToTell(current) {
  const working = current.filter((step) => step.resources.length);
  if (!working.length) return current.slice(-1);
  return [...grouped(working, (step) => step.resources[0]).values()].map((own) => own.at(-1));
}

// Scrolls the panel alone. On a narrow screen the page would scroll instead, and take the picture out of view.
function reveal(row, always) {
  const panel = byId("evidence"), [own, frame] = [row, panel].map((each) => each.getBoundingClientRect());
  if (always || own.top < frame.top || own.top + ROW_PX > frame.bottom) panel.scrollTop += own.top - frame.top - 2 * ROW_PX;
}

async function main() {
  const data = JSON.parse(byId("data").textContent), { result } = data, steps = readSteps(data);
  const replay = await loadReplay(data.replay), endTime = replay.end_s;
  for (const finding of data.findings) if (finding.step !== null) steps[finding.step].finding = finding;
  const cause = data.findings.find((finding) => finding.main);
  const culprit = steps.findLast((step) => step.name === result.error?.details.node_id);
  const ran = steps.filter((step) => step.started_s !== null);
  const lastEnd = ran.reduce((latest, step) => Math.max(latest, step.ended_s), 0);
  const severalArms = replay.tools > 1;
  // `chosen` is the step that the reader picked. Time alone cannot tell it from one beside it, or from the next.
  let time = endTime, playing = false, lastFrame = null, pending = false, current = [], chosen = null, followed = null;
  let finding = null; // what is drawn in place of the moment

  const player = {
    seek(to, step = null) {
      [time, playing, chosen, finding] = [clamp(to, replay.start_s, endTime), false, step, null];
      redraw();
    },
    explain(own) {
      player.seek(own.time_s, steps[own.step]);
      finding = own;
    },
    toggle() {
      if (time >= endTime) time = replay.start_s;
      [playing, lastFrame, chosen, finding] = [!playing, null, null, null];
      redraw();
    },
    show(step) {
      step.row.open = true;
      reveal(step.row, true);
    },
    isChosen: (step) => step === chosen,
  };

  function caption(step) {
    const arm = severalArms && step.resources.length && element("i", {}, step.resources[0]);
    return element("div", {}, arm, element("b", {}, step.check ?? step.opcode), step.label);
  }

  // The title and the key of the finding on view, with the button that leads to the run's own and back.
  function tellFinding() {
    const key = (kind, text) => finding[kind].length > 0 && element("span", `key ${kind}`, text);
    const pose = finding?.poses && element("span", "", "The robot never went here.");
    const words = finding ? [element("b", {}, finding.title), key("mover", "what moves"), key("blocker", finding.blocker_key ?? "what is in its way"), pose, finding.note && element("span", "", finding.note)] : [];
    byId("told").replaceChildren(...words.filter(Boolean));
    byId("why").textContent = finding ? (moved ? "Back to the replay" : "Show the start") : "Show why";
    byId("finding").hidden = !finding && !cause;
  }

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
    current = chosen?.opcode ? [chosen] : ran.filter((step) => step.started_s <= moment && moment <= step.ended_s);
    for (const step of current) step.row.classList.add("now");
    const told = stepsToTell(current);
    byId("caption").replaceChildren(...told.map(caption));
    if (!chosen && time < endTime && told.length && told[0] !== followed) reveal(told[0].row);
    followed = told[0];
    byId("play").textContent = playing ? "Pause" : "Play";
    byId("clock").textContent = `${time.toFixed(2)} / ${endTime.toFixed(2)} s`;
    const speed = replay.speeds[Math.round(replay.frameAt(time))];
    byId("speed").textContent = `tool ${speed.toFixed(2)} m/s · peak ${peak.toFixed(2)} · limit ${figure(data.speed_limit)}`;
    moveCursor(time);
    tellFinding();
    drawStage(time, [...new Set((told.length ? told : [culprit]).flatMap((step) => step?.entities ?? []))], finding);
  }

  const peak = replay.speeds.reduce((a, b) => Math.max(a, b)), moved = endTime > replay.start_s;
  document.body.classList.toggle("still", !moved);
  buildEvidence(data, steps, player);
  const moveCursor = moved ? buildTimeline(data, steps, replay, endTime, player) : () => {};
  const drawStage = buildStage(replay, redraw, data.findings);

  byId("play").onclick = player.toggle;
  byId("why").onclick = () => (finding ? player.seek(time, chosen) : player.explain(cause));
  // A button that was clicked gives up the focus, so that Space plays and does not click it again.
  addEventListener("click", (event) => event.detail && event.target.matches("button") && event.target.blur());
  addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction && !event.target.matches("select")) player.seek(time + direction * replay.frame_s * (event.shiftKey ? 10 : 1));
    else if (event.key === " " && !event.target.matches("button, select, summary")) player.toggle();
    else return;
    event.preventDefault();
  });

  // It opens on the moment that matters: one named as in `#t=2.5`, or the failure, or the end.
  function open() {
    const asked = parseFloat(new URLSearchParams(location.hash.slice(1)).get("t"));
    if (Number.isFinite(asked)) return player.seek(asked);
    const failed = result.status === "failed" && culprit;
    if (cause && (!failed || cause === culprit.finding)) player.explain(cause);
    else player.seek(failed ? culprit.ended_s : endTime, failed || null);
    if (failed) player.show(culprit);
  }
  addEventListener("hashchange", open);
  open();
}

main().catch((error) => {
  byId("caption").textContent = `The replay cannot be shown: ${error.message}`;
  throw error;
});
