"""The seam between a reference implementation and its accelerator.

An accelerator is valid only for the code that it was tested against. So `checksums.py` has a
checksum for the reference, and for every function and constant that it reaches by a global name.
A function's checksum covers its tokens and indentation, but not comments or docstrings. Its loaded
bytecode must also match its source file, which detects a reload or a file changed since import.
"""

from __future__ import annotations

import builtins
import dis
import functools
import inspect
import re
import sys
import tokenize
import zlib
from types import CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Callable, Iterator, TypeVar

from fast.checksums import CHECKSUMS

if TYPE_CHECKING:
    from typing import ParamSpec

    P = ParamSpec("P")
T = TypeVar("T")

FREE_CONSTANTS = ("MAX_EPOCHS",)  # an accelerator reads these at each call, so any value is valid


def accelerate(reference: Callable[P, T], accelerator: Callable[..., T | None]) -> Callable[P, T]:
    """Return a function that calls `accelerator` if `reference` is unmodified, else `reference`.

    Both take the same arguments. The accelerator returns None for those that it does not support.
    """

    @functools.wraps(reference)
    def dispatch(*args: P.args, **kwargs: P.kwargs) -> T:
        result = accelerator(*args, **kwargs) if is_unmodified(reference) else None
        return reference(*args, **kwargs) if result is None else result

    return dispatch


def is_unmodified(function: object, names: tuple[str, ...] | None = None) -> bool:
    """Return whether `function` and all that it reaches match their checksums. If not, warn.

    If `names` is given, the function must also be one of those.
    """
    name = getattr(function, "__name__", type(function).__name__)
    if names is not None and name not in names:
        _warn_disabled(name)
        return False
    for dependency, checksum in iter_checksums(name, function):
        if checksum != CHECKSUMS.get(dependency):
            _warn_disabled(dependency)
            return False
    return True


def is_unmodified_method(instance: object, name: str) -> bool:
    """Return whether `instance` has that reference method, accelerated or not. It does not warn."""
    function = getattr(getattr(instance, name, None), "__func__", None)
    if getattr(function, "__globals__", None) is globals():  # a `dispatch` of `accelerate`
        function = getattr(function, "__wrapped__", None)
    return all(CHECKSUMS.get(key) == checksum for key, checksum in iter_checksums(name, function))


def iter_checksums(name: str, value: object) -> Iterator[tuple[str, int]]:
    """Yield the name and checksum of `value`, and then of each global that it reaches."""
    queue = [(name, value)]
    seen = set(FREE_CONSTANTS)
    for name, value in queue:  # the loop also visits what it appends
        if not isinstance(value, FunctionType):
            yield name, _hash_text(value.__name__ if isinstance(value, ModuleType) else repr(value))
            continue
        checksum, global_names = _analyze_code(value.__code__)
        if value.__defaults__ or value.__kwdefaults__:
            defaults = repr((value.__defaults__, value.__kwdefaults__))
            checksum ^= _hash_text(re.sub(r" at 0x\w+", "", defaults))  # without a lambda's address
        yield name, checksum
        for global_name in global_names:
            is_builtin = global_name not in value.__globals__ and hasattr(builtins, global_name)
            if global_name not in seen and not is_builtin:
                seen.add(global_name)
                queue.append((global_name, value.__globals__.get(global_name)))


def _hash_text(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))


@functools.lru_cache(maxsize=256)
def _analyze_code(code: CodeType) -> tuple[int, list[str]]:
    """Return the checksum of the code's source, and the global names that the code reads.

    The checksum is 0 if the source is unavailable, as at a prompt, or compiles to other code.
    """
    try:
        lines, start = inspect.findsource(code)
        if code not in _compile_source("".join(lines)):
            return 0, []
    except (OSError, SyntaxError, ValueError):
        return 0, []
    layout_types = (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)
    text = "".join(
        f"<{tokenize.tok_name[token.type]}>" if token.type in layout_types else token.string
        for token in tokenize.generate_tokens(iter(inspect.getblock(lines[start:])).__next__)
        if token.type != tokenize.COMMENT
    )
    text = re.sub(r'(?s)""".*?"""<NEWLINE>|\s', "", text)  # without docstrings and spaces
    global_names = [
        instruction.argval
        for nested_code in _iter_nested_code(code)
        for instruction in dis.get_instructions(nested_code)
        if instruction.opname == "LOAD_GLOBAL"
    ]
    return _hash_text(text), list(dict.fromkeys(global_names))


@functools.lru_cache(maxsize=8)
def _compile_source(source: str) -> list[CodeType]:
    return list(_iter_nested_code(compile(source, "<reference>", "exec", dont_inherit=True)))


def _iter_nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_nested_code(constant)


@functools.lru_cache(maxsize=None)  # warns once for each name
def _warn_disabled(name: str) -> None:
    print(f"`{name}` is custom or modified: the accelerator is disabled", file=sys.stderr)
