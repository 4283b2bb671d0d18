"""`jumar.operator(folder)(*inputs, **attributes)`: the operator's own inference, tiling and kernel."""

import contextlib
import math
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from jumar.arrays import as_numpy, is_on_device, is_torch, place_beside
from jumar.chips import chip_named
from jumar.errors import BuildError, JumarError, LaunchError
from jumar.launches import Grid, Launcher, Undefined
from jumar.operators import preamble
from jumar.operators.arrays import FORMATS, ElementType, type_with, zeros
from jumar.operators.host_code import HostCode
from jumar.operators.project import Project, implied_arch
from jumar.operators.prototype import Bound, Parameter, Prototype, Tensor
from jumar.programs import PathLike, Settings, set_up
from jumar.results import Result

# A kernel that decides an output's shape writes its rank, in the low byte, and up to eight extents.
SHAPE_WORDS = 9
# From ASCENDC_TPL_AIV_ONLY and the like to abi::KernelType.
KERNEL_TYPES = {0: 0, 1: 1, 4: 2, 5: 3, 6: 4, 7: 5}


@contextlib.contextmanager
def advising(project: Project) -> Iterator[None]:
    try:
        yield
    except BuildError as error:
        raise BuildError(f"{error}{project.library.advice()}") from None


@dataclass(frozen=True)
class OperatorResult(Result):
    outputs: dict[str, Any] = field(repr=False)


class Operator:
    def __init__(
        self, project: Project, name: str | None, settings: Settings, sources: Iterable[PathLike] = ()
    ) -> None:
        self.project = project
        self.settings = settings
        self.chip = project.chip
        groups = project.host_record(sources)
        with advising(project):
            self.host = HostCode(project.folder / "op_host", groups, settings)
        self.description = self.host.description
        declared = {key: one for key, one in self.description["operators"].items() if one["chips"]}
        if name is None and len(declared) == 1:
            [name] = declared
        if name is None or name not in declared:
            raise JumarError(f"name one of the project's operators: {', '.join(declared) or 'it has none'}")
        chips = declared[name]["chips"]
        chip = chips.get(project.unit) or next(
            (chips[key] for key in chips if key in self.chip.families), None
        )
        if chip is None:
            raise JumarError(f"{name} does not list a {self.chip.arch} chip, only {', '.join(chips)}")
        self.prototype = Prototype(name, declared[name], chip)
        self.kernel = project.kernel_record(name, self.prototype.settings)
        self.launchers: dict[tuple[str, str], Launcher] = {}

    def __call__(self, /, *inputs: Any, **named: Any) -> OperatorResult:
        """Keywords name inputs, attributes and outputs. An output that is not given is made."""
        prototype = self.prototype
        bound = prototype.bind(inputs, named)
        combination = prototype.combination_for(bound)
        decisions = self.tile(bound, combination)
        outputs = self.make_outputs(bound, decisions["outputs"])
        results = {}
        for parameter, made in zip(prototype.outputs, outputs, strict=True):
            arrays = [tensor.array for tensor in made]
            results[parameter.name] = arrays if parameter.is_list else arrays[0]
        sizes = [math.prod(tensor.array.shape) for made in outputs for tensor in made]
        if sizes and not any(sizes) and not prototype.launches_for_empty_outputs:
            return OperatorResult(findings=[], profile={}, outputs=results)
        read = {parameter.name for parameter in prototype.inputs}

        def argument(parameter: Parameter, tensors: list[Tensor]) -> Any:
            items = [tensor.array for tensor in tensors]
            if parameter.initial and decisions["initializes_outputs"]:
                for tensor in tensors:
                    array = tensor.array if is_on_device(tensor.array) else as_numpy(tensor.array)
                    array[...] = parameter.initial_value(tensor.type.code)
            elif parameter.name not in read:
                items = [Undefined(array.nbytes, array) for array in items]
            return items if parameter.is_list else next(iter(items), None)

        parameters, tensors = prototype.inputs + prototype.outputs, bound.inputs + outputs
        workspace = Undefined(max(decisions["workspace_bytes"], self.chip.system_workspace_bytes))
        tiling = np.frombuffer(bytes(decisions["tiling"]) + bytes(-len(decisions["tiling"]) % 8), np.uint8)
        resized = [one.name for one in prototype.outputs if one.shape_from_kernel]
        shapes = np.zeros((len(resized), SHAPE_WORDS), np.uint64)
        extras = ({"shapes": shapes} if resized else {}) | {"workspace": workspace, "tiling": tiling}
        arguments = [*map(argument, parameters, tensors), *extras.values()]

        path, entry = Path(self.kernel["file"]), self.kernel["entry"]
        definition = preamble.entry_definition(entry, len(arguments), decisions)
        kernel_type = KERNEL_TYPES.get(decisions.get("kernel_type", -1))
        grid = Grid(decisions["blocks"], decisions["key"], decisions["dynamic_ub_bytes"], kernel_type)
        text = "\n".join(self.preamble(bound, tensors, combination, decisions))
        if (definition, text) not in self.launchers:
            with advising(self.project):
                self.launchers[definition, text] = Launcher(
                    path, entry, self.kernel_settings(), text, definition
                )
        launcher = self.launchers[definition, text]
        if len(arguments) != len(launcher.parameters):
            raise LaunchError(
                f"`{entry}` takes {len(launcher.parameters)} arguments, "
                f"but the prototype gives {len(arguments)} with workspace and tiling"
            )
        names = [*(parameter.name for parameter in parameters), *extras]
        result = OperatorResult(**vars(launcher.launch(grid, arguments, names)), outputs=results)
        for name, (rank, *extents) in zip(resized, shapes.tolist(), strict=True):
            shape = extents[: rank & 0xFF]
            result.outputs[name] = result.outputs[name].reshape(-1)[: math.prod(shape)].reshape(shape)
        return result

    def declared_type(self, parameter: Parameter, combination: int, bound: Bound) -> ElementType:
        """Where the prototype leaves a choice, the type of the first input that fits."""
        allowed = parameter.types_in(combination, self.prototype.combinations)
        given = [tensor.type.code for tensors in bound.inputs for tensor in tensors]
        return type_with("code", [*(code for code in given if code in allowed), *allowed, 0][0])

    def tile(self, bound: Bound, combination: int) -> dict[str, Any]:
        prototype = self.prototype
        by_name = dict(zip((one.name for one in prototype.inputs), bound.inputs, strict=True))
        outputs, infer = [], False
        for parameter, given in zip(prototype.outputs, bound.outputs, strict=True):
            known = [tensor.described() for tensor in given or by_name.get(parameter.follows, [])]
            blank = {"type": self.declared_type(parameter, combination, bound).code, "format": FORMATS["ND"]}
            if not given and parameter.types and not parameter.any_type:
                known = [one | {"type": blank["type"]} for one in known]
            outputs.append(known or [blank | {"shape": [], "storage": []}])
            infer |= not known

        shared = bytearray()

        def described(parameter: Parameter, tensor: Tensor) -> dict[str, Any]:
            if not parameter.values_needed:
                return tensor.described()
            values = as_numpy(tensor.array.cpu() if is_torch(tensor.array) else tensor.array).tobytes()
            shared.extend(values)
            return tensor.described() | {"values": {"at": len(shared) - len(values), "bytes": len(values)}}

        inputs = [[described(one, tensor) for tensor in by_name[one.name]] for one in prototype.inputs]
        request = {"type": prototype.name, "inputs": inputs, "outputs": outputs, "infer": infer}
        return self.host.ask(request | {"attributes": bound.attributes}, bytes(shared))

    @staticmethod
    def make_outputs(bound: Bound, inferred: list[dict[str, Any]]) -> list[list[Tensor]]:
        place = place_beside([tensor.array for tensors in bound.inputs for tensor in tensors])
        outputs, position = [], 0
        for given in bound.outputs:
            shape, element = inferred[position]["shape"], type_with("code", inferred[position]["type"])
            if not given and min(shape, default=0) < 0:
                raise JumarError(f"the operator infers the shape {shape}, so the call must give that output")
            outputs.append(given or [Tensor(zeros(shape, element, place), element, FORMATS["ND"], shape)])
            position += len(outputs[-1])
        return outputs

    def kernel_settings(self) -> Settings:
        kernel, options = self.kernel, list(self.settings.options)
        flags = [*kernel["flags"], *(f"-D{define}" for define in kernel["defines"])]
        flags.append(f"--cce-auto-sync={'on' if kernel['auto_sync']['on'] else 'off'}")
        is_overridden = set_up(*options)["auto_sync"] is not None
        origin = "the option --cce-auto-sync" if is_overridden else kernel["auto_sync"]["origin"]
        return replace(
            self.settings,
            include=[*self.settings.include, *kernel["include"]],
            options=[f"--compiler-flags={shlex.join(flags)}", "--auto-sync-origin", origin, *options],
        )

    def preamble(
        self, bound: Bound, tensors: list[list[Tensor]], combination: int, decisions: dict[str, Any]
    ) -> Iterator[str]:
        prototype, key = self.prototype, decisions["key"]
        yield '#include "kernel_operator.h"\n#include "kernel_tiling/kernel_tiling.h"'
        yield '#include "jumar/operator/entry.h"'
        yield f"#undef TILING_KEY_VAR\n#define TILING_KEY_VAR {key}UL"
        yield f"#define DETERMINISTIC_MODE {int(decisions.get('deterministic', False))}"
        yield from preamble.type_macros(
            (one.name, given[0].type, given[0].format)
            if given
            else (one.name, self.declared_type(one, combination, bound), FORMATS["ND"])
            for one, given in zip(prototype.inputs + prototype.outputs, tensors, strict=True)
        )

        fields, registered = self.description["structs"], self.description["tiling_types"]
        in_order = dict.fromkeys(field["struct"] for field in fields)
        made = [
            one for one in in_order if one in registered.values() and one not in self.kernel["own_structs"]
        ]
        yield from (preamble.tiling_struct(name, fields) for name in made)
        default = registered.get(f"{prototype.name}_{key}", registered.get(prototype.name))
        if default in made:
            yield f"REGISTER_TILING_DEFAULT({default});"


def operator(
    folder: PathLike,
    name: str | None = None,
    *,
    arch: str | None = None,
    soc: str | None = None,
    include: Iterable[PathLike] = (),
    sources: Iterable[PathLike] = (),
    defines: Mapping[str, object] | None = None,
    options: Sequence[str] = (),
    profile: bool = False,
    opbase: PathLike | None = None,
) -> Operator:
    """The operator of a folder with `op_host` and `op_kernel`; `name` picks one if there are several.

    `sources` adds host files from elsewhere, and `options` are further options of `jumar run`. `opbase` is
    your copy of that repository, if it is not where the library's build puts it.
    """
    path, facts = Path(folder).resolve(strict=True), set_up(*options)
    if not (arch or soc) and facts["arch_source"] == "the default":
        arch = implied_arch(path)
    project = Project(path, chip_named(arch, soc), opbase or facts["opbase"])
    return Operator(project, name, Settings(arch, soc, include, defines or {}, options, profile), sources)
