"""Fits the default learner's weights in a closed loop: each round's examples come from a recent network."""

import argparse
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax  # type: ignore[import-untyped]
from jax import Array
from network import (
    Layout,
    Network,
    Normalization,
    compute_boundary_probabilities,
    compute_loss,
    create_network,
    encode_weights,
    fold_normalization,
    measure_normalization,
    unpack_batch,
)

# Few packs from each of many scenarios, or the network would learn to recognize the scenarios by their stream features.
PACKS_PER_SCENARIO = 120
PACKS_PER_STEP = 96
BUFFER_ROUNDS = 24
AVERAGE_RATE = 0.001
# The most that the library's integer network may differ from this one, in mean boundary probability.
MAX_DIFFERENCE = 0.01


class State(NamedTuple):
    network: Network
    average: Network
    optimizer: optax.OptState


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("corpora", type=Path, help="a directory with gold in phones/, letters/ or characters/")
    parser.add_argument("output", type=Path, help="the weights file to write")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--exclude", help="languages to leave out, as their files' names start, separated by commas")
    parser.add_argument("--rounds", type=int, default=64)
    parser.add_argument("--scenarios", type=int, default=144, help="streams sampled in each round")
    parser.add_argument("--steps", type=int, default=1400, help="gradient steps in each round")
    parser.add_argument("--learning-rate", type=float, default=7e-3)
    parser.add_argument("--sampler", help="a built segue-trainer; by default cargo builds it")
    return parser.parse_args()


class Sampler:
    """Runs `segue-trainer`, which computes the features with the library's own code."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        manifest = Path(__file__).with_name("Cargo.toml")
        cargo = ["cargo", "run", "--quiet", "--release", "--manifest-path", manifest, "--"]
        self.command = [arguments.sampler] if arguments.sampler else cargo
        self.arguments = arguments
        self.layout = Layout(**json.loads(subprocess.check_output([*self.command, "layout"])))

    def sample_packs(self, weights: bytes, round_index: int) -> Array:
        arguments, seed = self.arguments, self.arguments.seed << 16 | round_index
        path = arguments.output.with_name(f"{arguments.output.name}.partial")
        path.write_bytes(weights)
        options = [f"--weights={path}", f"--seed={seed}", f"--scenarios={arguments.scenarios}"]
        options += [f"--exclude={arguments.exclude}"] if arguments.exclude else []
        output = subprocess.run(
            [*self.command, "sample", arguments.corpora, *options], stdout=subprocess.PIPE, check=True
        )
        path.unlink()
        packs = np.frombuffer(output.stdout, np.int16).reshape(-1, self.layout.pack_size)
        # Each round has the same number of packs, so that nothing is compiled again.
        order = np.resize(np.random.default_rng(seed).permutation(len(packs)), PACKS_PER_SCENARIO * arguments.scenarios)
        return jnp.asarray(packs[order])


def run_round(
    layout: Layout,
    optimizer: optax.GradientTransformation,
    normalization: Normalization,
    state: State,
    buffer: Array,
    indices: Array,
) -> tuple[State, Array]:
    """Takes one gradient step for each row of `indices`, and returns the mean loss."""

    def run_step(state: State, rows: Array) -> tuple[State, Array]:
        batch = unpack_batch(layout, buffer[rows])
        loss, gradient = jax.value_and_grad(
            lambda network: compute_loss(layout, fold_normalization(network, normalization), batch)
        )(state.network)
        updates, optimizer_state = optimizer.update(gradient, state.optimizer, state.network)
        network = optax.apply_updates(state.network, updates)
        return State(network, optax.incremental_update(network, state.average, AVERAGE_RATE), optimizer_state), loss

    state, losses = jax.lax.scan(run_step, state, indices)
    return state, losses.mean()


@partial(jax.jit, donate_argnums=0)
def store_packs(buffer: Array, packs: Array, offset: int) -> Array:
    return jax.lax.dynamic_update_slice_in_dim(buffer, packs, offset, 0)


def fit_network(arguments: argparse.Namespace, sampler: Sampler) -> Network:
    layout, random, start_time = sampler.layout, np.random.default_rng(arguments.seed), time.monotonic()
    network = create_network(layout, jax.random.key(arguments.seed))
    packs = sampler.sample_packs(encode_weights(layout, jax.tree.map(jnp.zeros_like, network)), 0)
    normalization = measure_normalization(unpack_batch(layout, packs[:4096]))
    buffer = jnp.zeros((min(BUFFER_ROUNDS, arguments.rounds) * len(packs), layout.pack_size), jnp.int16)

    step_count = arguments.rounds * arguments.steps
    schedule = optax.linear_onecycle_schedule(step_count, arguments.learning_rate, 0.01, 0.97, 50, 10)
    optimizer = optax.contrib.muon(schedule, beta=0.85, weight_decay=0.02, consistent_rms=0.2)
    state = State(network, network, optimizer.init(network))
    run_steps = jax.jit(partial(run_round, layout, optimizer, normalization))
    networks: list[Network] = []
    with ThreadPoolExecutor(1) as executor:
        for index in range(arguments.rounds):
            buffer = store_packs(buffer, packs, index * len(packs) % len(buffer))
            # The next round's examples are generated during this round's steps.
            weights = encode_weights(layout, fold_normalization(state.average, normalization))
            next_packs = executor.submit(sampler.sample_packs, weights, index + 1)
            indices = random.integers(
                min((index + 1) * len(packs), len(buffer)), size=(arguments.steps, PACKS_PER_STEP)
            )
            state, loss = run_steps(state, buffer, indices)
            networks.append(fold_normalization(state.average, normalization))
            message = f"round {index + 1}: loss {loss:.4f}, {time.monotonic() - start_time:.0f} s"
            print(message, file=sys.stderr, flush=True)
            packs = next_packs.result()
    # One round's weights favour the word lengths of its latest scenarios. The mean of many is steadier on new streams.
    mean: Network = jax.tree.map(lambda *arrays: jnp.stack(arrays).mean(0), *networks[len(networks) // 2 :])
    return mean


def main() -> None:
    arguments = parse_arguments()
    sampler = Sampler(arguments)
    network = fit_network(arguments, sampler)
    weights = encode_weights(sampler.layout, network)
    arguments.output.write_bytes(weights)

    batch = unpack_batch(sampler.layout, sampler.sample_packs(weights, 0)[:1024])
    expected = jax.jit(partial(compute_boundary_probabilities, sampler.layout))(network, batch)
    difference = jnp.abs(expected - batch.probability).mean(where=batch.offset > 0)
    print(f"the library's boundary probabilities differ by {difference:.5f} on average", file=sys.stderr)
    if not difference < MAX_DIFFERENCE:
        sys.exit(f"error: that is over the limit of {MAX_DIFFERENCE}")


if __name__ == "__main__":
    main()
