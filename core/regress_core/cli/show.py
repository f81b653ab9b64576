"""regress show"""

import regress_core as rg
from regress_core.cli.options import ProjectFile
from regress_core.cli.outputs import Outputs


def run(project: ProjectFile, outputs: Outputs) -> None:
    """Print, export or calibrate with a saved fit.

    For example: regress show model.regress --equation excel
    """
    outputs.deliver(lambda task: rg.load(project, task=task), project)
