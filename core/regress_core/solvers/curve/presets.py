"""Formulas that come up every day."""

PRESETS = {
    "Exponential with offset": "a * exp(k * x) + c",
    "Exponential growth": "a * exp(k * x)",
    "Exponential decay": "a * exp(-k * x) + plateau",
    "Power": "a * x^b",
    "Logistic (4PL)": "final + (initial - final) / (1 + (x / ec50)^hill)",
    "Logistic in time or log dose": "initial + (final - initial) / (1 + exp(-k * (x - midpoint)))",
    "Michaelis-Menten": "vmax * x / (km + x)",
    "Gaussian peak": "height * exp(-0.5 * ((x - centre) / sigma)^2) + baseline",
    # Unlike a period, a frequency trades against the phase in a straight line when x is far from 0.
    "Sine": "amplitude * sin(2 * pi * frequency * x + phase) + offset",
}
DEFAULT_FORMULA = PRESETS["Exponential with offset"]


def preset_name(formula: str) -> str | None:
    compact = "".join(formula.split())
    return next((name for name, text in PRESETS.items() if text.replace(" ", "") == compact), None)
