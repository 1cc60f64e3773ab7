"""The cameras of a plug-in driver, which are known only by their names."""

from collections.abc import Iterable

from eisa.api.session import Session
from eisa.hardware.abilities import TakesPictures
from eisa.hardware.sim.rgb_camera import CameraConfig
from eisa.hardware.sim.rgb_renderer import Picture
from eisa.isa.errors import Code, InputError


def named_cameras(cameras: Iterable[CameraConfig], driver: str) -> tuple[CameraConfig, ...]:
    """The cameras, each as the driver's own of that name. Raises `InputError` for one that asks for more."""
    found = []
    for camera in cameras:
        if camera.position_m or camera.vertical_fov_rad or camera.modality != "rgb":
            cause = f"the driver {driver!r} has its own color cameras, so {camera.name!r} takes only a name and a size"
            raise InputError(cause, code=Code.FEATURE)
        found.append(camera.model_copy(update={"model_camera": camera.model_camera or camera.name}))
    return tuple(found)


def driver_pictures(session: Session, cameras: Iterable[CameraConfig]) -> dict[str, Picture]:
    """What each of these cameras sees now, by its key in an observation. Raises `InputError` if the driver has none."""
    pictures = dict[str, Picture]()
    for camera in cameras:
        name = camera.model_camera or camera.name
        lacks = f"the driver {session.driver_name!r} gives no picture of {name!r}"
        if not isinstance(session.driver, TakesPictures):
            raise InputError(f"{lacks}, since it has no method picture(); drop the cameras", code=Code.FEATURE)
        try:
            pictures[camera.key] = picture = session.driver.picture(name, *camera.pixels)
        except (OSError, ValueError) as error:
            raise InputError(f"{lacks}: {error}", code=Code.FEATURE) from None
        if (picture.shape, picture.dtype.name) != (camera.shape, "uint8"):
            raise InputError(f"{lacks} as {camera.shape} uint8, but {picture.shape} {picture.dtype}", code=Code.FEATURE)
    return pictures
