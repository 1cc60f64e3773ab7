// Lanes of calls, instructions and checks over the tool's speed. Returns a function that moves the cursor.
function buildTimeline({ result, speed_limit }, steps, replay, endTime, player) {
  const root = byId("timeline"), span = endTime - replay.start_s;
  const percent = (time) => (100 * (time - replay.start_s)) / span;
  const lane = (name, bars, kind = "") => root.append(element("div", `lane ${kind}`, element("label", {}, name), bars));

  function bar(step, end, text, kind) {
    const width = percent(end) - percent(step.started_s), title = `${step.check ?? step.opcode} ${step.label}`;
    const made = element("div", { className: `bar ${kind}`, title }, width > 3 && text);
    Object.assign(made.style, { left: `${percent(step.started_s)}%`, width: `${width}%` });
    return Object.assign(made, { step });
  }

  const ran = steps.filter((step) => step.started_s !== null), stepOf = new Map(ran.map((step) => [step.name, step]));
  const calls = result.segments.flatMap((segment) => segment.calls).flatMap((call) => {
    const own = call.node_ids.flatMap((name) => stepOf.get(name) ?? []);
    return own.length ? [bar(own[0], own.at(-1).ended_s, call.label, "")] : [];
  });
  if (calls.length) lane("calls", calls);

  // Instructions that overlap in time get lanes of their own.
  const rows = [];
  for (const step of ran.filter((each) => !each.check).sort((a, b) => a.started_s - b.started_s)) {
    const row = rows.find((each) => each.at(-1).ended_s <= step.started_s);
    if (row) row.push(step);
    else rows.push([step]);
  }
  rows.forEach((row, index) =>
    lane(index ? "" : "instructions", row.map((step) => bar(step, step.ended_s, step.opcode, `${step.opcode} ${step.state}`))));
  const checks = ran.filter((step) => step.check);
  if (checks.length) lane("checks", checks.map((step) => bar(step, step.ended_s, "", `check ${step.state}`)));
  lane("tool speed", speedPlot(replay.speeds, speed_limit), "plot");

  const decade = 10 ** Math.floor(Math.log10(span / 10));
  const spacing = decade * [1, 2, 5, 10].find((factor) => span / (decade * factor) <= 10), marks = [];
  for (let time = Math.ceil(replay.start_s / spacing) * spacing; percent(time) < 97; time += spacing) {
    marks.push(element("span", {}, `${figure(time)} s`));
    marks.at(-1).style.left = `${percent(time)}%`;
  }
  lane("", marks, "axis");
  const cursor = root.appendChild(element("div", { id: "cursor" }));

  function scrub(event) {
    const { left, width } = root.getBoundingClientRect();
    player.seek(replay.start_s + (span * (event.clientX - left)) / width);
  }
  root.addEventListener("pointerdown", (event) => {
    root.setPointerCapture(event.pointerId);
    scrub(event);
    if (event.target.step) player.show(event.target.step);
  });
  root.addEventListener("pointermove", (event) => root.hasPointerCapture(event.pointerId) && scrub(event));
  return (time) => (cursor.style.left = `${percent(time)}%`);
}

function speedPlot(speeds, limit) {
  const svg = (tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  };
  const top = 1.1 * speeds.reduce((a, b) => Math.max(a, b), limit), last = speeds.length - 1;
  const height = (speed) => (100 - (100 * speed) / top).toFixed(1);
  const plot = svg("svg", { viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none" });
  plot.append(
    svg("path", { d: `M0,100${Array.from(speeds, (speed, i) => `L${i},${height(speed)}`).join("")}V100` }),
    svg("path", { d: `M0,${height(limit)}H${last}`, class: "limit" }),
  );
  return plot;
}
