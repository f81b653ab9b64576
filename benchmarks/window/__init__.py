"""The real window, through its worker: launch, sliders, opening, edits and stalls."""
