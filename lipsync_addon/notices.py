"""Warnings and errors, each with a code, its values and a text that can be translated."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any


class Notice(str):
    """A sentence for the user. As a string it is the English text; programs tell notices apart by `code`.

    Give `code` and `template` as literals, so that the test of translations finds them.
    A value may itself be a notice, which is then translated too.
    """

    code: str
    template: str
    values: dict[str, Any]

    def __new__(cls, code: str, template: str, /, **values: Any) -> Notice:
        notice = super().__new__(cls, template.format(**values))
        notice.code, notice.template, notice.values = code, template, values
        return notice

    def __getnewargs_ex__(self) -> tuple[tuple[str, str], dict[str, Any]]:
        """Lets a notice cross from a batch's worker process."""
        return (self.code, self.template), self.values

    def translated(self, translate: Callable[[str], str]) -> str:
        values = {
            name: value.translated(translate) if isinstance(value, Notice) else value
            for name, value in self.values.items()
        }
        return translate(self.template).format(**values)

    def about(self, subject: object) -> Notice:
        """The same notice, headed by the file or line that it concerns."""
        return Notice(self.code, "{subject}: {notice}", subject=subject, notice=self)

    def with_values(self, **values: Any) -> Notice:
        return Notice(self.code, self.template, **self.values | values)

    def to_json(self) -> dict[str, Any]:
        values = {name: _json_value(value) for name, value in self.values.items()}
        return {"code": self.code, "template": self.template, "values": values}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Notice:
        values = {
            name: cls.from_json(value) if isinstance(value, dict) else value
            for name, value in stored["values"].items()
        }
        return cls(stored["code"], stored["template"], **values)


def quoted(text: object) -> Notice:
    """Words that are not ours to translate, such as Blender's or the system's. A notice stays as it is."""
    return text if isinstance(text, Notice) else Notice("quoted", "{text}", text=str(text))


def few(names: Iterable[str]) -> str:
    """The first names of what may be a long list."""
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:3]) + (f" (+{len(unique) - 3})" if len(unique) > 3 else "")


def _json_value(value: Any) -> Any:
    if isinstance(value, Notice):
        return value.to_json()
    if hasattr(value, "item"):  # a numpy number
        return value.item()
    return value if isinstance(value, int | float) else str(value)
