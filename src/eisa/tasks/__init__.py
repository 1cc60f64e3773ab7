"""The bundled tasks: each is a folder with one program and one scene, for every robot."""

from eisa.tasks.catalog import BundledTask, bundled_tasks

__all__ = ["BundledTask", "bundled_tasks"]
