"""The default learner's network in floating point. `src/learner/neural/decoder/network.rs` runs it in integers."""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

# Features and activations have 8 fraction bits in the library.
ONE = 256
FORBIDDEN = -1e4


@dataclass(frozen=True)
class Layout:
    """The output of `segue-trainer layout`."""

    window: int
    width: int
    word_width: int
    weight_fraction_bits: int
    position_labels: int
    position_width: int
    candidate_width: int
    pack_candidates: int
    dilations: list[int]
    header: list[int]

    @property
    def pack_size(self) -> int:
        return self.window * self.position_width + self.pack_candidates * self.candidate_width


class Layer(NamedTuple):
    biases: Array
    weights: Array


class Network(NamedTuple):
    input: Layer
    convolutions: list[Layer]
    output: Layer
    word_hidden: Layer
    word_output: Array


class Batch(NamedTuple):
    """The columns of `trainer/src/examples.rs`. Each array starts with the axes (pack, position or candidate)."""

    offset: Array
    length: Array
    is_start: Array
    is_allowed: Array
    is_vowel: Array
    depth: Array
    boundary_bias: Array
    probability: Array
    features: Array
    candidate_start: Array
    candidate_end: Array
    candidate_features: Array


class Normalization(NamedTuple):
    """The mean and scale of the features of gaps and of candidates."""

    gaps: tuple[Array, Array]
    candidates: tuple[Array, Array]


def unpack_batch(layout: Layout, packs: Array) -> Batch:
    positions, candidates = jnp.split(packs, [layout.window * layout.position_width], axis=1)
    positions = positions.reshape(len(packs), layout.window, -1)
    candidates = candidates.reshape(len(packs), layout.pack_candidates, -1)
    offset, length, is_start, is_allowed, is_vowel, depth, bias, probability = jnp.unstack(
        positions[..., : layout.position_labels].astype(jnp.int32), axis=-1
    )
    # Each unused position acts as a window of one symbol, which has only one segmentation.
    is_first = offset == 0
    return Batch(
        offset,
        length,
        (is_start > 0) | is_first,
        (is_allowed > 0) | is_first,
        is_vowel,
        depth,
        bias / ONE,
        probability / 16384,
        positions[..., layout.position_labels :].astype(jnp.float32) / ONE,
        candidates[..., 0].astype(jnp.int32),
        candidates[..., 1].astype(jnp.int32),
        candidates[..., 2:].astype(jnp.float32) / ONE,
    )


def measure_normalization(batch: Batch) -> Normalization:
    def measure(features: Array, is_used: Array) -> tuple[Array, Array]:
        mask = is_used[..., None]
        return features.mean((0, 1), where=mask), 1 / jnp.maximum(features.std((0, 1), where=mask), 0.7)

    return Normalization(
        measure(batch.features, batch.offset > 0), measure(batch.candidate_features, batch.candidate_end > 0)
    )


def create_network(layout: Layout, key: Array) -> Network:
    keys = iter(jax.random.split(key, 16))

    def create_layer(inputs: int, outputs: int, gain: float) -> Layer:
        return Layer(jnp.zeros(outputs), jax.random.normal(next(keys), (inputs, outputs)) * gain / inputs**0.5)

    width = layout.width
    return Network(
        create_layer(layout.position_width - layout.position_labels, width, 0.8),
        [create_layer(3 * width, width, 0.5) for _ in layout.dilations],
        create_layer(width, width, 0.1),
        create_layer(layout.candidate_width - 2, layout.word_width, 0.8),
        create_layer(layout.word_width, 1, 0.2).weights[:, 0],
    )


def fold_normalization(network: Network, normalization: Normalization) -> Network:
    """The equivalent network on raw features."""

    def fold(layer: Layer, mean: Array, scale: Array) -> Layer:
        weights = layer.weights * scale[:, None]
        return Layer(layer.biases - (mean[:, None] * weights).sum(0), weights)

    return network._replace(
        input=fold(network.input, *normalization.gaps), word_hidden=fold(network.word_hidden, *normalization.candidates)
    )


def encode_weights(layout: Layout, network: Network) -> bytes:
    """The weights file of a network on raw features."""
    network, scale, parts = jax.device_get(network), 1 << layout.weight_fraction_bits, []
    for biases, weights in [network.input, *network.convolutions, network.output, network.word_hidden]:
        parts += [biases * ONE, weights.reshape(-1, 2, len(biases)).transpose(0, 2, 1).ravel() * scale]
    values = np.concatenate([*parts, network.word_output * scale]).round().clip(-32767, 32767)
    return bytes(layout.header) + values.astype("<i2").tobytes()


def apply_layer(layer: Layer, inputs: Array) -> Array:
    return inputs @ layer.weights + layer.biases


def compute_gap_outputs(layout: Layout, network: Network, batch: Batch) -> Array:
    """The outputs for the gaps before each position and after the last. Those at the edge of a window are zero."""
    hidden = jax.nn.relu(apply_layer(network.input, batch.features))
    for index, (dilation, layer) in enumerate(zip(layout.dilations, network.convolutions, strict=True)):
        left = jnp.roll(hidden, dilation, 1) * (batch.offset > dilation)[..., None]
        right = jnp.roll(hidden, -dilation, 1) * (batch.offset + dilation < batch.length)[..., None]
        residual = jax.nn.relu(apply_layer(layer, jnp.concatenate([left, hidden, right], -1)))
        hidden += residual * (index < batch.depth)[..., None]
    outputs = apply_layer(network.output, hidden) * (batch.offset > 0)[..., None]
    return jnp.pad(outputs, ((0, 0), (0, 1), (0, 0)))


def compute_word_scores(layout: Layout, network: Network, batch: Batch) -> Array:
    """Base-2 log scores, indexed by (pack, end - 1, start)."""
    outputs = compute_gap_outputs(layout, network, batch)
    positions, packs = jnp.arange(layout.window), jnp.arange(len(outputs))[:, None]
    extra_length = positions[:, None] - positions
    vowel_counts = batch.is_vowel.cumsum(1)
    is_vowelless = vowel_counts[:, :, None] == (vowel_counts - batch.is_vowel)[:, None, :]
    scores = outputs[:, 1:, None, 0] + is_vowelless * (outputs[:, None, :-1, 7] + outputs[:, 1:, None, 7])
    for index in range(3):
        short_scores = jnp.roll(outputs[:, :-1, 1 + index], index, 1) + outputs[:, 1:, 4 + index]
        scores += (extra_length == index) * short_scores[..., None]

    start_inputs, end_inputs = jnp.split(outputs[..., 8 : 8 + 2 * layout.word_width], 2, axis=-1)
    hidden = apply_layer(network.word_hidden, batch.candidate_features)
    hidden = jax.nn.relu(hidden + start_inputs[packs, batch.candidate_start] + end_inputs[packs, batch.candidate_end])
    candidate_scores = (hidden @ network.word_output) * (batch.candidate_end > 0)
    scores = scores.at[packs, batch.candidate_end - 1, batch.candidate_start].add(candidate_scores)

    is_possible = (extra_length >= 0) & (extra_length <= batch.offset[:, :, None]) & batch.is_allowed[:, None, :]
    return jnp.where(is_possible, scores, FORBIDDEN)


def compute_log_partition(scores: Array) -> Array:
    """The natural log of the total weight of each pack's segmentations, by the forward algorithm."""

    def add_column(forward: Array, column: tuple[Array, Array]) -> tuple[Array, Array]:
        end, word_scores = column
        total = jax.nn.logsumexp(forward + word_scores, axis=0)
        return jnp.where(jnp.arange(len(forward))[:, None] == end, total, forward), total

    columns = scores.transpose(1, 2, 0) * np.log(2)
    _, totals = jax.lax.scan(
        add_column, jnp.zeros(columns.shape[1:]), (jnp.arange(len(columns)) + 1, columns), unroll=8
    )
    return totals[-1]


def compute_loss(layout: Layout, network: Network, batch: Batch) -> Array:
    """The negative log probability of the gold segmentations, for each position."""
    scores, positions = compute_word_scores(layout, network, batch), jnp.arange(layout.window)
    word_starts = jax.lax.cummax(jnp.where(batch.is_start, positions, 0), axis=1)
    is_gold = (word_starts[..., None] == positions) & jnp.roll(batch.is_start, -1, 1)[..., None]
    loss: Array = (compute_log_partition(scores).sum() - (scores * is_gold).sum() * np.log(2)) / batch.offset.size
    return loss


def compute_boundary_probabilities(layout: Layout, network: Network, batch: Batch) -> Array:
    scores = compute_word_scores(layout, network, batch) + batch.boundary_bias[:, None, :]
    word_probabilities: Array = jax.grad(lambda scores: compute_log_partition(scores).sum())(scores) / np.log(2)
    return word_probabilities.sum(1)
