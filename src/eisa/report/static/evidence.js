// The panel of verdicts. Gives each step its `row`.
const MOST_OPEN_ROWS = 200;
const UNLISTED = ["rejected_pose", "contacts", "unit", "units"]; // details that are shown otherwise than as facts
const BOUNDED = ["value", "bound", "needed", "budget", "shortfall"];
const UNITS = { _m_s: "m/s", _rad_s: "rad/s", _m: "m", _nm: "N·m", _n: "N", _s: "s", _rad: "rad", _kg: "kg" };

// JSON on one line, with spaces at which that can break.
const spaced = (value, replacer) => JSON.stringify(value, replacer, 1).replace(/(,?)\n */g, (_, comma) => comma && ", ");

function table(kind, rows) {
  const row = ([cells, state = ""]) => element("tr", state, cells.map((cell) => element("td", {}, cell)));
  return rows.length > 0 && element("table", kind, rows.map(row));
}

// A fact's name ends in its unit, as `force_n` does. Otherwise `units` has it by name, or `unit` has that of a value and its bound.
function factTable(facts) {
  const plain = (key, value) => (UNLISTED.includes(key) ? undefined : typeof value === "number" && !Number.isInteger(value) ? Number(figure(value)) : value);
  const shown = (value) => (typeof value === "string" ? value : spaced(value, plain));
  const { unit, units } = Object.fromEntries(facts);
  const cells = ([name, value]) => {
    if (![value].flat().every((each) => typeof each === "number")) return [name, shown(value)];
    if (/^(margin: |share_)/.test(name)) return [name, `${Math.round(100 * value)}%`];
    const suffix = Object.keys(UNITS).find((each) => name.endsWith(each));
    if (suffix) return [name.slice(0, -suffix.length), `${shown(value)} ${UNITS[suffix]}`];
    return [name, `${shown(value)} ${units?.[name] ?? (BOUNDED.includes(name) && unit || "")}`.trim()];
  };
  return table("facts", facts.filter(([name]) => !UNLISTED.includes(name)).map((fact) => [cells(fact)]));
}

function contactTable({ contacts }) {
  const row = ({ first, second, force_n }) => [[`${first} on ${second ?? "something"}`, `${Math.hypot(...force_n).toFixed(1)} N`]];
  return Array.isArray(contacts) && table("figures contacts", contacts.filter((each) => Array.isArray(each?.force_n)).map(row));
}

// A claim that must hold for a time, within another that must too, has that measured twice. The harder one is told.
function withoutRepeats(measurements) {
  const durations = measurements.filter(({ name }) => name === "true for");
  const spare = ({ value, required }) => value - parseFloat(required.replace(/^\D*/, ""));
  const hardest = durations.reduce((a, b) => (spare(b) < spare(a) ? b : a), durations[0]);
  return measurements.filter((each) => !durations.includes(each) || each === hardest);
}

function evidenceBlock({ claim, truth, source, measurements }) {
  const rows = withoutRepeats(measurements).map(({ name, value, unit, required, met }) =>
    [[name, `${figure(Number(value.toFixed(6)))} ${unit}`, required && `needs ${required.replace("<=", "≤").replace(">=", "≥")}`], met ? "" : "unmet"]);
  const heading = [element("code", {}, claim), element("span", `truth ${truth}`, truth), element("span", "source", source)];
  return element("div", {}, element("p", "claim", heading), table("figures", rows));
}

function detail(step) {
  const effect = ({ effect, subject, distance_m }) => [effect, subject + (distance_m ? `, by ${figure(distance_m)} m` : "")];
  const facts = [
    ...Object.entries(step.error?.details ?? {}),
    ...step.resources.map((resource) => ["resource", resource]),
    ...Object.entries(step.outputs),
    ...step.readings.map(({ entity, field, value }) => [`${entity} ${field}`, value]),
    ...Object.entries(step.margins).map(([name, value]) => [`margin: ${name}`, value]),
    ...step.side_effects.map(effect),
    ...(step.recovery_attempts ? [["recovery attempts", step.recovery_attempts]] : []),
    ...(step.assurance === "projected" ? [["assurance", "projected: taken as done, not measured"]] : []),
  ];
  return element("div", "detail",
    step.error && element("p", "fault", element("code", {}, step.error.code), ` ${step.error.message}`),
    step.error && contactTable(step.error.details),
    step.evidence.map(evidenceBlock),
    (!step.check || step.error) && factTable(facts),
    !step.check && element("pre", {}, `${step.name} ${spaced(step.parameters)}`));
}

function stepRow(step, open, player) {
  const ran = step.started_s !== null;
  const skipped = !ran && !open && ["CANCELLED", "REJECTED"].includes(step.state); // for another step's fault
  const when = ran ? `${[...new Set([step.started_s.toFixed(2), step.ended_s.toFixed(2)])].join("–")} s` : "not run";
  function onclick(event) {
    if (!ran && !step.finding) return;
    if (step.row.open && !player.isChosen(step)) event.preventDefault(); // the first click picks it, and the second closes it
    if (step.finding) player.explain(step.finding);
    else player.seek(step.check || step.error ? step.ended_s : step.started_s, step);
  }
  const summary = element("summary", { onclick },
    element("span", { className: "mark", title: step.state }, skipped ? "–" : step.state === "SUCCEEDED" ? "✓" : "✗"),
    element("span", "kind", step.check ?? step.opcode),
    element("span", "what", step.what),
    element("time", {}, when));
  // Filled when first opened, since a run may have tens of thousands of rows.
  const fill = () => step.row.children.length === 1 && step.row.append(detail(step));
  step.row = element("details", { className: skipped ? "skipped" : step.state, ontoggle: fill, open }, summary);
  if (open) fill();
  return step.row;
}

function incidentRow(mark, player) {
  const summary = element("summary", { onclick: () => player.seek(mark.start_s, mark) },
    element("span", "mark", "◆"), element("span", "kind", INCIDENTS[mark.kind]), element("span", "what", mark.text),
    element("time", {}, `${mark.start_s.toFixed(2)} s`));
  mark.row = element("details", mark.kind, summary, element("div", "detail", factTable(Object.entries(mark.facts))));
  return mark.row;
}

function buildEvidence({ result, marks }, steps, player) {
  const panel = byId("evidence");
  const section = (title, cards) => cards.length && panel.append(element("section", {}, element("h2", {}, title), cards));
  const blamed = [result.error, ...result.recoveries.map(({ cause }) => cause)].map((error) => error?.details.node_id);
  let opened = 0;
  const row = (step) => {
    const wanted = step.check && step.started_s !== null && opened++ < MOST_OPEN_ROWS;
    return stepRow(step, Boolean(wanted) || blamed.includes(step.name), player);
  };
  const card = (title, own) => element("div", "card", title && element("h3", {}, title), own.map(row));

  if (result.status === "projected") {
    section("Assurance", [element("div", "card", element("p", {}, "Effects were taken as done, not measured."))]);
  }
  if (result.status === "refused") {
    const details = Object.entries(result.error.details);
    section("Refused before motion", [element("div", "card", element("p", {}, result.error.message), factTable(details))]);
  }
  section("Goals", result.scores.map(({ label, met_s, evidence }) => element("div", "card",
    element("h3", {}, `${label} · ${met_s === null ? "not met" : `met at ${met_s.toFixed(2)} s`}`),
    element("div", "detail", evidence.map(evidenceBlock)))));
  const indices = new Set(result.segments.map((segment) => segment.index));
  const last = steps.findLast((step) => step.check === CHECKS.final_check);
  const recovered = (metadata) => result.recoveries.some(({ number }) => number === metadata.recovery);
  const members = grouped(steps, (step) => {
    if (step === last) return "end";
    if (recovered(step.metadata)) return `recovery ${step.metadata.recovery}`;
    return indices.has(step.metadata.segment) ? step.metadata.segment : "rest";
  });
  const cards = (own = []) => [...grouped(own, ({ metadata }) => metadata.call ?? metadata.role).values()].map((same) =>
    card(same[0].metadata.call === undefined ? "" : same[0].label, same));
  const ending = () => section("At the end", members.has("end") ? [card("", members.get("end"))] : []);
  if (!result.error) ending(); // the proof of a success comes first
  section("Incidents", marks.length ? [element("div", "card", marks.map((mark) => incidentRow(mark, player)))] : []);
  for (const { index, name } of result.segments) section(`Segment ${index} · ${name}`, cards(members.get(index)));
  for (const { number, cause } of result.recoveries) {
    section(`Recovery ${number} · after ${cause.code}`, cards(members.get(`recovery ${number}`)));
  }
  section("Instructions", members.has("rest") ? [card("", members.get("rest"))] : []);
  if (result.error) ending();
  section("Provenance", [element("div", "card", factTable(Object.entries({ ...result.versions, ...result.digests })))]);
}
