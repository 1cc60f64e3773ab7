// An orbiting camera, with z up.
const FIELD_OF_VIEW = 0.6;

class Camera {
  constructor(canvas, changed) {
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const [x, y] = scale([event.movementX, event.movementY], 1 / canvas.clientHeight);
      if (event.shiftKey || event.buttons > 1) this.pan(x, y);
      else this.orbit(x, y);
      changed();
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.distance = clamp(this.distance * Math.exp(clamp(event.deltaY, -200, 200) / 900), 0.05, 50);
      changed();
    }, { passive: false });
  }

  frame({ centre, radius }, azimuth, elevation, aspect) {
    const distance = radius / Math.sin(FIELD_OF_VIEW / 2) / Math.min(1, aspect);
    Object.assign(this, { target: centre, distance, azimuth, elevation });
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
