"""The simulator's contacts, by the names of what touches."""

from collections.abc import Sequence

import mujoco
import numpy as np

from eisa.hardware.protocol import Contact, as_contact

AXES = np.arange(3)


class ContactSensor:
    """Reads the contacts. Most ticks have those of the one before, so only their forces are read each time."""

    def __init__(self, data: mujoco.MjData, owners: Sequence[str]) -> None:
        self._data = data
        self._owners = owners
        self._count = -1

    def read(self) -> list[Contact]:
        """The active contacts, with their forces in the world's frame."""
        data = self._data
        if not (count := data.ncon) or not data.nefc:
            return []
        if count != self._count or self._layout != self._geoms.tobytes() + self._rows.tobytes():
            self._lay_out()
        # With elliptic cones the first rows of a contact are its force in its own frame, on its second geom.
        local = data.efc_force.take(self._slots, mode="clip")
        if self._frictionless:
            local[self._frictionless, :, 1:] = 0
        forces = (local @ self._frames).reshape(count, 3).tolist()
        found = list(map(as_contact, zip(self._firsts, self._seconds, self._points.tolist(), forces, strict=True)))
        return found if len(self._active) == count else [found[index] for index in self._active]

    def _lay_out(self) -> None:
        """Contacts always begin MuJoCo's arena, so views of them stay good for as long as their number does."""
        contact = self._data.contact
        self._count = self._data.ncon
        self._geoms = contact.geom
        self._rows = contact.efc_address
        self._points = contact.pos
        self._layout: bytes = self._geoms.tobytes() + self._rows.tobytes()
        self._frames = contact.frame.reshape(-1, 3, 3)
        self._slots = self._rows[:, None, None] + AXES
        self._seconds, self._firsts = ([self._owners[geom] for geom in side] for side in self._geoms.T.tolist())
        self._frictionless = [index for index, dim in enumerate(contact.dim.tolist()) if dim == 1]
        self._active = [index for index, row in enumerate(self._rows.tolist()) if row >= 0]
