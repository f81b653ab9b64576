"""Using the fit: on typed values, on a file, or backwards from a measured y."""

from regress_gui.panels.predict.panel import PredictPanel

__all__ = ["PredictPanel"]
