"""The scene of one training step of INF552's network, with layers of 2, 2 and 2 units."""

from __future__ import annotations

import copy
import math
from enum import Enum, auto
from typing import Mapping, NamedTuple, Sequence

import numpy as np

import utils
from NeuralNetwork import Network, output_delta
from scenes import svg
from scenes.animation import Animation, Context, Frame, LegendEntry, Panel, Scene
from scenes.datasets import Dataset
from scenes.decision_plot import DecisionPlot
from scenes.equations import Equation, Operation, format_equation, format_number, format_symbol
from scenes.svg import Markup
from utils import Array

LEARNING_RATE = 0.5
UNITS = ("1", "2")
NEW = "new "  # the prefix of a symbol's value after the update

STANDARDIZE = Operation("({} − {}) / {}", lambda value, center, scale: (value - center) / scale)
COMPRESS = Operation(
    "arcsinh(({} − {}) / {})", lambda *args: math.asinh(STANDARDIZE.evaluate(*args))
)
AFFINE = Operation("{} × {} + {} × {} + {}", lambda x1, w1, x2, w2, b: x1 * w1 + x2 * w2 + b)
TANH = Operation("tanh({})", math.tanh)
SOFTMAX = Operation(
    "exp({}) / (exp({}) + exp({}))", lambda s, s1, s2: math.exp(s) / (math.exp(s1) + math.exp(s2))
)
CROSS_ENTROPY = Operation(
    "−{} × ln({}) − {} × ln({})", lambda t1, p1, t2, p2: -t1 * math.log(p1) - t2 * math.log(p2)
)
DIFFERENCE = Operation("{} − {}", lambda a, b: a - b)
PRODUCT = Operation("{} × {}", lambda a, b: a * b)
IDENTITY = Operation("{}", lambda value: value)
TANH_DERIVATIVE = Operation("1 − {}²", lambda h: 1 - h**2)
HIDDEN_DELTA = Operation(
    "({} × {} + {} × {}) × {}", lambda v1, d1, v2, d2, derivative: (v1 * d1 + v2 * d2) * derivative
)
UPDATE = Operation(f"{{}} − {LEARNING_RATE} × {{}}", lambda w, grad: w - LEARNING_RATE * grad)


class Part(Enum):
    """A part of the diagram."""

    INPUTS = auto()
    HIDDEN_PARAMETERS = auto()
    HIDDEN_UNITS = auto()
    OUTPUT_PARAMETERS = auto()
    OUTPUTS = auto()


class Phase(Enum):
    FORWARD = "forward pass →"
    BACKWARD = "← backward pass"
    UPDATE = "gradient descent step"
    REPEAT = "forward pass with the new parameters →"


class Stage(NamedTuple):
    title: str
    equations: Sequence[Equation]
    phase: Phase
    highlighted: Part
    hidden_symbol: str = ""  # of the values that the diagram shows in the hidden units, if any
    output_symbol: str = ""


def make_input_equations(scaler: utils.Scaler) -> list[Equation]:
    equations = []
    for feature, j in enumerate(UNITS):
        if feature in scaler.outlier_columns_:
            operands = [f"feature{j}", f"median{j}", f"scale{j}"]
            equations.append(Equation(f"x{j}", COMPRESS, operands))
        elif math.isfinite(scaler.scale_[feature]):
            equations.append(Equation(f"x{j}", STANDARDIZE, [f"feature{j}", f"mean{j}", f"std{j}"]))
        else:  # a constant feature
            equations.append(Equation(f"x{j}"))
    return equations + [Equation(f"t{j}") for j in UNITS]


def make_forward_equations(prefix: str) -> dict[str, list[Equation]]:
    """Return the equations of z, h, s, p and L. `prefix` is "" or NEW."""

    def make_equation(symbol: str, operation: Operation, operands: str) -> Equation:
        symbols = [name if name[0] in "xt" else prefix + name for name in operands.split()]
        return Equation(prefix + symbol, operation, symbols)

    return {
        "z": [make_equation(f"z{j}", AFFINE, f"x1 W1{j} x2 W2{j} b{j}") for j in UNITS],
        "h": [make_equation(f"h{j}", TANH, f"z{j}") for j in UNITS],
        "s": [make_equation(f"s{j}", AFFINE, f"h1 V1{j} h2 V2{j} c{j}") for j in UNITS],
        "p": [make_equation(f"p{j}", SOFTMAX, f"s{j} s1 s2") for j in UNITS],
        "L": [make_equation("L", CROSS_ENTROPY, "t1 p1 t2 p2")],
    }


def make_gradient_equations(weight: str, bias: str, inputs: str, delta: str) -> list[Equation]:
    equations = [
        Equation(f"∂L/∂{weight}{i}{j}", PRODUCT, [inputs + i, delta + j])
        for i in UNITS
        for j in UNITS
    ]
    return equations + [Equation(f"∂L/∂{bias}{j}", IDENTITY, [delta + j]) for j in UNITS]


def make_update_equations(weight: str, bias: str) -> list[Equation]:
    symbols = [weight + i + j for i in UNITS for j in UNITS] + [bias + j for j in UNITS]
    return [Equation(NEW + symbol, UPDATE, [symbol, f"∂L/∂{symbol}"]) for symbol in symbols]


def make_stages(scaler: utils.Scaler) -> list[Stage]:
    inputs = make_input_equations(scaler)
    old = make_forward_equations("")
    new = make_forward_equations(NEW)
    output_deltas = [Equation(f"d{j}", DIFFERENCE, [f"p{j}", f"t{j}"]) for j in UNITS]
    hidden_deltas = [Equation(f"tanh′(z{j})", TANH_DERIVATIVE, [f"h{j}"]) for j in UNITS]
    for j in UNITS:
        operands = [f"V{j}1", "d1", f"V{j}2", "d2", f"tanh′(z{j})"]
        hidden_deltas.append(Equation(f"e{j}", HIDDEN_DELTA, operands))
    output_gradients = make_gradient_equations("V", "c", "h", "d")
    hidden_gradients = make_gradient_equations("W", "b", "x", "e")
    hidden_update = make_update_equations("W", "b")
    output_update = make_update_equations("V", "c")
    new_hidden = new["z"] + new["h"]
    new_outputs = new["s"] + new["p"]
    forward, backward, update, repeat = Phase
    input_units, hidden_parameters, hidden_units, output_parameters, outputs = Part
    return [
        Stage("The standardised sample and its one-hot target", inputs, forward, input_units),
        Stage("The hidden pre-activations", old["z"], forward, hidden_parameters, "z"),
        Stage("The hidden activations", old["h"], forward, hidden_units, "h"),
        Stage("The logits", old["s"], forward, output_parameters, "h", "s"),
        Stage("The softmax probabilities", old["p"], forward, outputs, "h", "p"),
        Stage("The cross-entropy loss", old["L"], forward, outputs, "h", "p"),
        Stage("The output deltas, d = ∂L/∂s", output_deltas, backward, outputs, "h", "d"),
        Stage("The gradients of V and c", output_gradients, backward, output_parameters, "h", "d"),
        Stage("The hidden deltas, e = ∂L/∂z", hidden_deltas, backward, hidden_units, "e", "d"),
        Stage("The gradients of W and b", hidden_gradients, backward, hidden_parameters, "e", "d"),
        Stage("The update of W and b", hidden_update, update, hidden_parameters),
        Stage("The update of V and c", output_update, update, output_parameters),
        Stage("The new hidden activations", new_hidden, repeat, hidden_units, "h"),
        Stage("The new probabilities", new_outputs, repeat, outputs, "h", "p"),
        Stage("The loss, before and after", old["L"] + new["L"], repeat, outputs, "h", "p"),
    ]


def predict_probabilities(network: Network, X: Array) -> Array:
    _, pre_activations = network.forward(X)
    return utils.softmax(pre_activations[-1])


def run_forward_pass(network: Network, x: Array, t: Array) -> dict[str, Array]:
    """Return the parameters and the intermediate values, by symbol."""
    (_, h), (z, s) = network.forward(x)
    p = utils.softmax(s)
    arrays = dict(zip("WVbc", network.weights + network.biases))
    return {**arrays, "z": z, "h": h, "s": s, "p": p, "L": np.array(utils.log_loss(t, p))}


def run_step(network: Network, x: Array, t: Array) -> tuple[dict[str, Array], Network]:
    """Return every array of one step by its symbol, and the updated copy of `network`."""
    arrays = run_forward_pass(network, x, t)
    gradients = network.backward(*network.forward(x), output_delta(t, arrays["p"]))
    arrays.update(zip(("∂L/∂W", "∂L/∂V", "∂L/∂b", "∂L/∂c"), gradients))
    arrays.update(x=x, t=t, e=arrays["∂L/∂b"], d=arrays["∂L/∂c"])
    updated = copy.deepcopy(network)
    optimizer = utils.SGDOptimizer(updated.weights + updated.biases, LEARNING_RATE, momentum=0)
    optimizer.update_params(gradients)
    for symbol, array in run_forward_pass(updated, x, t).items():
        arrays[NEW + symbol] = array
    return arrays, updated


def flatten_arrays(arrays: Mapping[str, Array]) -> dict[str, float]:
    """Return each entry under its symbol with one-based indices, like W12."""
    return {
        symbol + "".join(UNITS[index] for index in indices): float(value)
        for symbol, array in arrays.items()
        for indices, value in np.ndenumerate(array.squeeze())
    }


def format_diagram(stage: Stage, values: Mapping[str, float], known_symbols: set[str]) -> Markup:
    """Draw the network. A symbol has its new value if that is among `known_symbols`."""
    layer_x = (34, 180, 326)
    unit_y = (80, 220)

    def format_value(symbol: str) -> str:
        return format_number(values[NEW + symbol if NEW + symbol in known_symbols else symbol])

    def get_class(part: Part) -> str:
        return "active" if part is stage.highlighted else "inactive"

    edges = []
    labels = [svg.format_text(svg.WIDTH / 2, 14, stage.phase.value, "middle")]
    parameters = (("W", "b", Part.HIDDEN_PARAMETERS), ("V", "c", Part.OUTPUT_PARAMETERS))
    for layer, (weight, bias, part) in enumerate(parameters):
        left, right = layer_x[layer : layer + 2]
        css_class = f"small middle halo {get_class(part)}"
        for i, j in np.ndindex(2, 2):
            line = svg.trace_polyline([(left, unit_y[i]), (right, unit_y[j])])
            edges.append(svg.format_path([line], f"edge {get_class(part)}"))
            fraction = 0.5 if i == j else 0.31  # along the edge; the diagonals cross at 0.5
            y = unit_y[i] + fraction * (unit_y[j] - unit_y[i]) + (-7 if i == j else 4)
            symbol = weight + UNITS[i] + UNITS[j]
            text = f"{format_symbol(symbol)} = {format_value(symbol)}"
            labels.append(svg.format_text(left + fraction * (right - left), y, text, css_class))
        for j, y in zip(UNITS, (unit_y[0] - 38, unit_y[1] + 46)):
            text = f"{format_symbol(bias + j)} = {format_value(bias + j)}"
            labels.append(svg.format_text(min(right, 320), y, text, css_class))
    layers = (
        ("x", Part.INPUTS),
        (stage.hidden_symbol, Part.HIDDEN_UNITS),
        (stage.output_symbol, Part.OUTPUTS),
    )
    for x, (symbol, part) in zip(layer_x, layers):
        for j, y in zip(UNITS, unit_y):
            edges.append(f'<circle cx="{x}" cy="{y}" r="30" class="unit {get_class(part)}"/>')
            if symbol:
                labels.append(svg.format_text(x, y - 4, format_symbol(symbol + j), "middle"))
                labels.append(svg.format_text(x, y + 14, format_value(symbol + j), "middle"))
    description = "A network of two inputs, two hidden units and two outputs"
    return svg.format_svg(["".join(edges), "".join(labels)], 274, description)


def animate(dataset: Dataset, context: Context) -> list[Animation]:
    dataset = dataset.to_binary()
    plot = DecisionPlot(dataset)
    network = Network([2, 2, 2], utils.tanh, np.random.RandomState(context.seed))
    utils.check_activation(network.activation)
    utils.check_output_delta(output_delta, utils.log_loss, utils.softmax)
    for parameter in network.weights + network.biases:
        parameter[:] = parameter.round(1)  # so that the arithmetic is easy to follow
    targets = np.eye(2)[plot.y_train]
    label_probabilities = np.sum(predict_probabilities(network, plot.X_train) * targets, axis=1)
    is_inside = plot.is_inside[dataset.is_train]
    row = int(np.where(is_inside, label_probabilities, np.inf).argmin())  # the highest loss

    arrays, updated = run_step(network, plot.X_train[[row]], targets[[row]])
    arrays["feature"] = dataset.X[dataset.is_train][row]
    arrays["mean"] = arrays["median"] = plot.scaler.center_
    arrays["std"] = arrays["scale"] = plot.scaler.scale_
    values = flatten_arrays(arrays)
    for j, derivative in zip(UNITS, network.activation(arrays["z"], derivative=True)[0].tolist()):
        values[f"tanh′(z{j})"] = derivative

    def make_plot_panel(title: str, model: Network) -> Panel:
        predictions = predict_probabilities(model, plot.make_queries()).argmax(axis=1)
        highlight = plot.format_highlights(np.array([row]), svg.RING, "selected")
        return plot.make_panel(title, predictions, foreground=highlight)

    panel_before = make_plot_panel("Before the step", network)
    panel_after = make_plot_panel("After the step", updated)
    stages = make_stages(plot.scaler)
    known_symbols: set[str] = set()
    frames = []
    for number, stage in enumerate(stages, 1):
        known_symbols.update(equation.symbol for equation in stage.equations)
        items = [format_equation(equation, values) for equation in stage.equations]
        panels = [
            Panel("The network", format_diagram(stage, values, known_symbols)),
            Panel(stage.title, f'<ul class="equations">{"".join(items)}</ul>'),
            panel_after if stage.phase is Phase.REPEAT else panel_before,
        ]
        frames.append(Frame(f"stage {number} of {len(stages)}", [[panel] for panel in panels]))
    symbol = svg.format_shape_symbol(svg.RING, "selected")
    legend = [*plot.get_legend(), LegendEntry(symbol, "sample of this step")]
    outputs = "Output 1 is {}, and output 2 is {}.".format(*(name for name, _ in dataset.classes))
    return [Animation(dataset, frames, legend, [*plot.get_notes(), outputs])]


SCENE = Scene(
    "Backpropagation",
    "The forward pass takes one sample to its loss L. The backward pass applies the chain rule: a "
    "weight's gradient is its input times the delta of the unit that it leads to. Results have "
    "three decimals, and operands have more where the result depends on them. Read "
    "`Network.forward` and `Network.backward` in `NeuralNetwork.py`.",
    "stage",
    "blobs",
    animate,
)
