"""`.regress` files: the data, the settings and the models, saved and opened without any plugin."""

from regress_core.project.files import SUFFIX, Project, load_project, save_project

__all__ = ["SUFFIX", "Project", "load_project", "save_project"]
