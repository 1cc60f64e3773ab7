"""The look of one episode, and how it is put on a model that is only rendered."""

import mujoco

from eisa.geometry.transform import Transform
from eisa.hardware.sim.randomization.decor import Decor
from eisa.hardware.sim.randomization.jitter import backdrop, camera_jitter, restyle
from eisa.hardware.sim.randomization.room import add_room, lay_floor
from eisa.hardware.sim.randomization.settings import Randomization
from eisa.hardware.sim.randomization.surfaces import add_surface_materials, cover_surfaces
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.shadows import soften
from eisa.hardware.sim.work_extent import Work
from eisa.isa.base import Model
from eisa.model import Assembly, assemble
from eisa.robots import Robot
from eisa.scene import Scene
from eisa.scene.entities import ROBOT_PREFIX

SKY = mujoco.mjtTexture.mjTEXTURE_SKYBOX


class Look(Model):
    """All that decides how an episode is drawn. What its `work` names keeps its color, and so do the distractors."""

    seed: int = 0
    randomization: Randomization = Randomization()
    work: Work = Work()
    decor: Decor = Decor()

    def add_to(self, spec: mujoco.MjSpec, scene: Scene, robot: Robot) -> None:
        """Adds the sky, light, room and materials that it needs to a copy of a scene's spec."""
        varied = self.randomization
        spec.compiler.discardvisual = False
        if all(int(texture.type) != int(SKY) for texture in spec.textures):
            rgb = backdrop(self.seed if varied.colors else None)
            flat = mujoco.mjtBuiltin.mjBUILTIN_FLAT
            spec.add_texture(name="eisa/sky", type=SKY, builtin=flat, rgb1=rgb, rgb2=rgb, width=8, height=48)
        if varied.shadows and not any(light.active for light in spec.lights):
            spec.worldbody.add_light(dir=(0.2, 0.1, -1), type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, active=True)
        if varied.textures or varied.room:
            manifest = scene.manifest
            colors = [manifest.by_id[name].rgba[:3] for name in sorted(self.work.parts(manifest))]
            add_surface_materials(spec, self.seed, self.decor.pictures() if varied.textures else [], colors)
        if varied.room:
            add_room(spec, assemble(scene, robot), self.seed, textured=varied.textures)

    def apply(self, assembly: Assembly) -> None:
        """Changes the model that was compiled from that spec."""
        model = assembly.model
        model.vis.headlight.ambient[:] = 0.3
        model.vis.headlight.diffuse[:] = 0.25
        kept = self.work.described(assembly.manifest) | {each.name for each in self.decor.distractors}
        restyle(assembly, kept, self.randomization, self.seed)
        if self.randomization.textures:
            cover_surfaces(assembly, kept)
        if self.randomization.room:
            lay_floor(model)
        if self.randomization.shadows:
            soften(model)

    def camera_offset(self, camera: CameraConfig, robot: Robot) -> Transform:
        """How far a camera is shifted, and turned on the spot, from where it was aimed."""
        own = camera.model_camera
        if not (self.randomization.own_cameras if own else self.randomization.cameras):
            return Transform.of()
        on_the_hand = own.startswith(ROBOT_PREFIX) if own else camera.frame in robot.hands
        return camera_jitter(camera.viewpoint, self.seed, on_the_hand=on_the_hand)


PLAIN = Look()
