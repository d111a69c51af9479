"""The network, from scratch.

Start with passes, which has the forward pass and backpropagation. With activations, outputs, cost
and optimisers, that is all the maths. Then network, examples and descent put it to work, and
training decides when to report, pause and stop. Networks for pictures add convolution.
"""

from .activations import ACTIVATIONS
from .convolution import Convolution
from .cost import finite_differences, loss_gradient, mean_loss
from .examples import Batch, Examples, balanced_weights
from .network import STARTS, Network, count_thetas, sizes_of
from .outputs import OUTPUTS
from .passes import backward, forward
from .recipe import OPTIMISERS, TrainingRecipe
from .training import Progress, Training
