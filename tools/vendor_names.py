"""Adds the names that folders of the vendor's public headers declare to src/driver/toolkit/vendor_names.txt.

    tools/vendor_names.py FOLDER...

Only names and numbers of arguments are kept. The file's first lines describe its form.
"""

import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

TABLE = Path(__file__).resolve().parents[1] / "src/driver/toolkit/vendor_names.txt"
NOT_CODE = re.compile(
    r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|^[ \t]*#(?:\\\n|[^\n])*', re.DOTALL | re.MULTILINE
)
TOKEN = re.compile(r"\w+|::|->|<<|<=|>=|\S")
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
KEYWORDS = {
    "bool",
    "class",
    "decltype",
    "enum",
    "float",
    "int",
    "long",
    "struct",
    "union",
    "void",
    "std",
    "assert",
}
GLOBAL, HEADERS = "::", "#include"

# A token, or a bracket and what it holds.
Item = str | tuple[str, list["Item"]]


def nest(tokens: Iterator[str], closer: str = "") -> list[Item]:
    items: list[Item] = []
    for token in tokens:
        if token == closer or (closer == ">" and token == ";"):
            break
        opens = token in "([{" or (token == "<" and closer != "[" and items[-1:] != ["operator"])
        items.append((token, nest(tokens, CLOSERS[token])) if opens else token)
    return items


def is_group(item: Item, bracket: str) -> bool:
    return isinstance(item, tuple) and item[0] == bracket


def split(items: list[Item]) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        parts.append([]) if item == "," else parts[-1].append(item)
    return [part for part in parts if part not in ([], ["void"])]


def words(items: list[Item]) -> list[str]:
    return [item for item in items if isinstance(item, str) and re.fullmatch(r"[A-Za-z]\w*", item)]


def before(items: list[Item], *ends: str) -> list[Item]:
    return items[: next((at for at, item in enumerate(items) if item in ends), None)]


class Names:
    def __init__(self) -> None:
        self.scopes: dict[str, set[str]] = defaultdict(set)
        # For each scope, function and number of arguments: the kinds of its forms' template parameters.
        self.forms: dict[tuple[str, str], dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))

    def read_scope(self, items: list[Item], scope: str, is_public: bool = True) -> None:
        statement: list[Item] = []
        for item in items:
            if item == ":" and statement[-1:] in (["public"], ["protected"], ["private"]):
                is_public, statement = statement[-1] == "public", []
            elif item == ";" or is_group(item, "{"):
                if is_public:
                    self.read_statement(statement, [] if item == ";" else list(item[1]), scope)
                statement = []
            else:
                statement.append(item)

    def read_statement(self, head: list[Item], body: list[Item], scope: str) -> None:
        template = ""
        while head[:1] == ["template"] and len(head) > 1:
            template = "".join(
                "t" if part[0] in ("class", "typename") else "v" for part in split(list(head[1][1]))
            )
            head = head[2:]
        names = words(before(head, ":", "="))
        if not names or names[0] in ("friend", "static_assert") or "operator" in names or "~" in head:
            return
        call = next(
            (
                at
                for at in range(1, len(before(head, "=")))
                if is_group(head[at], "(") and words([head[at - 1]])
            ),
            0,
        )
        if "namespace" in names or names == ["extern"]:
            self.scopes[GLOBAL].update(set(names) - {"namespace", "extern", "using", "inline"})
            self.read_scope(body, GLOBAL)
        elif "enum" in names:
            values = {part[0] for part in split(body) if isinstance(part[0], str)}
            self.scopes[scope].update(names[-1:], () if "class" in names else values)
            self.scopes[names[-1]].update(values)
        elif {"class", "struct"} & set(names) and not call:
            name = names[-2] if names[-1] == "final" else names[-1]
            bases = [words(part)[-1] for part in split(head[len(before(head, ":")) + 1 :]) if words(part)]
            self.scopes[scope].add(name)
            self.scopes[name].update("+" + base for base in bases)
            self.read_scope(body, name, "struct" in names)
        elif call:
            parameters = split(list(head[call][1]))
            least = sum("=" not in parameter and "." not in parameter for parameter in parameters)
            for count in range(least, len(parameters) + 1):
                self.forms[scope, str(head[call - 1])][count].add(template)
        elif len(names) > 1:
            self.scopes[scope].add(names[-1])

    def read_header(self, path: Path, folder: Path) -> None:
        text = path.read_text(errors="replace")
        self.scopes[HEADERS].add(path.relative_to(folder).as_posix())
        self.scopes[GLOBAL].update(
            re.findall(r"^\s*#\s*define\s+([A-Z]\w*)(?:\(|[ \t]+[^\s/])", text, re.MULTILINE)
        )
        self.read_scope(nest(iter(TOKEN.findall(NOT_CODE.sub(" ", text)))), GLOBAL)

    def add_forms(self) -> None:
        for (scope, name), counts in self.forms.items():
            marks = (f"{count}{'*' if differ(kinds) else ''}" for count, kinds in sorted(counts.items()))
            self.scopes[scope] = {word for word in self.scopes[scope] if word.split("/")[0] != name}
            self.scopes[scope].add("/".join([name, *marks]))


def differ(kinds: set[str]) -> bool:
    return len(kinds) > 1 and ("" in kinds or not all(max(kinds, key=len).startswith(one) for one in kinds))


def main() -> None:
    names = Names()
    lines = TABLE.read_text().splitlines()
    comments = [line for line in lines if line.startswith("# ")]
    for line in lines[len(comments) :]:
        names.scopes[line.split()[0]].update(line.split()[1:])
    for folder in map(Path, sys.argv[1:]):
        for path in sorted(folder.rglob("*.h")):
            names.read_header(path, folder)
    names.add_forms()
    rows = [
        f"{scope} {row}"
        for scope, known in sorted(names.scopes.items())
        for row in textwrap.wrap(
            " ".join(sorted(word for word in known if word.split("/")[0] not in KEYWORDS)),
            110 - len(scope),
            break_long_words=False,
        )
    ]
    TABLE.write_text("\n".join([*comments, *rows]) + "\n")


if __name__ == "__main__":
    main()
