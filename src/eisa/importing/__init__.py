"""From a URDF or MJCF model to a robot's file, with each guess named."""

from eisa.importing.importer import UnfinishedImportError, import_robot
from eisa.importing.sheet import Sheet

__all__ = ["Sheet", "UnfinishedImportError", "import_robot"]
