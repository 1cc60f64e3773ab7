// An orbiting camera, with z up. It stays `framed` until the user moves it.
const FIELD_OF_VIEW = 0.6;
const FILL = 0.9;

class Camera {
  constructor(canvas, changed) {
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const [x, y] = scale([event.movementX, event.movementY], 1 / canvas.clientHeight);
      if (event.shiftKey || event.buttons > 1) this.pan(x, y);
      else this.orbit(x, y);
      this.framed = false;
      changed();
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.distance = clamp(this.distance * Math.exp(clamp(event.deltaY, -200, 200) / 900), 0.05, 50);
      this.framed = false;
      changed();
    }, { passive: false });
  }

  // Looks from this direction, and from just far enough to see all the points.
  frame(points, azimuth, elevation, aspect) {
    Object.assign(this, { target: [0, 0, 0], distance: 1, azimuth, elevation, framed: true });
    const view = lookAt([0, 0, 0], scale(this.eye, -1)), seen = points.map((point) => transform(view, point));
    const { center } = bounds(seen.flat()), slope = FILL * Math.tan(FIELD_OF_VIEW / 2);
    const needed = ([x, y, z]) => z + Math.max(Math.abs(x) / aspect, Math.abs(y)) / slope;
    this.target = [0, 1, 2].map((i) => dot(view.slice(4 * i), center));
    this.distance = seen.reduce((most, point) => Math.max(most, needed(subtract(point, center))), 0.1);
  }

  orbit(x, y) {
    this.azimuth -= 4 * x;
    this.elevation = clamp(this.elevation + 4 * y, -1.56, 1.56);
  }

  pan(x, y) {
    const view = lookAt(this.eye, this.target), reach = 2 * this.distance * Math.tan(FIELD_OF_VIEW / 2);
    this.target = this.target.map((v, i) => v + reach * (y * view[4 * i + 1] - x * view[4 * i]));
  }

  get eye() {
    const level = Math.cos(this.elevation);
    const outward = [level * Math.cos(this.azimuth), level * Math.sin(this.azimuth), Math.sin(this.elevation)];
    return add(this.target, scale(outward, this.distance));
  }

  matrix(aspect) {
    return multiply(perspective(FIELD_OF_VIEW, aspect, this.distance / 20, 100), lookAt(this.eye, this.target));
  }
}
