"""Keyword arguments as the library's options, which it alone parses and checks."""

import os
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ._abi import CData, Function, call, create_handle, decode, encode, get_output, get_sized_output, lib
from ._errors import SegueError

Option: TypeAlias = str | float | bool | Iterable[str] | Iterable[float] | os.PathLike[str] | None


def options() -> dict[str, str]:
    """Each keyword argument of `Segmenter`, with its description."""
    return {
        decode(*get_sized_output(lib.segue_option_name, index)).replace("-", "_"): decode(
            *get_sized_output(lib.segue_option_help, index)
        )
        for index in range(get_output(lib.segue_option_count))
    }


def _format_option(name: str, option: Option) -> str:
    if isinstance(option, bool):
        return str(option).lower()
    if isinstance(option, os.PathLike):
        with open(option, encoding="utf-8-sig") as file:
            return file.read()
    if isinstance(option, Iterable) and not isinstance(option, str):
        items = [str(item) for item in option]
        # A set's order differs between processes, and results must not.
        return ("," if name in ("category", "speaker", "exclude_speaker") else " ").join(
            sorted(items) if isinstance(option, set | frozenset) else items
        )
    return str(option)


def format_options(given: Mapping[str, Option]) -> dict[str, str]:
    """The library's name and text for each option that is not None."""
    return {
        name.replace("_", "-"): unicodedata.normalize("NFC", _format_option(name, option))
        for name, option in given.items()
        if option is not None
    }


def set_options(setter: Function, target: CData, given: Mapping[str, Option]) -> None:
    for name, text in format_options(given).items():
        call(setter, target, encode(name), encode(text))


def call_with_file(function: Function, target: CData, path: object, *arguments: object) -> None:
    """Calls a function whose second and third inputs are the contents of a file. An error names the file."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"expected the path of a file, not {type(path).__name__}")
    with open(path, "rb") as file:
        contents = file.read()
    try:
        call(function, target, contents, len(contents), *arguments)
    except SegueError as error:
        raise type(error)(f"{path}: {error}") from None


def create_config(given: Mapping[str, Option]) -> CData:
    config, plain = create_handle(lib.segue_config_new, lib.segue_config_free), dict(given)
    inventory, weights = plain.pop("inventory", None), plain.pop("weights", None)
    set_options(lib.segue_config_set, config, plain)
    if inventory in ("arpabet", "ipa"):
        set_options(lib.segue_config_set, config, {"notation": inventory})
    elif inventory is not None:
        call_with_file(lib.segue_config_add_inventory, config, inventory)
    if weights is not None:
        call_with_file(lib.segue_config_set_weights, config, weights)
    return config


def get_options(config: CData) -> dict[str, str]:
    """The options that were set."""
    texts = {name: get_sized_output(lib.segue_config_get, config, encode(name.replace("_", "-")))[0] for name in _NAMES}
    return {name: decode(text) for name, text in texts.items() if len(text)}


_NAMES = tuple(options())
