"""Lessons: reading one from its file, and what it then is.

The home page's words are here too, because the dashboard and the static site share them.
"""

MOTTO = "Learn how neural networks work by handling real ones."
INTRODUCTION = "A network is a set of numbers called **thetas**, and here you can reach every one."
CAUTION = "For teaching, never for diagnosis."
WORKBENCHES = {
    "gates": ("Logic gates", "Set every theta by hand, then step through learning."),
    "playground": ("Playground", "Build a network and watch it bend a boundary, live."),
    "trainer": ("Breast cancer", "Train on real measurements, or on your own table."),
    "pictures": ("Pictures", "Draw a digit, and see what each filter makes of it."),
    "admri": ("Alzheimer MRI", "Classify brain scans, and see how far to trust it."),
}
