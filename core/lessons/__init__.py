"""Five-minute lessons. Each opens a page in a prepared state: predict, try, then read why.

The home page's other words are here too, because the dashboard and the static site share them.
"""

from typing import NamedTuple

INTRODUCTION = (
    "Learn how neural networks work by handling real ones. "
    "A network is a set of numbers called **thetas**, and here you can reach every one."
)
CAUTION = "For teaching, never for diagnosis."
WORKBENCHES = {
    "gates": ("Logic gates", "Set every theta by hand, then step through learning."),
    "playground": ("Playground", "Build a network and watch it bend a boundary, live."),
    "trainer": ("Breast cancer", "Train on real measurements, or on your own table."),
    "admri": ("Alzheimer MRI", "Classify brain scans, and see how far to trust it."),
}


class ShortLesson(NamedTuple):
    title: str
    summary: str
    page: str
    settings: dict[str, str]
    question: str
    options: tuple[str, ...]
    answer: str
    task: str
    why: str


LESSONS = {
    "neuron": ShortLesson(
        "One neuron",
        "Turn AND into another gate with one slider.",
        "gates",
        {"gate": "and"},
        question="This unit computes AND. What will it compute if its bias θ₀ rises from −3 to −1?",
        options=("Still AND", "OR", "NAND"),
        answer="OR",
        task="Drag **θ₀** to −1, and watch z in the truth table.",
        why="The unit answers 1 when z = θ₀ + 2x₁ + 2x₂ is above 0. A bias of −3 takes both inputs "
        "to overcome, and a bias of −1 takes only one. The bias slides the line.",
    ),
    "xor": ShortLesson(
        "Why hidden layers",
        "Meet the gate that one neuron cannot learn.",
        "gates",
        {"gate": "xor", "network": "unit", "seed": "1"},
        question="XOR is 1 when its inputs differ. Can one unit learn all four rows?",
        options=("Yes, quickly", "Yes, slowly", "Never"),
        answer="Never",
        task="Press **Let it learn**. Then choose **Hidden layer** and let it learn again.",
        why="One unit draws one straight line, and no line parts the two diagonals of a square. "
        "A hidden layer first moves the four points to places where one line is enough.",
    ),
    "backpropagation": ShortLesson(
        "Backpropagation",
        "Follow one update, number by number.",
        "gates",
        {"view": "steps", "gate": "xor", "network": "hidden", "seed": "1", "row": "10"},
        question="The network is about to learn from the row x₁ = 1, x₂ = 0. Which thetas will "
        "stay exactly as they are?",
        options=("None", "The biases", "The weights from x₂"),
        answer="The weights from x₂",
        task="Press **Next** until the table of thetas is full, and look for gradients of 0.",
        why="A weight's gradient is its unit's δ times the input that the weight carries. With "
        "x₂ = 0 those weights played no part in the error, so they get none of the blame.",
    ),
    "rate": ShortLesson(
        "The learning rate",
        "Find out whether bigger steps learn faster.",
        "trainer",
        {"preset": "divergence", "rate": "0.1"},
        question="This network learns well at a learning rate of 0.1. What will its cost do at 10?",
        options=("Fall faster", "Stay the same", "Blow up"),
        answer="Blow up",
        task="Drag **Learning rate** to 10. Then try 0.0001.",
        why="The gradient is the slope right here, and says little about far away. A long step "
        "crosses the valley and lands higher, so the next step is longer still. A tiny step is "
        "safe, but hardly moves.",
    ),
    "overfitting": ShortLesson(
        "Overfitting",
        "See a network get worse by studying harder.",
        "trainer",
        {"preset": "overfitting", "epochs": "20", "seed": "3"},
        question="Validation rows are never trained on. What will their cost do if we train for "
        "500 epochs instead of 20?",
        options=("Keep falling", "Level off", "Rise"),
        answer="Rise",
        task="Drag **Epochs** to 500. Then, under **More settings**, set **L2 penalty** to 10.",
        why="The training cost falls to almost 0 as the network fits the quirks of those rows, "
        "and it grows sure of its mistakes on the others. A penalty keeps the weights small, which "
        "leaves the broad pattern and holds the validation cost down.",
    ),
    "leakage": ShortLesson(
        "When 99% is false",
        "Test an MRI network on people it has never met.",
        "admri",
        {"model": "classic", "hide": "record"},
        question="The classic network is right on at least 98% of slices held out at random. How "
        "often is it right on slices of new people?",
        options=("About 95%", "About 80%", "About 50%"),
        answer="About 50%",
        task="Open **Confusion matrices**, and compare the two.",
        why="The 6,400 slices come from only 200 people. Held out at random, each test slice has "
        "near twins in training, so the network only has to recognise the person. Always "
        "answering “non-demented” also scores 50%.",
    ),
}
