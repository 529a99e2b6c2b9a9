"""What the passes gave for one function: the whole of it, or a leading part and the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import SSAValue

from tosa_lite.checking import runners
from tosa_lite.checking.compiled import Compiled, SignatureMismatch
from tosa_lite.checking.original import Original
from tosa_lite.checking.reference import Overrides, Reference, is_numeric
from tosa_lite.evaluation import entry_function
from tosa_lite.ir.diagnostics import EvaluationError


class Parts:
    """Raises `SignatureMismatch` unless the parts together take and give what the original does."""

    def __init__(self, original: Original, result: ModuleOp, rest: ModuleOp | None) -> None:
        self._original = original
        try:
            head = entry_function(result, original.function.sym_name.data)
        except EvaluationError:
            raise SignatureMismatch("is gone") from None
        self.each = [Compiled(head, original, by_name=rest is not None)]
        if rest is not None:
            self.each.append(Compiled(entry_function(rest), original, by_name=True))
        known = set[SSAValue](original.function.args)
        for part in self.each:
            self._require(part.sources, known)
            known.update(part.targets)
        self._require(original.outputs, known)

    def _require(self, values: Sequence[SSAValue], known: set[SSAValue]) -> None:
        for value in values:
            if value not in known:
                raise SignatureMismatch(
                    f"is split so that no part gives {self._original.label(value)}"
                )

    def representable(self, inputs: Sequence[Any]) -> list[Any]:
        """The nearest inputs of the original that the leading part's own can hold."""
        arguments = self._original.function.args
        if len(inputs) != len(arguments):
            return list(inputs)
        given = dict[SSAValue, Any](zip(arguments, inputs))
        head = self.each[0]
        given.update(zip(head.sources, head.representable([given[each] for each in head.sources])))
        return [given[argument] for argument in arguments]

    def held(self, overrides: Overrides) -> Overrides:
        """Without those of inputs that were quantized, which could not hold the new values."""
        head = self.each[0]
        narrow = {
            each for each, port in zip(head.sources, head.input_ports) if port.scale is not None
        }
        return {value: override for value, override in overrides.items() if value not in narrow}

    def run_together(self, reference: Reference, backend: str) -> list[Any]:
        """The outputs, with nothing put right on the way. The rest runs on the default backend."""
        values = {argument: reference.passed[argument] for argument in self._original.function.args}
        known: dict[SSAValue, Any] = dict(values.items())
        for part, name in zip(self.each, (backend, runners.DEFAULT)):
            inputs = part.encoded_inputs([known[source] for source in part.sources])
            outputs = runners.backend(name).run(part.module, inputs, part.function.sym_name.data)
            for index, (target, stored) in enumerate(zip(part.targets, outputs)):
                like = reference.computed[target]
                decoded = part.decoded_output(index, stored, like)
                known[target] = decoded.astype(like.dtype) if is_numeric(like) else decoded
        return [known[output] for output in self._original.outputs]
