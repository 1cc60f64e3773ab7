// Unpacks what replay.py packed, and answers where things are at a given time.
const CREASE_COSINE = Math.cos(0.6);
const CORNER = 8; // numbers

const bytesOf = (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));

async function unpack({ step, width, data }) {
  const stream = new Blob([bytesOf(data)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer()), count = bytes.length / 4;
  const whole = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    const zigzag = bytes[i] | (bytes[count + i] << 8) | (bytes[2 * count + i] << 16) | (bytes[3 * count + i] << 24);
    whole[i] = (i < width ? 0 : whole[i - width]) + ((zigzag >>> 1) ^ -(zigzag & 1));
  }
  return step === 1 ? whole : Float32Array.from(whole, (value) => value * step);
}

// A position, a normal and texture coordinates for each corner. Normals are smooth, except across a crease.
function shadedCorners(vertices, faces, uv) {
  const point = (index) => [vertices[3 * index], vertices[3 * index + 1], vertices[3 * index + 2]];
  const around = Array.from({ length: vertices.length / 3 }, () => []), normals = [];
  for (let at = 0; at < faces.length; at += 3) {
    const a = point(faces[at]), normal = cross(subtract(point(faces[at + 1]), a), subtract(point(faces[at + 2]), a));
    const face = { normal, length: Math.hypot(...normal) };
    normals.push(face);
    for (let k = 0; k < 3; k++) around[faces[at + k]].push(face);
  }
  const corners = new Float32Array(faces.length * CORNER);
  faces.forEach((vertex, at) => {
    const own = normals[Math.floor(at / 3)], sum = [0, 0, 0];
    for (const { normal, length } of around[vertex]) {
      if (dot(normal, own.normal) < CREASE_COSINE * length * own.length) continue;
      for (let k = 0; k < 3; k++) sum[k] += normal[k];
    }
    corners.set(point(vertex), CORNER * at);
    corners.set(unit(sum), CORNER * at + 3);
    if (uv) corners.set([uv[2 * vertex], uv[2 * vertex + 1]], CORNER * at + 6);
  });
  return corners;
}

// A shape is a geom as it is drawn: at a `matrix`, and with an `rgba` of its own.
const shapesOf = (geoms, matrices) => geoms.map((geom, index) => ({ ...geom, matrix: matrices[index] }));
const centerOf = (shape) => transform(shape.matrix, shape.box.center);
const outlineOf = (shapes) => shapes.flatMap((shape) => shape.box.corners.map((corner) => transform(shape.matrix, corner)));

async function loadReplay(packed) {
  const series = [packed.poses, packed.tool_positions, packed.tool_speeds];
  const [poses, toolPositions, speeds] = await Promise.all(series.map(unpack));
  const meshes = await Promise.all(packed.meshes.map(async (mesh) => {
    const [vertices, faces, uv] = await Promise.all([mesh.vertices, mesh.faces, mesh.uv].map((rows) => rows && unpack(rows)));
    return { corners: shadedCorners(vertices, faces, uv), box: bounds(vertices) };
  }));
  const textures = await Promise.all(Object.entries(packed.textures).map(async ([id, jpeg]) =>
    [id, await createImageBitmap(new Blob([bytesOf(jpeg)], { type: "image/jpeg" }))]));
  const margins = await Promise.all(packed.margins.map(async ({ name, shares }) => ({ name, shares: await unpack(shares) })));
  const geoms = packed.geoms.map((geom) => ({ ...geom, local: poseMatrix(geom.pose), box: meshes[geom.mesh].box }));
  const frameAt = (time) => clamp((time - packed.start_s) / packed.frame_s, 0, packed.frames - 1);
  const pose = (frame, body) => poses.subarray(7 * (frame * packed.bodies + body)).subarray(0, 7);

  function matricesAt(time) {
    const frame = frameAt(time), before = Math.floor(frame), after = Math.ceil(frame);
    return matricesOf((body) => blendPoses(pose(before, body), pose(after, body), frame - before));
  }

  // Each geom's place in the world, given the pose of each moving body.
  function matricesOf(poseOf) {
    const bodies = Array.from({ length: packed.bodies }, (_, body) => poseMatrix(poseOf(body)));
    return geoms.map((geom) => (geom.body === null ? geom.local : multiply(bodies[geom.body], geom.local)));
  }

  const toolAt = (time) => Array.from(toolPositions.subarray(3 * packed.tools * Math.round(frameAt(time))).subarray(0, 3));
  return { ...packed, meshes, textures, geoms, poses, toolPositions, speeds, margins, frameAt, matricesAt, matricesOf, toolAt };
}
