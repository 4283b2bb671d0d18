"""`jumar.operator(folder)(*inputs, **attributes)`: the operator's own inference, tiling and kernel."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from jumar.arrays import as_numpy, is_on_device, is_torch, place_beside
from jumar.chips import chip_named
from jumar.errors import JumarError, LaunchError
from jumar.launches import Grid, Launcher, Undefined
from jumar.operators import preamble
from jumar.operators.arrays import FORMATS, ElementType, type_with, zeros
from jumar.operators.host_code import HostCode
from jumar.operators.project import Project
from jumar.operators.prototype import Bound, Parameter, Prototype, Tensor
from jumar.programs import PathLike, Settings, chip_is_chosen
from jumar.results import Result

# A kernel that decides an output's shape writes its rank, in the low byte, and up to eight extents.
SHAPE_WORDS = 9
# From ASCENDC_TPL_AIV_ONLY and the like to abi::KernelType.
KERNEL_TYPES = {0: 0, 1: 1, 4: 2, 5: 3, 6: 4, 7: 5}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


@dataclass(frozen=True)
class OperatorResult(Result):
    outputs: dict[str, Any] = field(repr=False)


class Operator:
    def __init__(self, project: Project, name: str | None, settings: Settings) -> None:
        self.project = project
        self.settings = settings
        self.chip = chip_named(settings.arch, settings.soc)
        self.host = HostCode(project.host, project.sources_for(self.chip), settings)
        self.description = self.host.description
        declared = {key: one for key, one in self.description["operators"].items() if one["chips"]}
        if name is None and len(declared) == 1:
            [name] = declared
        if name is None or name not in declared:
            raise JumarError(f"name one of the project's operators: {', '.join(declared) or 'it has none'}")
        chips = declared[name]["chips"]
        chip = next((changes for key, changes in chips.items() if key in self.chip.families), None)
        if chip is None:
            raise JumarError(f"{name} does not list a {self.chip.arch} chip, only {', '.join(chips)}")
        self.prototype = Prototype(name, declared[name], chip)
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

        stem = snake_case(prototype.name)
        path = self.project.kernel_file(prototype.settings.get("opFile.value", stem))
        entry = prototype.settings.get("opInterface.value", stem) + preamble.template_arguments(decisions)
        kernel_type = KERNEL_TYPES.get(decisions.get("kernel_type", -1))
        grid = Grid(decisions["blocks"], decisions["key"], decisions["dynamic_ub_bytes"], kernel_type)
        text = "\n".join(self.preamble(bound, tensors, combination, decisions))
        if (entry, text) not in self.launchers:
            self.launchers[entry, text] = Launcher(path, entry, self.kernel_settings(), text)
        launcher = self.launchers[entry, text]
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
        return replace(
            self.settings,
            defines={
                **self.project.build.defines,
                **self.settings.defines,
                "HAVE_WORKSPACE": 1,
                "HAVE_TILING": 1,
            },
            options=self.settings.options
            if any(option.startswith("--cce-auto-sync") for option in self.settings.options)
            else [*self.project.build.options, *self.settings.options],
        )

    def preamble(
        self, bound: Bound, tensors: list[list[Tensor]], combination: int, decisions: dict[str, Any]
    ) -> Iterator[str]:
        prototype, key = self.prototype, decisions["key"]
        yield '#include "kernel_operator.h"\n#include "kernel_tiling/kernel_tiling.h"'
        yield f"#undef TILING_KEY_VAR\n#define TILING_KEY_VAR {key}UL"
        if decisions.get("deterministic"):
            yield "#define DETERMINISTIC_MODE 1"
        yield from preamble.type_macros(
            (one.name, given[0].type, given[0].format)
            if given
            else (one.name, self.declared_type(one, combination, bound), FORMATS["ND"])
            for one, given in zip(prototype.inputs + prototype.outputs, tensors, strict=True)
        )

        fields, registered = self.description["structs"], self.description["tiling_types"]
        in_order = dict.fromkeys(field["struct"] for field in fields)
        made = [
            one
            for one in in_order
            if one in registered.values() and not self.project.defines_for_kernels(one)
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
) -> Operator:
    """The operator of a folder with `op_host` and `op_kernel`; `name` picks one if there are several.

    `sources` adds host files from elsewhere, and `options` are further options of `jumar run`.
    """
    project = Project(Path(folder).resolve(strict=True), sources)
    if not (arch or soc or chip_is_chosen()):
        arch = project.implied_arch()
    settings = Settings(arch, soc, [*include, *project.include], defines or {}, options, profile)
    return Operator(project, name, settings)
