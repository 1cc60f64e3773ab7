"""From a URDF or MJCF model to a robot's file, with each guess named."""

from eisa.robot_import.draft import RobotDraft
from eisa.robot_import.importer import UnfinishedImportError, import_robot

__all__ = ["RobotDraft", "UnfinishedImportError", "import_robot"]
