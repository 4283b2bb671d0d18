"""TileLang's element types."""

from typing import Any

# The name of each in the tile IR, whose integers have no sign, and its width in bits.
ELEMENTS = {
    "bool": ("i1", 8),
    **{f"{sign}int{bits}": (f"i{bits}", bits) for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "float4_e2m1fn": ("i8", 4),
    "float4_e2m1fn_x2": ("i8", 8),
    "float8_e4m3fn": ("i8", 8),
    "float8_e5m2": ("i8", 8),
    "float16": ("f16", 16),
    "bfloat16": ("bf16", 16),
    "float32": ("f32", 32),
}
ALIASES = {
    "float": "float32",
    "half": "float16",
    "int": "int32",
    "float8_e4m3": "float8_e4m3fn",
    "e4m3_float8": "float8_e4m3fn",
    "e5m2_float8": "float8_e5m2",
}
LARGEST_FLOATS = {
    "float8_e4m3fn": 448.0,
    "float8_e5m2": 57344.0,
    "float16": 65504.0,
    "bfloat16": (2 - 2**-7) * 2.0**127,
    "float32": (2 - 2**-23) * 2.0**127,
}


class DataType(str):
    """Equal to its name. Calling it converts a value, as in `T.float32(0)`."""

    def __new__(cls, name: object) -> "DataType":
        text = getattr(name, "__name__", None) or str(name).removeprefix("torch.").removesuffix("_t")
        text = ALIASES.get(text, text)
        if text not in ELEMENTS:
            raise NotImplementedError(f"the element type `{name}`")
        return super().__new__(cls, text)

    def __call__(self, value: Any) -> Any:
        from jumar.tilelang.expressions import cast

        return cast(value, self)

    @property
    def element(self) -> str:
        return ELEMENTS[self][0]

    @property
    def reading(self) -> str:
        """What a region of the tile IR must say beyond its element."""
        return self[7:11] if self.is_small_float else "unsigned" * self.is_unsigned

    @property
    def bits(self) -> int:
        return ELEMENTS[self][1]

    @property
    def bytes(self) -> int:
        return self.bits // 8

    @property
    def is_float(self) -> bool:
        return "float" in self

    @property
    def is_small_float(self) -> bool:
        """The tile IR has no arithmetic on these."""
        return self.is_float and self.bits <= 8

    @property
    def is_unsigned(self) -> bool:
        return self.startswith("uint") or self == "bool"

    @property
    def largest(self) -> float:
        return LARGEST_FLOATS[self] if self.is_float else (1 << self.bits - (not self.is_unsigned)) - 1

    def wrapped(self, value: int) -> int:
        """What an integer of this type holds when it is given `value`."""
        if self == "bool":
            return int(value != 0)
        lowest = 0 if self.is_unsigned else -(1 << self.bits - 1)
        return (value - lowest) % (1 << self.bits) + lowest


BOOL, INT32, INT64, FLOAT32 = map(DataType, ("bool", "int32", "int64", "float32"))


def promoted(left: DataType, right: DataType) -> DataType:
    if left != right and left.is_float and right.is_float and left.bits == right.bits:
        return FLOAT32
    return max(left, right, key=lambda one: (one.is_float, one != BOOL, one.bits, one.is_unsigned))
