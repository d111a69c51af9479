"""Any labelled pictures: reading them, training a convolutional network, and using it."""
