"""A student's answers to the exercise, and the slips that students make in them."""

FORWARD = """
def forward(thetas, x):
    activations = [x]
    for theta in thetas:
        activations.append(sigmoid(theta @ with_bias(activations[-1])))
    return activations
"""
COST = """
def cost(thetas, x, y, lam):
    h, m = forward(thetas, x)[-1], x.shape[1]
    squares = sum((theta[:, 1:] ** 2).sum() for theta in thetas)
    return -(y * np.log(h) + (1 - y) * np.log(1 - h)).sum() / m + lam / (2 * m) * squares
"""
GRADIENTS = """
def gradients(thetas, x, y, lam):
    a, m = forward(thetas, x), x.shape[1]
    delta, found = (a[-1] - y) / m, []
    for l in reversed(range(len(thetas))):
        gradient = delta @ with_bias(a[l]).T
        gradient[:, 1:] += lam / m * thetas[l][:, 1:]
        found.insert(0, gradient)
        delta = thetas[l][:, 1:].T @ delta * a[l] * (1 - a[l])
    return found
"""
IN_LOOPS = """
def gradients(thetas, x, y, lam=0):
    m, found = x.shape[1], [np.zeros_like(theta) for theta in thetas]
    for i in range(m):
        a = [each[:, 0] for each in forward(thetas, x[:, [i]])]
        delta = a[-1]
        delta -= y[:, i]
        for l in range(len(thetas) - 1, -1, -1):
            found[l] += np.outer(delta, [1, *a[l]])
            delta = delta.dot(thetas[l])[1:] * a[l] * (1 - a[l])
    return [(sums + lam * np.c_[0 * t[:, 0], t[:, 1:]]) / m for sums, t in zip(found, thetas)]
"""
IN_ROWS = """
def gradients(thetas, x, y, lam):
    m, a, found = len(x), [x], []
    for theta in thetas:
        a.append(sigmoid(np.c_[np.ones(m), a[-1]] @ theta.T))
    delta = a.pop() - y
    for theta in thetas[::-1]:
        before = a.pop()
        found.append(delta.T @ np.c_[np.ones(m), before] / m)
        found[-1][:, 1:] += lam / m * theta[:, 1:]
        delta = delta @ theta[:, 1:] * before * (1 - before)
    return found[::-1]
"""
PENALTY = "gradient[:, 1:] += lam / m * thetas[l][:, 1:]"
SLIPS = [  # The right code, the wrong code, and the layer and slips to be named.
    ("(a[-1] - y)", "(y - a[-1])", 3, ("sign",)),
    ("delta = thetas", "delta = -thetas", 2, ("sign",)),
    ("insert(0, gradient)", "insert(0, gradient if l else -gradient)", 1, ("sign",)),
    ("y) / m", "y)", 3, ("1/m",)),
    ("(a[-1] - y) / m", "y - a[-1]", 3, ("sign", "1/m")),
    ("insert(0, gradient)", "insert(0, gradient / m)", 3, ("1/m twice",)),
    ("1:].T @ delta", "1:] @ delta", 2, ("transpose",)),
    ("thetas[l][:, 1:].T @ delta", "(thetas[l] @ delta)[1:]", 2, ("transpose", "shapes")),
    ("thetas[l][:, 1:].T", "thetas[l].T", 2, ("shapes",)),
    ("with_bias(a[l]).T", "with_bias(a[l])", 3, ("transpose",)),
    ("insert(0, gradient)", "insert(0, gradient.T)", 3, ("transpose",)),
    ("insert(0, gradient)", "insert(0, gradient[:, 1:])", 3, ("bias",)),
    (" * a[l] * (1 - a[l])", "", 2, ("slope",)),
    ("a[l] * (1 - a[l])", "sigmoid(a[l]) * (1 - sigmoid(a[l]))", 2, ("slope",)),
    ("y) / m", "y) * a[-1] * (1 - a[-1]) / m", 3, ("output slope",)),
    ("[:, 1:].T", "[:, :-1].T", 2, ("bias row",)),
    (PENALTY, "gradient += lam / m * thetas[l]", 3, ("penalised bias",)),
    (PENALTY, "gradient += lam * thetas[l]", 3, ("1/m", "penalised bias")),
    (PENALTY, "", 3, ("no penalty",)),
    ("lam / m", "lam", 3, ("1/m",)),
    ("lam / m", "lam / (2 * m)", 3, ("penalty size",)),
    ("+= lam", "-= lam", 3, ("penalty sign",)),
    ("a[l] * (1 - a[l])", "np.cos(a[l])", 2, ()),
]
