// Draws the geoms with one shadow-casting light, and the tool points' paths.
const SHADOW_SIZE = 2048;
const BACKDROP = [0.914, 0.929, 0.949];
const THROUGH_ALPHA = 0.35;
const MAPPINGS = { uv: 1, face: 2, cube: 3 };
const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texcoord;
uniform mat4 model, camera;
out vec3 point, facing, own, ownFacing;
out vec2 uv;
invariant gl_Position;
void main() {
  point = (model * vec4(position, 1)).xyz;
  own = position;
  ownFacing = normal;
  uv = texcoord;
  facing = mat3(model) * normal;
  gl_Position = camera * vec4(point, 1);
}`;
const FLAT_SHADER = `#version 300 es
precision highp float;
uniform vec4 color;
out vec4 pixel;
void main() { pixel = color; }`;
const LIT_SHADER = `#version 300 es
precision highp float;
uniform highp sampler2DShadow shadows;
uniform mat4 light;
uniform vec4 color, scene;
uniform vec3 eye, sun;
uniform bool ground;
uniform sampler2D picture;
uniform vec2 mapping; // its kind, and the picture's faces
uniform vec3 stretch;
in vec3 point, facing, own, ownFacing;
in vec2 uv;
out vec4 pixel;

vec3 texel() {
  vec3 at = own * stretch, size = abs(mapping.x == ${MAPPINGS.cube}.0 ? at : ownFacing);
  int axis = size.z >= max(size.x, size.y) ? 2 : size.x >= size.y ? 0 : 1;
  vec2 place = mapping.x == ${MAPPINGS.uv}.0 ? vec2(uv.x, 1.0 - uv.y) * stretch.xy
    : (axis == 2 ? at.xy : axis == 0 ? at.yz : at.xz) * vec2(1, -1) - 0.5;
  if (mapping.x == ${MAPPINGS.cube}.0) {
    float side = sign(at[axis]), face = mod(float(2 * axis) + step(side, 0.0), mapping.y);
    place = (axis == 0 ? vec2(-side * at.z, -at.y) : axis == 1 ? vec2(at.x, side * at.z) : vec2(side * at.x, -at.y));
    place = (place / size[axis] * 0.5 + vec2(0.5, 0.5 + face)) / vec2(1, mapping.y);
  }
  return texture(picture, place).rgb;
}

float sunlit(vec3 normal) {
  vec3 at = (light * vec4(point + normal * scene.w * 0.004, 1)).xyz * 0.5 + 0.5;
  if (any(greaterThan(abs(at - 0.5), vec3(0.499)))) return 1.0;
  float sum = 0.0;
  for (int i = 0; i < 9; i++) sum += texture(shadows, at + vec3(vec2(i % 3 - 1, i / 3 - 1) / ${SHADOW_SIZE}.0, -3e-4));
  return sum / 9.0;
}

void main() {
  vec3 normal = normalize(gl_FrontFacing ? facing : -facing), toEye = normalize(eye - point);
  vec2 toLine = abs(fract(point.xy * 10.0 + 0.5) - 0.5) / fwidth(point.xy * 10.0);
  vec3 base = ground ? vec3(0.86, 0.88, 0.91) - 0.06 * max(0.0, 1.0 - min(toLine.x, toLine.y)) : color.rgb;
  if (mapping.x > 0.0) base = color.rgb * texel();
  float direct = max(dot(normal, sun), 0.0) * sunlit(normal);
  float lighting = 0.26 + 0.12 * normal.z + 0.26 * max(dot(normal, toEye), 0.0) + 0.48 * direct;
  float gloss = ground ? 0.0 : 0.07 * direct * pow(max(dot(normal, normalize(sun + toEye)), 0.0), 40.0);
  vec3 shade = pow((pow(base, vec3(2.2)) + 0.008) * lighting + gloss, vec3(1.0 / 2.2));
  float haze = ground ? smoothstep(scene.w, 4.0 * scene.w, distance(point.xy, scene.xy)) : 0.0;
  pixel = vec4(mix(shade, vec3(${BACKDROP}), haze), color.a);
}`;

class Renderer {
  constructor(gl, replay, extent, sun) {
    Object.assign(this, { gl, replay, sun });
    const reach = 1.3 * extent.radius;
    this.scene = [...extent.center, reach];
    this.light = multiply(orthographic(reach, 6 * reach), lookAt(add(extent.center, scale(sun, 2 * reach)), extent.center));
    [this.flat, this.lit] = [FLAT_SHADER, LIT_SHADER].map((source) => this.program(source));
    this.meshes = replay.meshes.map(({ corners }) => this.vertexArray(corners, 4 * CORNER, [[0, 3], [12, 3], [24, 2]]));
    this.paths = Array.from({ length: replay.tools }, (_, tool) =>
      this.vertexArray(replay.toolPositions, 12 * replay.tools, [[12 * tool, 3]]));

    const depth = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, depth);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    this.shadowBuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowBuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depth, 0);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(...BACKDROP, 1);

    gl.activeTexture(gl.TEXTURE1);
    gl.useProgram(this.lit);
    gl.uniform1i(gl.getUniformLocation(this.lit, "picture"), 1);
    this.textures = Object.fromEntries(replay.textures.map(([id, bitmap]) => [id, this.texture(bitmap)]));
  }

  texture(bitmap) {
    const gl = this.gl, texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    return texture;
  }

  program(fragmentSource) {
    const gl = this.gl, program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, fragmentSource]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
    return program;
  }

  vertexArray(values, stride, attributes) {
    const gl = this.gl, array = gl.createVertexArray();
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
    attributes.forEach(([offset, size], location) => {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, stride, offset);
    });
    return array;
  }

  set(program, uniforms) {
    const gl = this.gl;
    gl.useProgram(program);
    for (const [name, value] of Object.entries(uniforms)) {
      const location = gl.getUniformLocation(program, name);
      if (typeof value === "boolean") gl.uniform1i(location, value);
      else if (value.length === 16) gl.uniformMatrix4fv(location, false, value);
      else gl[`uniform${value.length}fv`](location, value);
    }
  }

  drawShapes(program, shapes, alpha = null) {
    const gl = this.gl;
    for (const { matrix, rgba, ground, mesh, texture } of shapes) {
      this.set(program, { model: matrix, color: [...rgba.slice(0, 3), alpha ?? rgba[3]], ground });
      this.set(program, texture ? { mapping: [MAPPINGS[texture.by], texture.faces], stretch: texture.scale } : { mapping: [0, 1] });
      if (texture) gl.bindTexture(gl.TEXTURE_2D, this.textures[texture.id]);
      gl.bindVertexArray(this.meshes[mesh]);
      gl.drawArrays(gl.TRIANGLES, 0, this.replay.meshes[mesh].corners.length / CORNER);
    }
  }

  // Draws only the nearest surfaces of these shapes, over all else but the ground. Where nothing hid them, nothing changes.
  drawThrough(shapes, grounds) {
    const gl = this.gl;
    gl.clear(gl.DEPTH_BUFFER_BIT);
    gl.colorMask(false, false, false, false);
    this.drawShapes(this.flat, [...grounds, ...shapes]);
    gl.colorMask(true, true, true, true);
    gl.depthFunc(gl.LEQUAL);
    this.drawShapes(this.lit, shapes, THROUGH_ALPHA);
    gl.depthFunc(gl.LESS);
  }

  // A shape that is a `subject` shows through whatever is in front of it.
  draw(shapes, camera, eye, pathFrames) {
    const gl = this.gl, opaque = shapes.filter((shape) => shape.rgba[3] >= 1);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.shadowBuffer);
    gl.viewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.set(this.flat, { camera: this.light });
    this.drawShapes(this.flat, opaque.filter((shape) => !shape.ground));

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.set(this.lit, { camera, eye, light: this.light, sun: this.sun, scene: this.scene });
    this.drawShapes(this.lit, opaque);
    this.set(this.flat, { camera, model: poseMatrix([0, 0, 0, 0, 0, 0, 1]), color: [0.1, 0.35, 0.85, 1] });
    for (const path of this.paths) {
      gl.bindVertexArray(path);
      gl.drawArrays(gl.LINE_STRIP, 0, pathFrames);
    }
    gl.depthMask(false);
    this.drawShapes(this.lit, shapes.filter((shape) => shape.rgba[3] < 1));
    gl.depthMask(true);
    const below = opaque.filter((shape) => shape.ground && intoFrame(shape.matrix, eye)[2] > 0);
    this.drawThrough(opaque.filter((shape) => shape.subject), below);
  }
}
